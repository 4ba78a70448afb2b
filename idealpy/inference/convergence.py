"""Whether NUTS has converged, on everything that a fit reports."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import chdtri

from idealpy.errors import listing
from idealpy.inference.mixing import rhat_and_ess
from idealpy.inference.modes import describe_modes, modes_in
from idealpy.inference.verdict import Diagnosis, first_few, named_draws
from idealpy.models.base import Draws, Problem

MAX_RHAT = 1.01
MIN_ESS = 400
LOWEST_ESS = 100  # however many quantities there are: a mean is then known to a tenth of its sd
MIN_BFMI = 0.3
MAX_SHARE_AT_FULL_DEPTH = 0.01
_FALSE_ALARMS = 0.05
_FAR_APART = 1.05  # an R-hat beyond which to look for modes


def judge(problem: Problem, draws: Draws, statistics: xr.Dataset, retunings: Sequence[Sequence[int]] = ()) -> Diagnosis:
    """`retunings` has, for each time that the steps were shortened, the draws then set aside and their divergences."""
    chains = statistics["chain"].to_numpy()
    main = _measured(problem, draws, problem.monitored, len(chains))
    others = _measured(problem, draws, [name for name in draws if name not in problem.monitored], len(chains))
    table = pd.concat([_with_bounds(main, 1), _with_bounds(others, allowance(len(others), len(chains)))])

    groups, parting = [list(range(len(chains)))], list[str]()
    if main["r_hat"].max() > _FAR_APART:
        # One item with two readings can keep the chains apart, and then more draws will not help.
        groups, parting = modes_in(problem, draws, len(chains))
    modes = tuple(tuple(int(c) for c in chains[group]) for group in groups)
    if len(modes) > 1:
        problems = [f"{describe_modes(modes, statistics)} They differ in {listing(parting, 4)}."]
    else:
        problems = _mixing_problems(table, statistics.sizes["draw"])
    summary = _summary(main, others, statistics, retunings)
    return Diagnosis((*problems, *_sampler_problems(statistics)), summary, table, modes)


def allowance(quantities: int, chains: int) -> float:
    """How many times the typical R-hat's excess over 1 the largest of so many can be, by chance alone.

    That excess is nearly a multiple of a chi-squared, with one degree of freedom fewer than there are half chains.
    """
    freedom = 2 * chains - 1
    return chdtri(freedom, _FALSE_ALARMS / max(quantities, 1)) / freedom


def shortfall(table: pd.DataFrame) -> float:
    """About how many times as many draws would meet every bound."""
    by_rhat = (table["r_hat"] - 1) / (table["max_r_hat"] - 1)
    return max(by_rhat.max(), (table["min_ess"] / _lower_ess(table)).max())


def energy_bfmi(energy: np.ndarray) -> np.ndarray:
    """For each chain, how far a draw moves in energy, against the range that it must cover (Betancourt 2016)."""
    with np.errstate(all="ignore"):
        return np.mean(np.diff(energy) ** 2, axis=1) / energy.var(axis=1, ddof=1)


def _measured(problem: Problem, draws: Draws, variables: Sequence[str], chains: int) -> pd.DataFrame:
    """One variable at a time, to copy little."""
    tables = []
    for variable in variables:
        names, values = named_draws(problem, draws, [variable], chains)
        tables.append(pd.DataFrame(rhat_and_ess(values).T, names, ["r_hat", "ess_bulk", "ess_tail"]))
    return pd.concat(tables) if tables else pd.DataFrame(columns=["r_hat", "ess_bulk", "ess_tail"], dtype=float)


def _with_bounds(table: pd.DataFrame, leeway: float) -> pd.DataFrame:
    return table.assign(max_r_hat=1 + (MAX_RHAT - 1) * leeway, min_ess=max(LOWEST_ESS, round(MIN_ESS / leeway)))


def _lower_ess(table: pd.DataFrame) -> pd.Series:
    return table[["ess_bulk", "ess_tail"]].min(axis=1)


def _mixing_problems(table: pd.DataFrame, length: int) -> list[str]:
    """The quantities with the strictest bounds are named first, and the worst first among them."""
    problems, table = [], table.assign(ess=_lower_ess(table))
    if len(apart := table[~(table["r_hat"] <= table["max_r_hat"])]):
        worst = apart.sort_values(["max_r_hat", "r_hat"], ascending=[True, False])["r_hat"]
        problems.append(f"The chains disagree (R-hat too high): {first_few(worst, 3)}.")
    if len(few := table[~(table["ess"] >= table["min_ess"])]):
        worst = few.sort_values(["max_r_hat", "ess"])["ess"]
        problems.append(f"Too few effective draws (ESS, in the bulk or the tails): {first_few(worst, 0)}.")
    if problems:
        problems[-1] += f" Fit again with draws={4 * length}."
    return problems


def _sampler_problems(statistics: xr.Dataset) -> list[str]:
    problems, total = [], statistics["lp"].size
    if divergences := int(statistics["diverging"].sum()):
        problems.append(
            f"{divergences} of {total:,} draws diverged, so part of the posterior may have been missed. "
            "Try narrower priors, or leave out persons and items with very few votes."
        )
    if (cut_short := int(statistics["reached_max_treedepth"].sum())) > MAX_SHARE_AT_FULL_DEPTH * total:
        problems.append(
            f"{cut_short:,} of {total:,} draws were cut short at the greatest tree depth, so the chains may not have "
            "crossed the posterior. Fit again with warmup=1000."
        )
    if (lowest := energy_bfmi(statistics["energy"].to_numpy()).min()) < MIN_BFMI:
        problems.append(
            f"A chain's E-BFMI is {lowest:.2f}, under {MIN_BFMI}, so it may not have reached the posterior's tails. "
            "Try narrower priors for the standard deviations."
        )
    return problems


def _summary(
    main: pd.DataFrame, others: pd.DataFrame, statistics: xr.Dataset, retunings: Sequence[Sequence[int]]
) -> str:
    summary = f"largest R-hat {main['r_hat'].max():.3f}, smallest ESS {_lower_ess(main).min():,.0f}"
    if len(others):
        summary += f" ({others['r_hat'].max():.3f} and {_lower_ess(others).min():,.0f} over {len(others):,} lesser"
        summary += " quantities)"
    summary += f", {int(statistics['diverging'].sum())} divergences, "
    summary += f"{statistics.sizes['chain']} chains of {statistics.sizes['draw']:,} draws."
    if retunings:
        set_aside, diverged = np.sum(retunings, axis=0)
        summary += f" Before that, {diverged} of {set_aside:,} draws diverged with longer steps, and count as warm-up."
    return summary
