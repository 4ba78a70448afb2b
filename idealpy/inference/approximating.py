"""Approximate draws, checked against a short run of NUTS that starts from them."""

import json
import math

from idealpy.engine import approximations
from idealpy.engine.nuts import Nuts
from idealpy.engine.runs import Runner
from idealpy.engine.tables import Values
from idealpy.errors import EngineError
from idealpy.inference.accuracy import Check, check_against, disagreement, judge_approximation, unsettled
from idealpy.inference.sampling import Result, as_posterior
from idealpy.inference.scale import aligned, standardised
from idealpy.models.base import Draws, Problem, StanInputs

DRAWS = 1000  # over all runs
ADVI_STEPS = (1000, 4000, 16_000)  # each is tried if the one before falls short
CHECK_CHAINS, CHECK_WARMUP, CHECK_DRAWS = 2, 30, 40
_NO_START = "Initialization failed"  # as Stan says of a point with no density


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
        settled = not unsettled(disagreement(problem, values, runs), found.trouble)
        if settled:
            break
    check, trouble = None, found.trouble
    try:
        check = _check(problem, inputs, runner, found.points, values) if settled else None
    except EngineError as error:
        if _NO_START not in str(error):
            raise
        trouble = "Some of its draws are impossible under the model."
    verdict = judge_approximation(problem, values, runs, method, trouble, check)
    attributes = {"trouble": trouble or "", "check": json.dumps(check)}
    return Result(values, statistics, verdict, attributes | {"full_rank": int(full_rank)})


def _check(problem: Problem, inputs: StanInputs, runner: Runner, points: list[Values], values: Draws) -> Check:
    sampler = Nuts(runner, points[:CHECK_CHAINS], problem.stan_variables)
    with runner.progress.bar("Checking by NUTS", CHECK_CHAINS * (CHECK_WARMUP + CHECK_DRAWS)):
        sampler.warm_up(CHECK_WARMUP)
        exact = as_posterior(problem, inputs, sampler.draw(CHECK_DRAWS)[0], runner.rng)
    return check_against(problem, values, aligned(problem, exact, values), CHECK_CHAINS)
