"""Chains that settled on different answers."""

import numpy as np
import xarray as xr

from idealpy.errors import ModelError
from idealpy.inference.verdict import named_draws
from idealpy.models.base import Draws, Problem

MODE_GAP = 4.0  # sds between two chains' medians, beyond which they are in different modes
_FEWEST_FOR_MODES = 50  # draws a chain; with fewer, slow mixing looks the same


def require_one_mode(fit: xr.DataTree) -> None:
    """Refuse to pool chains that settled in different modes."""
    statistics = fit["sample_stats"].to_dataset()
    mode = statistics["mode"].isel(draw=0).to_series()
    modes = tuple(tuple(map(int, chains)) for chains in mode.groupby(mode).groups.values())
    if len(modes) > 1:
        raise ModelError(describe_modes(modes, statistics))


def modes_in(problem: Problem, draws: Draws, chains: int) -> tuple[list[list[int]], list[str]]:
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
