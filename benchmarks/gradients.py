"""The cost of one gradient of a built Stan program."""

import re

import numpy as np
from cmdstanpy.cmdstan_args import SamplerArgs

from benchmarks import datasets
from idealpy.engine.progress import Progress
from idealpy.engine.runs import open_runner
from idealpy.models.catalogue import VOTE_MODELS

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


def gradient_costs():
    """Nanoseconds a cell and gradient, and the ratio to the binary model's, on the same data and link."""
    votes = datasets.bundestag()
    for link in ("logit", "probit"):
        models = {name: kind(link=link) for name, kind in VOTE_MODELS.items()}
        costs = {name: 1e9 * seconds_a_gradient(m, votes) / m.bind(votes).n_observations for name, m in models.items()}
        shown = ", ".join(f"{name} {cost:.1f} ({cost / costs['binary']:.1f})" for name, cost in costs.items())
        print(f"  {link}: {shown}", flush=True)


def gradient_growth():
    """A gradient's cost with ten times a Senate's persons, and ten times its items."""
    chambers = [datasets.simulated_chamber(*size) for size in ((100, 500), (1000, 500), (100, 5000))]
    for name, kind in VOTE_MODELS.items():
        small, tall, wide = (seconds_a_gradient(kind(), votes) for votes in chambers)
        print(f"  {name}: {1e3 * small:.2f} ms; persons {tall / small:.1f}×, items {wide / small:.1f}×", flush=True)
