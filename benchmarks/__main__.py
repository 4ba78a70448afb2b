"""Effective draws a second, beside other programs: `python -m benchmarks [CASE ...]`."""

import sys
import time

import idealpy as ip
from benchmarks import datasets, peers

CASES = {
    "senate": (datasets.senate, ip.Binary(), {"NumPyro": peers.numpyro, "pscl": peers.pscl}),
}

for case in sys.argv[1:] or CASES:
    read, model, others = CASES[case]
    votes = read()
    ip.fit(votes, model, chains=1, draws=4, warmup=20, progress=False)  # builds the model
    started = time.perf_counter()
    fit = ip.fit(votes, model, seed=1, progress=False)
    seconds = time.perf_counter() - started
    ess = peers.smallest_ess(fit.posterior["ideal_point"].to_numpy())
    ours = ess / seconds
    print(f"{case}: idealpy {seconds:.1f} s, ESS {ess:.0f}, {ours:.1f} ESS/s", flush=True)
    for name, run in others.items():
        draws, seconds = run(model.bind(votes))
        ess = peers.smallest_ess(draws)
        print(
            f"  {name} {seconds:.1f} s, ESS {ess:.0f}, {ess / seconds:.2f} ESS/s; ratio {ours * seconds / ess:.1f}",
            flush=True,
        )
