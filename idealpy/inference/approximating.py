"""Approximate draws, judged by whether independent runs reach the same answer."""

import math

import xarray as xr

from idealpy.engine import approximations
from idealpy.engine.runs import Runner
from idealpy.inference.diagnostics import judge_approximation
from idealpy.inference.sampling import Result, as_posterior
from idealpy.inference.scale import standardised
from idealpy.models.base import Problem, StanInputs

DRAWS = 1000  # over all runs
ADVI_STEPS = (1000, 4000, 16_000)  # each is tried if the one before falls short


def approximate(
    problem: Problem, inputs: StanInputs, runner: Runner, method: str, runs: int, draws: int | None, full_rank: bool
) -> Result:
    draws = draws or math.ceil(DRAWS / runs)
    starts = [inputs.jittered(runner.rng) for _ in range(runs)]
    for steps in ADVI_STEPS[: 2 if full_rank else None] if method == "advi" else (0,):
        if method == "advi":
            with runner.progress.bar("Approximating", runs * steps * (1 + full_rank)):
                found = approximations.advi(runner, starts, problem.stan_variables, draws, steps, full_rank)
        else:
            runner.progress.say(f"Approximating by {method}.")
            found = getattr(approximations, method)(runner, starts, problem.stan_variables, draws)
        statistics = {"lp": found.draws.pop("lp")}
        values = standardised(problem, as_posterior(problem, inputs, found.draws, runner.rng))
        found.draws.clear()
        table = xr.Dataset({"lp": (("chain", "draw"), statistics["lp"])})
        verdict = judge_approximation(problem, values, table, method, found.trouble)
        if verdict.ok:
            break
    return Result(values, statistics, verdict, {"trouble": found.trouble or "", "full_rank": int(full_rank)})
