"""The cost of one gradient of a built Stan program."""

import re

import numpy as np
from cmdstanpy.cmdstan_args import SamplerArgs

from idealpy.engine.progress import Progress
from idealpy.engine.runs import open_runner

_DEPTH = 6


def seconds_a_gradient(model, data):
    """Steps too short to turn round make every tree full. The best of three runs counts."""
    problem, rng = model.bind(data), np.random.default_rng(1)
    inputs = problem.stan_inputs()
    trees = max(1, 200_000 // problem.n_observations)
    method = SamplerArgs(iter_warmup=0, iter_sampling=trees, adapt_engaged=False, step_size=1e-6, max_treedepth=_DEPTH)

    def elapsed(run):
        return float(re.search(r"([\d.]+) seconds \(Sampling\)", run.table.read_text())[1])

    with open_runner(problem.model.name, inputs.data, rng, 1, Progress(False)) as runner:
        return min(runner.run([method] * 3, [inputs.jittered(rng)] * 3, elapsed)) / trees / 2**_DEPTH
