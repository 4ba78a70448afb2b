"""Tables of items."""

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_table
from idealpy.analysis.summaries import interval, summarise, vote_draws, with_details
from idealpy.data.codes import ABSENT
from idealpy.errors import ModelError, check_count, check_option
from idealpy.models.base import Draws
from idealpy.models.design import Design


@marked_table
def item_parameters(fit: xr.DataTree, prob: float = 0.9) -> pd.DataFrame:
    """A row for each item: every parameter's mean, sd and interval, its midpoints, and the count of each response.

    A midpoint is where a response is as likely as not. It is a ratio, which has no mean, so it is given by its median.
    """
    design, draws = vote_draws(fit)
    table: dict[str, np.ndarray] = {}
    for name, dims in design.variables.items():
        if dims[:1] == ("item",):
            for label, values in _by_part(name, draws[name]).items():
                table |= {
                    label + ("" if key == "estimate" else f"_{key}"): v for key, v in summarise(values, prob).items()
                }
    for label, values in midpoints(design, draws).items():
        table |= dict(zip((label, f"{label}_lower", f"{label}_upper"), interval(values, prob), strict=True))
    return _described(design, table)


@marked_table
def most_discriminating(fit: xr.DataTree, n: int = 5, prob: float = 0.9, *, dimension: int = 1) -> pd.DataFrame:
    """The `n` items on which a yea most marks the low `end` of the scale, and the `n` for the high end."""
    return _extremes(fit, "discrimination", n, prob, dimension)


@marked_table
def most_ideological_absences(fit: xr.DataTree, n: int = 5, prob: float = 0.9, *, dimension: int = 1) -> pd.DataFrame:
    """The `n` items on which absence most marks each `end` of the scale. Mind `n_absent`: one may be enough."""
    return _extremes(fit, "absence_discrimination", n, prob, dimension)


def midpoints(design: Design, draws: Draws, items: slice | np.ndarray = slice(None)) -> dict[str, np.ndarray]:
    """The draws (draw, item) of each kind of midpoint. Only a single dimension has any."""
    if design.model.dims > 1:
        return {}
    found = {
        f"{prefix}midpoint": draws[f"{prefix}difficulty"][:, items] / draws[f"{prefix}discrimination"][:, items, 0]
        for prefix in ("", "absence_")
        if f"{prefix}difficulty" in draws
    }
    if "cutpoint" in draws:
        cuts = draws["cutpoint"][:, items] if draws["cutpoint"].ndim == 3 else draws["cutpoint"][:, None]
        found |= _by_part("midpoint", found["midpoint"][..., None] + cuts / draws["discrimination"][:, items])
    return found


def _by_part(name: str, draws: np.ndarray) -> dict[str, np.ndarray]:
    """An array (draw, item[, part]) as one for each dimension or cut, numbered if there are several."""
    parts = draws.reshape(*draws.shape[:2], -1)
    return {f"{name}_{k + 1}" if parts.shape[2] > 1 else name: parts[..., k] for k in range(parts.shape[2])}


def _described(design: Design, columns: dict[str, np.ndarray]) -> pd.DataFrame:
    cells, states = design.votes.cells, [*reversed(list(enumerate(design.votes.levels))), (ABSENT, "absent")]
    counts = {
        f"n_{name}": np.bincount(cells.item[cells.state == state], minlength=design.n_items) for state, name in states
    }
    return with_details(pd.DataFrame({"item": design.votes.items.index} | columns | counts), design.votes.items)


def _extremes(fit: xr.DataTree, name: str, n: int, prob: float, dimension: int) -> pd.DataFrame:
    design, draws = vote_draws(fit)
    check_count("n", n, 1)
    check_option("dimension", dimension, range(1, design.model.dims + 1))
    if name not in draws:
        raise ModelError("Only a fit of ip.Hurdle() says how ideological each item's absences are.")
    table = _described(design, summarise(draws[name][..., dimension - 1], prob))
    ends = {
        "low": table[table["estimate"] < 0].nsmallest(n, "estimate"),
        "high": table[table["estimate"] > 0].nlargest(n, "estimate"),
    }
    return pd.concat(ends, names=["end"]).reset_index(level=0, allow_duplicates=True).reset_index(drop=True)
