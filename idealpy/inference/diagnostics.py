"""Whether a fit's draws can be trusted, in plain words."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.errors import ModelError, listing
from idealpy.inference.mixing import rhat_and_ess
from idealpy.inference.record import unpack
from idealpy.inference.scale import standardised
from idealpy.models.base import Draws, Problem

MAX_RHAT = 1.01
MIN_ESS = 400
TYPICAL_DISAGREEMENT, LARGEST_DISAGREEMENT = 0.5, 3.0  # posterior sds between the runs of an approximation
MODE_GAP = 4.0  # sds between two chains' means, beyond which they are in different modes
_FEWEST_FOR_MODES = 50  # draws a chain; with fewer, slow mixing looks the same


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`problems` says what is wrong and what to do. `table` has the measures for each parameter judged."""

    problems: tuple[str, ...]
    summary: str
    table: pd.DataFrame
    modes: tuple[tuple[int, ...], ...] = ()
    approximate: bool = False

    @property
    def ok(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        return "\n".join(
            [
                f"{'Converged' if self.ok else 'NOT converged'}: {self.summary}",
                *(f"- {p}" for p in self.problems),
            ]
        )


def diagnose(fit: xr.DataTree) -> Diagnosis:
    """Judge a fit by its standardised ideal points and its global parameters."""
    problem, draws = unpack(fit)
    draws = standardised(problem, draws)  # an anchored person is a constant
    statistics = fit["sample_stats"].to_dataset()
    if fit.attrs["method"] == "nuts":
        return judge(problem, draws, statistics)
    return judge_approximation(problem, draws, statistics, fit.attrs["method"], fit.attrs["trouble"])


def judge(problem: Problem, draws: Draws, statistics: xr.Dataset) -> Diagnosis:
    chains = statistics["chain"].to_numpy()
    names, values = monitored_draws(problem, draws, len(chains))
    rhat, ess = rhat_and_ess(values)
    table = pd.DataFrame({"r_hat": rhat, "ess_bulk": ess}, index=names)
    divergences = int(statistics["diverging"].sum())
    modes = tuple(tuple(int(c) for c in chains[group]) for group in find_modes(values))
    problems = []
    if len(modes) > 1:
        problems.append(describe_modes(modes, statistics))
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
    return Diagnosis(tuple(problems), summary, table, modes)


def judge_approximation(
    problem: Problem, draws: Draws, statistics: xr.Dataset, method: str, trouble: str | None
) -> Diagnosis:
    """An approximation's draws are independent, so R-hat and ESS say nothing. Its runs must agree instead."""
    runs = statistics["chain"].to_numpy()
    names, values = monitored_draws(problem, draws, len(runs))
    # The variance between the runs' means, less what the number of draws alone would cause.
    between = values.mean(axis=1).var(axis=0, ddof=1) if len(runs) > 1 else 0.0
    gap = np.sqrt((between / values.var(axis=1).mean(axis=0) - 1 / values.shape[1]).clip(0))
    table = pd.DataFrame({"disagreement": gap}, index=names)
    problems = [trouble] if trouble else []
    if not (np.sqrt(np.mean(gap**2)) <= TYPICAL_DISAGREEMENT and gap.max() <= LARGEST_DISAGREEMENT):
        shown = listing((f"{name} {value:.1f}" for name, value in table["disagreement"].nlargest(4).items()), 4)
        problems.append(f"Independent runs disagree, by this many posterior sds: {shown}.")
    if problems:
        problems[-1] += ' Use method="nuts".'
    summary = (
        f"approximate ({method}), so check with NUTS before you publish intervals. "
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


def monitored_draws(problem: Problem, draws: Draws, chains: int) -> tuple[list[str], np.ndarray]:
    """The names of the parameters that are judged, and their draws as (chain, draw, parameter)."""
    names, columns = [], []
    for name, variable in problem.label({name: draws[name] for name in problem.monitored}, chains).items():
        values = variable.to_numpy().reshape(*variable.shape[:2], -1)
        labels = [variable[dim].to_numpy() for dim in variable.dims[2:]]
        estimated = np.flatnonzero(~np.isnan(values[0, 0]))
        for index in zip(*np.unravel_index(estimated, variable.shape[2:] or (1,)), strict=True):
            where = ", ".join(str(label[k]) for label, k in zip(labels, index, strict=False))
            names.append(f"{name}[{where}]" if where else str(name))
        columns.append(values[..., estimated])
    return names, np.concatenate(columns, axis=2)


def find_modes(values: np.ndarray) -> list[list[int]]:
    """Group the chains of an array (chain, draw, parameter) by where they settled."""
    mean, variance = values.mean(axis=1), values.var(axis=1)
    groups: list[list[int]] = []
    for chain in range(len(values)):
        for group in groups:
            apart = (
                np.abs(mean[chain] - mean[group[0]])
                > MODE_GAP * np.sqrt((variance[chain] + variance[group[0]]) / 2) + 1e-9
            )
            if values.shape[1] < _FEWEST_FOR_MODES or not apart.any():
                group.append(chain)
                break
        else:
            groups.append([chain])
    return groups


def describe_modes(modes: tuple[tuple[int, ...], ...], statistics: xr.Dataset) -> str:
    height = {mode: float(statistics["lp"].sel(chain=list(mode)).mean()) for mode in modes}
    shown = "; ".join(f"chains {list(mode)} at log density {lp:,.0f}" for mode, lp in height.items())
    return (
        f"The chains settled in different modes ({shown}), and their average would mean nothing. "
        f"Look at each with, for example, fit.sel(chain={list(max(height, key=height.__getitem__))})."
    )
