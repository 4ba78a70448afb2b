"""Figures of elections and of the compositional model."""

from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator, PercentFormatter

from idealpy.analysis import elections, shares
from idealpy.data.elections import Elections
from idealpy.errors import ModelError, check_option
from idealpy.inference.record import data_of
from idealpy.plot import style
from idealpy.plot.marks import marked_plot


def ternary(data: Elections | xr.DataTree, *, parts: Sequence[str] | None = None, ax: Any = None) -> Axes:
    """Each row as a point in the triangle of three parts, coloured by election. `ax` needs projection="ternary"."""
    import mpltern  # noqa: F401 - registers the projection

    data = _elections(data)
    parts = list(parts or data.parts)
    if len(parts) != 3 or not set(parts) <= set(data.parts):
        raise ModelError(f"A ternary plot shows three parts. Choose them with parts=, from {data.parts}.")
    ax = ax or plt.figure(figsize=(7, 5.5), layout="constrained").add_subplot(projection="ternary")
    election, labels = data.groups("election")
    points = ax.scatter(
        *data.shares[parts].to_numpy().T, c=election, s=_marker_size(len(election)), alpha=0.8, linewidths=0
    )
    for side, part in zip((ax.taxis, ax.laxis, ax.raxis), parts, strict=True):
        side.set_label_text(style.text(part))
        side.set_label_position("tick1")
    ax.grid(color="0.9")
    ax.set_axisbelow(True)
    ticks = np.unique(np.linspace(0, len(labels) - 1, 6).round().astype(int))
    bar = ax.figure.colorbar(points, ax=ax, shrink=0.6, label="Election", pad=0.1)
    bar.set_ticks(ticks, labels=[style.text(label) for label in labels[ticks]])
    return ax


def shares_by(data: Elections | xr.DataTree, by: str = "election", *, ax: Axes | None = None) -> Axes:
    """Every share but the reference, by "election" or by "district", with a line or a mark at the median."""
    check_option("by", by, ("election", "district"))
    data, ax = _elections(data), style.axes(ax, 9)
    group, labels = data.groups(by)
    styles = style.palette(data.parts[1:])
    for k, (part, (colour, marker)) in enumerate(styles.items()):
        values, offset = data.shares[part], 0.5 * (k - (len(styles) - 1) / 2) / len(styles)
        ax.scatter(group + offset, values, s=_marker_size(len(group)) / 2, color=colour, alpha=0.35, linewidths=0)
        median = values.groupby(group).median()
        ax.plot(median.index + offset, median, marker, ls="-" if by == "election" else "", color=colour, markersize=4)
    _label_groups(ax, labels)
    ax.set(xlabel=by.capitalize(), ylabel="Share", ylim=(0, None))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    style.legend(ax, styles)
    return ax


@marked_plot
def effects(
    fits: xr.DataTree | Mapping[str, xr.DataTree],
    *,
    part: str | None = None,
    change: Mapping[str, Any] | None = None,
    prob: float = 0.9,
    ax: Axes | None = None,
) -> Axes:
    """Predictive comparisons with their intervals, of one fit or of several side by side, for one part or all."""
    named = {"": fits} if isinstance(fits, xr.DataTree) else fits
    series = {}
    for name, fit in named.items():
        parts = _elections(fit).parts
        check_option("part", part, (None, *parts))
        table = shares.predictive_comparisons(fit, change, prob)
        for each in [part] if part else parts[1:]:
            rows = table[table["part"] == each]
            series[f"{name}: {each}" if name else each] = rows.set_index(rows["input"] + ", " + rows["change"])
    labels = list(dict.fromkeys(label for rows in series.values() for label in rows.index))
    ax = style.axes(ax, 8, 1.2 + len(labels) * (0.15 + 0.09 * len(series)))
    styles = style.palette(list(series))
    for k, (rows, (colour, marker)) in enumerate(zip(series.values(), styles.values(), strict=True)):
        y = np.array([labels.index(label) for label in rows.index]) + 0.7 * (k - (len(series) - 1) / 2) / len(series)
        ax.hlines(y, rows["lower"], rows["upper"], color=colour)
        ax.plot(rows["estimate"], y, marker, color=colour, markersize=4)
    ax.axvline(0, color=style.GREY, linewidth=0.8)
    ax.set_yticks(range(len(labels)), [style.text(label) for label in labels])
    ax.set(xlabel=f"Change in share, percentage points ({prob:.0%} interval)", ylim=(len(labels) - 0.5, -0.5))
    style.legend(ax, styles)
    return ax


