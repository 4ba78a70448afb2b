"""What the tables share: a fit that can be summarised, and the summary of some draws."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.errors import ModelError
from idealpy.inference.modes import require_one_mode
from idealpy.inference.record import unpack, unpack_votes
from idealpy.models.base import Draws, Problem
from idealpy.models.design import Design
from idealpy.models.panel import Panel


def pooled_draws(fit: xr.DataTree) -> tuple[Problem, Draws]:
    """A fit's problem and draws, provided that it makes sense to pool its chains."""
    problem, draws = unpack(fit)
    require_one_mode(fit)
    return problem, draws


def vote_draws(fit: xr.DataTree) -> tuple[Design, Draws]:
    design, draws = unpack_votes(fit)
    require_one_mode(fit)
    return design, draws


def panel_draws(fit: xr.DataTree) -> tuple[Panel, Draws]:
    problem, draws = pooled_draws(fit)
    if not isinstance(problem, Panel):
        raise ModelError("This needs a fit of ip.Compositional.")
    return problem, draws


def interval(draws: np.ndarray, prob: float, method: str = "linear") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The median and the ends of the equal-tailed interval, over the first axis."""
    if not 0 < prob < 1:
        raise ModelError(f"prob is the interval's probability, between 0 and 1, not {prob!r}.")
    ordered = np.sort(np.moveaxis(draws, 0, -1), axis=-1)  # much quicker than three selections
    position = np.array([0.5, (1 - prob) / 2, (1 + prob) / 2]) * (len(draws) - 1)
    if method == "nearest":
        position = position.round()
    below, above = ordered[..., np.floor(position).astype(int)], ordered[..., np.ceil(position).astype(int)]
    median, lower, upper = np.moveaxis(below + (above - below) * (position % 1), -1, 0)
    return median, lower, upper


def summarise(draws: np.ndarray, prob: float) -> dict[str, np.ndarray]:
    """The columns estimate (the mean), sd, lower and upper, flattened."""
    _, lower, upper = interval(draws, prob)
    columns = {
        "estimate": draws.mean(axis=0),
        "sd": draws.std(axis=0, ddof=1),
        "lower": lower,
        "upper": upper,
    }
    return {name: np.ravel(values) for name, values in columns.items()}


def tidy(draws: np.ndarray, prob: float, **labels: Any) -> pd.DataFrame:
    """A summary with a row for each combination of the labels."""
    names = pd.MultiIndex.from_product(list(labels.values()), names=list(labels))
    return pd.DataFrame(summarise(draws, prob), names).reset_index()


def with_details(table: pd.DataFrame, details: pd.DataFrame) -> pd.DataFrame:
    """The table, and then what is known of each row's person or item."""
    keys = list(details.index.names)
    return table.join(details.rename(columns={name: f"{name}_{keys[0]}" for name in table}), on=keys)
