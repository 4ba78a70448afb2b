"""Whether an approximation has settled, and whether it is near the posterior itself."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from idealpy.errors import listing
from idealpy.inference.mixing import mean_ess
from idealpy.inference.verdict import Diagnosis, first_few, is_estimated, named_draws
from idealpy.models.base import Draws, Problem

TYPICAL_DISAGREEMENT, LARGEST_DISAGREEMENT = 0.5, 3.0  # posterior sds between the runs
_FEWEST_CREDITED = 20  # effective draws: a check that mixes more slowly must not excuse an error as noise

type Check = dict[str, tuple[float, float]]
"""For each variable: the rms error of its means, in NUTS's sds; and its sds over NUTS's, at the median."""


class _Bounds(NamedTuple):
    error: float
    narrowest: float
    widest: float

    def allow(self, error: float, width: float) -> bool:
        return error <= self.error and self.narrowest <= width <= self.widest


BOUNDS = _Bounds(0.5, 0.6, 1.5)
MAIN_BOUNDS = _Bounds(0.4, 0.7, 1.4)  # the check has errors of its own, and the main variable must meet BOUNDS for sure


def check_against(problem: Problem, approximate: Draws, exact: Draws, chains: int) -> Check:
    """Both sets of draws must be on one scale."""
    check = {}
    for name in problem.variables:
        ours, theirs = (draws[name].reshape(len(draws[name]), -1) for draws in (approximate, exact))
        estimated = is_estimated(theirs)
        if estimated.any():
            check[name] = _error_and_width(ours[:, estimated], theirs[:, estimated], chains)
    return check


def _error_and_width(ours: np.ndarray, theirs: np.ndarray, chains: int) -> tuple[float, float]:
    variance = theirs.var(axis=0, ddof=1)
    ess = mean_ess(theirs.reshape(chains, -1, theirs.shape[1])).clip(_FEWEST_CREDITED)
    by_chance = 1 / ess + 1 / len(ours)
    squared_error = np.mean((ours.mean(axis=0) - theirs.mean(axis=0)) ** 2 / variance - by_chance)
    return float(np.sqrt(squared_error.clip(0))), float(np.median(np.sqrt(ours.var(axis=0) / variance)))


def judge_approximation(
    problem: Problem, draws: Draws, runs: int, method: str, trouble: str | None, check: Check | None
) -> Diagnosis:
    """An approximation's draws are independent, so R-hat and ESS say nothing. It must agree with a short NUTS run."""
    gaps = disagreement(problem, draws, runs)
    problems = unsettled(gaps, trouble)
    summary = f"by {method}. {runs} runs differ by at most {gaps.max():.2f} sds."
    if check:
        main = problem.monitored[0]
        summary += f" Against a short run of NUTS: {_described(check, [main])}."
        off = [name for name in check if not (MAIN_BOUNDS if name == main else BOUNDS).allow(*check[name])]
        if decisive := [name for name in off if name not in problem.incidental]:
            problems.append(f"It is far from the posterior: {_described(check, decisive)}.")
        elif off:
            summary += f" Do not report these: {_described(check, off)}."
    elif not problems:
        problems.append("It was never checked against the posterior itself.")
    if problems:
        problems[-1] += ' Use method="nuts".'
    return Diagnosis(tuple(problems), summary, gaps.to_frame("disagreement"), approximate=True)


def disagreement(problem: Problem, draws: Draws, runs: int) -> pd.Series:
    """The sd between the runs' means, in posterior sds, less what the number of draws alone would cause."""
    names, values = named_draws(problem, draws, problem.monitored, runs)
    between = values.mean(axis=1).var(axis=0, ddof=1) if runs > 1 else 0.0  # as after fit.sel(chain=[0])
    return pd.Series(np.sqrt((between / values.var(axis=1).mean(axis=0) - 1 / values.shape[1]).clip(0)), names)


def unsettled(gaps: pd.Series, trouble: str | None) -> list[str]:
    problems = [trouble] if trouble else []
    if not (np.sqrt(np.mean(gaps**2)) <= TYPICAL_DISAGREEMENT and gaps.max() <= LARGEST_DISAGREEMENT):
        problems.append(f"Independent runs disagree, by this many posterior sds: {first_few(gaps.nlargest(4), 1)}.")
    return problems


def _described(check: Check, names: list[str]) -> str:
    return listing((f"{name} ({check[name][0]:.2f} sds off, {check[name][1]:.2f} times as wide)" for name in names), 4)
