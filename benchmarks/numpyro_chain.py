"""One NumPyro chain, in a process of its own: `numpyro_chain JOB SEED OUTPUT`. Compiling is not timed."""

import pickle
import sys
import time
from pathlib import Path

import jax
import numpy as np
import numpyro
from numpyro.infer import NUTS

from benchmarks import twins

numpyro.enable_x64()
job = pickle.loads(Path(sys.argv[1]).read_bytes())
kernel = NUTS(lambda: getattr(twins, job["model"])(job["data"]))
state = kernel.init(jax.random.key(int(sys.argv[2])), job["warmup"], model_args=(), model_kwargs={})
step = jax.jit(lambda state: kernel.sample(state, (), {})).lower(state).compile()

started = time.perf_counter()
draws, ends = [], []
for _ in range(job["warmup"] + job["draws"]):
    state = step(state)
    draws.append(np.asarray(state.z[job["keep"]]))
    ends.append(time.perf_counter() - started)
np.savez(sys.argv[3], draws=draws[job["warmup"] :], seconds=ends[-1], warmup_seconds=ends[job["warmup"] - 1])
