"""Sampling by NUTS until the draws are good enough."""

import json
import math
from dataclasses import dataclass, field

import numpy as np
import xarray as xr

from idealpy.engine.nuts import Nuts
from idealpy.engine.runs import Runner
from idealpy.inference.convergence import judge, shortfall
from idealpy.inference.scale import standardised
from idealpy.inference.verdict import Diagnosis
from idealpy.models.base import Draws, Problem, StanInputs

WARMUP = 100
FIRST_DRAWS = 2000  # over all chains
MAX_DRAWS = 20_000  # over all chains
RESTARTS = 3  # with ever shorter steps, after divergences


@dataclass(frozen=True)
class Result:
    """Standardised draws, statistics of shape (chain, draw), the verdict, and what else the fit should record."""

    draws: Draws
    statistics: Draws
    verdict: Diagnosis
    attributes: dict[str, str | int]
    log_priors: Draws = field(default_factory=dict)


def sample(
    problem: Problem,
    inputs: StanInputs,
    runner: Runner,
    chains: int,
    draws: int | None,
    warmup: int | None,
    most_draws: int,
) -> Result:
    """With `draws=None`, go on until converged."""
    progress = runner.progress
    starts = [inputs.jittered(runner.rng) for _ in range(chains)]
    sampler = Nuts(runner, starts, problem.stan_variables)
    warmup = warmup or WARMUP
    with progress.bar("Warming up", chains * warmup):
        sampler.warm_up(warmup)
    budget = draws or math.ceil(min(MAX_DRAWS, most_draws) / chains)
    wanted = first_round = draws or math.ceil(FIRST_DRAWS / chains)
    retunings: list[tuple[int, int]] = []
    kept: Draws = {}
    statistics: Draws = {}
    log_priors: Draws = {}
    while True:
        with progress.bar("Sampling further" if kept else "Sampling", chains * wanted):
            new, new_statistics = sampler.draw(wanted)
        statistics = {name: np.hstack([statistics.get(name, v[:, :0]), v]) for name, v in new_statistics.items()}
        diverging = statistics["diverging"]
        if diverging.any() and len(retunings) < RESTARTS:
            # Earlier rounds go too. To keep those that did not diverge would favour those that missed the hard region.
            retunings.append((diverging.size, int(diverging.sum())))
            sampler.tighten()
            kept, statistics, log_priors, wanted = {}, {}, {}, first_round
            continue
        new = problem.choose_modes(_pooled(new), inputs, runner.rng)
        log_priors = _extend(log_priors, problem.log_priors(new), chains)
        kept = standardised(problem, _extend(kept, problem.from_stan(new, runner.rng), chains))
        table = xr.Dataset({name: (("chain", "draw"), values) for name, values in statistics.items()})
        verdict = judge(problem, kept, table, retunings)
        have = table.sizes["draw"]
        lacking = shortfall(verdict.table)
        if not lacking > 1 or have >= budget or len(verdict.modes) > 1:
            return Result(kept, statistics, verdict, {"retunings": json.dumps(retunings)}, log_priors)
        sampler.loosen()
        wanted = min(budget - have, math.ceil(have * min(max(1.1 * lacking - 1, 0.25), 1.0)))


def as_posterior(problem: Problem, inputs: StanInputs, draws: Draws, rng: np.random.Generator) -> Draws:
    return problem.from_stan(problem.choose_modes(_pooled(draws), inputs, rng), rng)


def _pooled(by_chain: Draws) -> Draws:
    return {name: values.reshape(-1, *values.shape[2:]) for name, values in by_chain.items()}


def _extend(kept: Draws, new: Draws, chains: int) -> Draws:
    """Each chain's new draws after its earlier ones."""
    for name in list(kept):
        by_chain = [part.reshape(chains, -1, *part.shape[1:]) for part in (kept.pop(name), new[name])]
        new[name] = np.concatenate(by_chain, axis=1).reshape(-1, *new[name].shape[1:])
    return new
