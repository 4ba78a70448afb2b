"""Figures that set one thing against another: two fits, a fit and its data, a fit and the truth."""

from collections.abc import Hashable, Mapping

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes

from idealpy.analysis import checks, persons
from idealpy.analysis.sensitivity import sensitivity, with_truth
from idealpy.analysis.summaries import summarise
from idealpy.errors import ModelError, check_option
from idealpy.plot import style
from idealpy.plot.marks import marked_plot

_TITLES = {
    "margin": "margin of each item",
    "absence": "rate of non-response of each person",
    "unity": "unity of each party",
}


@marked_plot
def two_fits(
    fits: Mapping[Hashable, xr.DataTree], *, names: int = 8, dimension: int = 1, ax: Axes | None = None
) -> Axes:
    """The second fit's ideal points against the first's, on one scale, naming those who move most."""
    if len(fits) != 2:
        raise ModelError("two_fits takes two fits, as in {'votes only': a, 'hurdle': b}.")
    table, ax = persons.one_dimension(sensitivity(fits), dimension), style.axes(ax, 7.5, 6)
    group, styles = style.party_styles(table)
    for label, (colour, marker) in styles.items():
        ax.plot(
            table["baseline"][group == label],
            table["estimate"][group == label],
            marker,
            color=colour,
            ms=3.5,
            alpha=0.8,
        )
    _diagonal(ax, *(f"Ideal point: {style.text(name)}" for name in fits))
    movers = table.loc[table["shift"].abs().nlargest(names).index]
    style.name_points(ax, movers["baseline"], movers["estimate"], movers["person"])
    style.legend(ax, styles, below=True)
    return ax


@marked_plot
def predictive_check(fit: xr.DataTree, check: str = "margin", *, prob: float = 0.9, ax: Axes | None = None) -> Axes:
    """A statistic of replicated data against its observed value: "margin", "absence" or "unity"."""
    table = checks.predictive_checks(fit, prob)
    check_option("check", check, table["check"].unique())
    table, ax = table[table["check"] == check], style.axes(ax, 7, 5.5)
    styles = _intervals(ax, table["observed"].to_numpy(), table, table["outside"].to_numpy())
    _diagonal(ax, f"Observed {_TITLES[check]}", f"Replicated (mean and {prob:.0%} interval)")
    missed = table if check == "unity" else table[table["outside"]]
    worst = missed.loc[(missed["observed"] - missed["estimate"]).abs().nlargest(12 if check == "unity" else 5).index]
    style.name_points(ax, worst["observed"], worst["estimate"], worst["label"])
    style.legend(ax, styles, below=True)
    return ax


@marked_plot
def truth(fit: xr.DataTree, truth: xr.Dataset, *, prob: float = 0.9, ax: Axes | None = None) -> Axes:
    """The estimates against a simulation's true ideal points, on one scale."""
    x, true = with_truth(fit, truth)
    table, ax = pd.DataFrame(summarise(x, prob)), style.axes(ax, 6, 5.5)
    styles = _intervals(
        ax, true.ravel(), table, ((true.ravel() < table["lower"]) | (true.ravel() > table["upper"])).to_numpy()
    )
    _diagonal(ax, "True ideal point", f"Estimate (mean and {prob:.0%} interval)")
    style.legend(ax, styles, below=True)
    return ax


def _intervals(ax: Axes, x: np.ndarray, table: pd.DataFrame, outside: np.ndarray) -> dict[str, tuple[str, str]]:
    styles = {"within the interval": (style.BLUE, "o"), "outside it": (style.RED, "s")}
    for rows, (colour, marker) in zip((~outside, outside), styles.values(), strict=True):
        ax.vlines(x[rows], table["lower"][rows], table["upper"][rows], color=colour, lw=0.7, alpha=0.4)
        ax.plot(x[rows], table["estimate"][rows], marker, color=colour, ms=2.5)
    return styles


def _diagonal(ax: Axes, xlabel: str, ylabel: str) -> None:
    centre = float(np.mean(ax.get_xlim()))
    ax.axline((centre, centre), slope=1, color=style.GREY, linewidth=0.8, zorder=0)
    ax.set(xlabel=xlabel, ylabel=ylabel)
