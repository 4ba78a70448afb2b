"""Whether a fit's draws can be trusted, in plain words."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.errors import ModelError, listing
from idealpy.inference.mixing import rhat_and_ess
from idealpy.inference.record import outdated, unpack
from idealpy.inference.scale import standardised
from idealpy.models.base import Draws, Problem

MAX_RHAT = 1.01
MIN_ESS = 400
TYPICAL_DISAGREEMENT, LARGEST_DISAGREEMENT = 0.5, 3.0  # posterior sds between the runs of an approximation
MODE_GAP = 4.0  # sds between two chains' medians, beyond which they are in different modes
_FAR_APART = 1.05  # an R-hat beyond which to look for modes
_FEWEST_FOR_MODES = 50  # draws a chain; with fewer, slow mixing looks the same


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`problems` says what is wrong and what to do. `table` has the measures for each parameter judged.

    `outdated` says how an earlier release's defaults may have misled a stored fit, converged or not.
    """

    problems: tuple[str, ...]
    summary: str
    table: pd.DataFrame
    modes: tuple[tuple[int, ...], ...] = ()
    outdated: tuple[str, ...] = ()
    approximate: bool = False

    @property
    def ok(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        good, bad = (
            ("Approximate", "Approximate, and NOT settled") if self.approximate else ("Converged", "NOT converged")
        )
        return "\n".join(
            [
                f"{good if self.ok else bad}: {self.summary}",
                *(f"- {p}" for p in self.problems),
                *(f"Outdated, so fit it again. {fault}" for fault in self.outdated),
            ]
        )


def diagnose(fit: xr.DataTree) -> Diagnosis:
    """Judge a fit by its standardised ideal points and its global parameters."""
    problem, draws = unpack(fit)
    draws = standardised(problem, draws)  # an anchored person is a constant
    statistics = fit["sample_stats"].to_dataset()
    if fit.attrs["method"] == "nuts":
        verdict = judge(problem, draws, statistics, json.loads(fit.attrs.get("retunings", "[]")))
    else:
        verdict = judge_approximation(problem, draws, statistics, fit.attrs["method"], fit.attrs["trouble"])
    return replace(verdict, outdated=outdated(fit))


def reservations(fit: xr.DataTree) -> list[str]:
    """What a reader of anything made from this fit must be told."""
    if fit.attrs["method"] != "nuts":
        unsettled = "" if fit.attrs["converged"] else ", which has NOT settled"
        found = [f"From an approximation ({fit.attrs['method']}){unsettled}. Its intervals can be far off."]
    else:
        found = [] if _has_converged(fit) else ["From a fit that has NOT converged. These results are not reliable."]
    return found + ["From a fit made under a default that misled. Fit it again."] * bool(outdated(fit))


def _has_converged(fit: xr.DataTree) -> bool:
    """A choice of some chains or draws gets a verdict of its own."""
    count = fit["sample_stats"]["lp"].size
    if count == fit.attrs.get("draws_judged", count):
        return bool(fit.attrs["converged"])
    return count > MIN_ESS / 4 and diagnose(fit).ok


def judge(problem: Problem, draws: Draws, statistics: xr.Dataset, retunings: Sequence[Sequence[int]] = ()) -> Diagnosis:
    """`retunings` has, for each time that the steps were shortened, the draws then set aside and their divergences."""
    chains = statistics["chain"].to_numpy()
    names, values = named_draws(problem, draws, problem.monitored, len(chains))
    rhat, ess = rhat_and_ess(values)
    table = pd.DataFrame({"r_hat": rhat, "ess_bulk": ess}, index=names)
    divergences = int(statistics["diverging"].sum())
    groups: list[list[int]] = [list(range(len(chains)))]
    if rhat.max() > _FAR_APART:
        # One item with two readings can keep the chains apart, and then more draws will not help.
        groups, parting = _modes_in(problem, draws, len(chains))
    modes = tuple(tuple(int(c) for c in chains[group]) for group in groups)
    problems = []
    if len(modes) > 1:
        problems.append(f"{describe_modes(modes, statistics)} They differ in {listing(parting, 4)}.")
    else:
        worst = table[~(table["r_hat"] <= MAX_RHAT)].sort_values("r_hat", ascending=False)["r_hat"]
        if len(worst):
            shown = listing((f"{name} {value:.3f}" for name, value in worst.items()), 4)
            problems.append(f"The chains disagree (R-hat over {MAX_RHAT}): {shown}.")
        fewest = table[~(table["ess_bulk"] >= MIN_ESS)].sort_values("ess_bulk")["ess_bulk"]
        if len(fewest):
            shown = listing((f"{name} {value:.0f}" for name, value in fewest.items()), 4)
            problems.append(f"Too few effective draws (ESS under {MIN_ESS}): {shown}.")
        if problems:
            problems[-1] += f" Fit again with draws={4 * values.shape[1]}."
    if divergences:
        problems.append(
            f"{divergences} of {values[..., 0].size:,} draws diverged, so part of the posterior may have been missed. "
            "Try narrower priors, or leave out persons and items with very few votes."
        )
    summary = (
        f"largest R-hat {rhat.max():.3f}, smallest ESS {ess.min():,.0f}, {divergences} divergences, "
        f"{len(chains)} chains of {values.shape[1]:,} draws."
    )
    if retunings:
        set_aside, diverged = np.sum(retunings, axis=0)
        summary += f" Before that, {diverged} of {set_aside:,} draws diverged with longer steps, and count as warm-up."
    return Diagnosis(tuple(problems), summary, table, modes)


def judge_approximation(
    problem: Problem, draws: Draws, statistics: xr.Dataset, method: str, trouble: str | None
) -> Diagnosis:
    """An approximation's draws are independent, so R-hat and ESS say nothing. Its runs must agree instead."""
    runs = statistics["chain"].to_numpy()
    names, values = named_draws(problem, draws, problem.monitored, len(runs))
    # The variance between the runs' means, less what the number of draws alone would cause.
    between = values.mean(axis=1).var(axis=0, ddof=1) if len(runs) > 1 else 0.0  # as after fit.sel(chain=[0])
    gap = np.sqrt((between / values.var(axis=1).mean(axis=0) - 1 / values.shape[1]).clip(0))
    table = pd.DataFrame({"disagreement": gap}, index=names)
    problems = [trouble] if trouble else []
    if not (np.sqrt(np.mean(gap**2)) <= TYPICAL_DISAGREEMENT and gap.max() <= LARGEST_DISAGREEMENT):
        shown = listing((f"{name} {value:.1f}" for name, value in table["disagreement"].nlargest(4).items()), 4)
        problems.append(f"Independent runs disagree, by this many posterior sds: {shown}.")
    if problems:
        problems[-1] += ' Use method="nuts".'
    summary = (
        f"by {method}, so check with NUTS before you publish intervals. "
        f"{len(runs)} runs differ by at most {gap.max():.2f} sds."
    )
    return Diagnosis(tuple(problems), summary, table, approximate=True)


def require_one_mode(fit: xr.DataTree) -> None:
    """Refuse to pool chains that settled in different modes."""
    statistics = fit["sample_stats"].to_dataset()
    mode = statistics["mode"].isel(draw=0).to_series()
    modes = tuple(tuple(map(int, chains)) for chains in mode.groupby(mode).groups.values())
    if len(modes) > 1:
        raise ModelError(describe_modes(modes, statistics))


def named_draws(problem: Problem, draws: Draws, variables: Sequence[str], chains: int) -> tuple[list[str], np.ndarray]:
    """The names of some variables' elements, and their draws as (chain, draw, parameter)."""
    names, columns = [], []
    for name, variable in problem.label({name: draws[name] for name in variables}, chains).items():
        values = variable.to_numpy().reshape(*variable.shape[:2], -1)
        labels = [variable[dim].to_numpy() for dim in variable.dims[2:]]
        estimated = np.flatnonzero(~np.isnan(values[0, 0]))
        for index in zip(*np.unravel_index(estimated, variable.shape[2:] or (1,)), strict=True):
            where = ", ".join(str(label[k]) for label, k in zip(labels, index, strict=False))
            names.append(f"{name}[{where}]" if where else str(name))
        columns.append(values[..., estimated])
    return names, np.concatenate(columns, axis=2)


def _modes_in(problem: Problem, draws: Draws, chains: int) -> tuple[list[list[int]], list[str]]:
    slopes = [name for name in problem.variables if name.endswith("discrimination")]
    names, values = named_draws(problem, draws, [*problem.monitored, *slopes], chains)
    groups, parting = find_modes(values)
    return groups, [names[k] for k in np.flatnonzero(parting)]


def find_modes(values: np.ndarray) -> tuple[list[list[int]], np.ndarray]:
    """Group the chains of an array (chain, draw, parameter) by where they settled; and which parameters part them."""
    # Quartiles, so that a chain that moved late counts where it spent most of its time.
    lower, middle, upper = np.quantile(values, [0.25, 0.5, 0.75], axis=1)
    sd = (upper - lower) / 1.35
    groups: list[list[int]] = []
    parting = np.zeros(values.shape[2], dtype=bool)
    for chain in range(len(values)):
        gaps = [
            np.abs(middle[chain] - middle[first]) > MODE_GAP * (sd[chain] + sd[first]) / 2 + 1e-9
            for first, *_ in groups
        ]
        near = [
            group
            for group, gap in zip(groups, gaps, strict=True)
            if not gap.any() or values.shape[1] < _FEWEST_FOR_MODES
        ]
        if near:
            near[0].append(chain)
        else:
            groups.append([chain])
            parting |= np.any(gaps, axis=0)
    return groups, parting


def describe_modes(modes: tuple[tuple[int, ...], ...], statistics: xr.Dataset) -> str:
    height = {mode: float(statistics["lp"].sel(chain=list(mode)).mean()) for mode in modes}
    shown = "; ".join(f"chains {list(mode)} at log density {lp:,.0f}" for mode, lp in height.items())
    return (
        f"The chains settled in different modes ({shown}), and their average would mean nothing. "
        f"Look at each with, for example, fit.sel(chain={list(max(height, key=height.__getitem__))})."
    )
