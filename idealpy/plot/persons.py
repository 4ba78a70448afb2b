"""Figures with a row for each person."""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes

from idealpy.analysis import persons
from idealpy.plot import style
from idealpy.plot.marks import marked_plot

MOST_NAMES = 130  # beyond this many rows, only a spread of persons is named
_ROW_INCHES = 0.125


@marked_plot
def ideal_points(
    fit: xr.DataTree, *, dimension: int = 1, period: Any = None, prob: float = 0.9, ax: Axes | None = None
) -> Axes:
    """Each person's ideal point and interval, in order, coloured by party. `period` defaults to the last.

    Those who never voted have no place in the order, and are left out.
    """
    table = persons.cross_section(fit, prob, dimension, period)
    ax = caterpillar(table, *style.party_styles(table), ax=ax)
    ax.set_xlabel(axis_title("Ideal point", table, f"mean and {prob:.0%} interval"))
    return ax


@marked_plot
def ranks(
    fit: xr.DataTree, *, dimension: int = 1, period: Any = None, prob: float = 0.9, ax: Axes | None = None
) -> Axes:
    """Each person's median rank and its interval, rank 1 being the lowest ideal point."""
    table = persons.cross_section(fit, prob, dimension, period).sort_values("estimate")
    table = table.assign(
        **{
            new: table[f"rank_{old}"].astype(int)
            for new, old in (("estimate", "median"), ("lower", "lower"), ("upper", "upper"))
        }
    )
    ax = caterpillar(table, *style.party_styles(table), ax=ax)
    ax.set_xlabel(axis_title("Rank", table, f"median and {prob:.0%} interval"))
    return ax


def axis_title(quantity: str, table: pd.DataFrame, detail: str) -> str:
    where = "".join(f", {name} {style.text(table[name].iloc[0])}" for name in ("dimension", "period") if name in table)
    return f"{quantity}{where} ({detail})"


def caterpillar(
    table: pd.DataFrame,
    group: np.ndarray,
    styles: dict[str, tuple[str, str]],
    ax: Axes | None,
) -> Axes:
    """Draw the columns estimate, lower and upper, a row each, naming as many rows as there is room for."""
    count = len(table)
    ax = style.axes(ax, 7.5, 1.2 + _ROW_INCHES * max(count, 12) if count <= MOST_NAMES else 10)
    order = np.argsort(table["estimate"].to_numpy(), kind="stable")
    table, group, row = table.iloc[order], group[order], np.arange(count)
    crowded = count > MOST_NAMES
    for label, (colour, marker) in styles.items():
        mine = group == label
        ax.hlines(
            row[mine],
            table["lower"][mine],
            table["upper"][mine],
            color=colour,
            lw=0.6 if crowded else 1.2,
            alpha=0.6,
        )
        ax.plot(table["estimate"][mine], row[mine], marker, color=colour, markersize=1.8 if crowded else 3.5)
    room = int((ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi) / (0.2 if crowded else 0.098))
    named = row if count <= room else np.linspace(0, count - 1, min(max(room, 2), count // 2 + 1)).round().astype(int)
    ax.set_yticks(named, [style.text(label) for label in table["person"].iloc[named]], fontsize=7)
    ax.set_ylim(-1 - count / 200, count + count / 200)
    if len(named) < count:
        ax.set_ylabel(f"{count:,} in order, {len(named)} named")
    ax.grid(color="0.93", linewidth=0.6)
    ax.tick_params(axis="y", length=2)
    style.legend(ax, styles)
    return ax