@marked_plot
def residuals(fit: xr.DataTree, *, ax: Axes | None = None) -> Axes:
    """Each row's standardised residuals, by election, against ±3."""
    table, ax = elections.outliers(fit).sort_index(), style.axes(ax, 9)
    styles, position = style.palette(_elections(fit).parts[1:]), _by_election(fit, ax)
    for part, (colour, marker) in styles.items():
        ax.scatter(
            position,
            table[f"residual_{part}"],
            _marker_size(len(table)),
            colour,
            marker=marker,
            alpha=0.7,
            linewidths=0,
        )
    for limit in (-3, 3):
        ax.axhline(limit, color=style.GREY, linestyle="--", linewidth=0.8)
    ax.set_ylabel("Standardised residual")
    style.legend(ax, styles)
    return ax


@marked_plot
def weights(fit: xr.DataTree, *, ax: Axes | None = None) -> Axes:
    """Each row's weight under Student-t errors, by election, naming the lightest."""
    table = elections.outliers(fit).sort_index()
    if "weight" not in table:
        raise ModelError('Only a fit with errors="student_t" has weights.')
    ax = style.axes(ax, 9)
    table["position"] = _by_election(fit, ax)
    ax.scatter(table["position"], table["weight"], _marker_size(len(table)), style.BLUE, alpha=0.7, linewidths=0)
    ax.axhline(1, color=style.GREY, linestyle="--", linewidth=0.8)
    lightest = table.nsmallest(5, "weight")
    style.name_points(ax, lightest["position"], lightest["weight"], lightest["district"] + ", " + lightest["election"])
    ax.set(ylabel="Weight", ylim=(0, None))
    return ax


@marked_plot
def observed_expected(fit: xr.DataTree, *, prob: float = 0.9, ax: Axes | None = None) -> Axes:
    """Each observed share, but the reference, against the expected one and its interval."""
    data, table, ax = _elections(fit), shares.predict(fit, prob=prob, noise=False), style.axes(ax, 6.5, 5)
    styles = style.palette(data.parts[1:])
    for part, (colour, marker) in styles.items():
        rows, observed = table[table["part"] == part], data.shares[part].to_numpy()
        ends = np.stack([rows[["lower", "upper"]], np.column_stack([observed, observed])], axis=-1)
        ax.add_collection(LineCollection(list(ends), colors=colour, linewidths=0.5, alpha=0.25))
        ax.scatter(rows["estimate"], observed, _marker_size(len(rows)), colour, marker=marker, linewidths=0)
    ax.axline((0, 0), slope=1, color=style.GREY, linewidth=0.8)
    ax.set(xlabel=f"Expected share ({prob:.0%} interval)", ylabel="Observed share")
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5]))
        axis.set_major_formatter(PercentFormatter(1, decimals=0))
    style.legend(ax, styles)
    return ax


def _elections(source: Elections | xr.DataTree) -> Elections:
    data = source if isinstance(source, Elections) else data_of(source)
    if not isinstance(data, Elections):
        raise ModelError("This plot needs Elections, or a fit of ip.Compositional.")
    return data


def _label_groups(ax: Axes, labels: pd.Index) -> None:
    """Name at most 40 of the groups along the x axis."""
    ticks = np.arange(0, len(labels), -(-len(labels) // 40))
    ax.set_xticks(ticks, [style.text(label, 16) for label in labels[ticks]], rotation=90, fontsize=8)


def _by_election(fit: xr.DataTree, ax: Axes) -> np.ndarray:
    """Label the axis with elections, and return a position for each row within its election's stretch."""
    data = _elections(fit)
    (election, labels), (district, districts) = data.groups("election"), data.groups("district")
    _label_groups(ax, labels)
    ax.set_xlabel("Election")
    return election + 0.7 * (district / len(districts) - 0.5)


def _marker_size(count: int) -> float:
    return float(np.clip(6000 / count, 2, 16))
