"""Figures of several dimensions, and of time."""

from textwrap import fill
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.patches import Ellipse
from matplotlib.ticker import MaxNLocator, PercentFormatter

from idealpy.analysis import dimensions, persons
from idealpy.analysis.notes import NOT_IDENTIFIED
from idealpy.analysis.persons import row_details
from idealpy.analysis.summaries import vote_draws
from idealpy.data.tables import choose
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option
from idealpy.plot import style
from idealpy.plot.marks import marked_plot


def scree(votes: Votes, count: int = 8, *, ax: Axes | None = None) -> Axes:
    """Each principal component's share of the variance."""
    table, ax = dimensions.scree(votes, count), style.axes(ax, 5.5, 3.5)
    ax.plot(table["dimension"], table["share"], "o-", color=style.BLUE)
    ax.set(xlabel="Dimension", ylabel="Share of the variance", xticks=table["dimension"], ylim=(0, None))
    ax.yaxis.set_major_formatter(PercentFormatter(1))
    return ax


@marked_plot
def space(
    fit: xr.DataTree,
    *,
    dimensions: tuple[int, int] = (1, 2),
    items: Any = (),
    names: Any = (),
    period: Any = None,
    prob: float = 0.9,
    ax: Axes | None = None,
) -> Axes:
    """Ideal points in two dimensions with their uncertainty ellipses, the cutting lines of `items`, and `names`."""
    design, draws = vote_draws(fit)
    if design.model.dims < 2:
        raise ModelError("This plot needs a fit with dims=2 or more.")
    for dimension in dimensions:
        check_option("dimensions", dimension, range(1, design.model.dims + 1))
    parts, rows, shown = design.votes.parts, design.side.rows_at(period), np.subtract(dimensions, 1)
    x, table = draws["ideal_point"][:, rows][..., shown], row_details(design).iloc[rows]
    mean = x.mean(axis=0)
    variance, turn = np.linalg.eigh(np.einsum("snd,sne->nde", x - mean, x - mean) / len(x))
    widths, angles = (
        2 * np.sqrt(-2 * np.log1p(-prob) * variance.clip(0)),
        np.degrees(np.arctan2(turn[:, 1, 0], turn[:, 0, 0])),
    )
    ax, (group, styles) = style.axes(ax, 8, 6), style.party_styles(table)
    for label, (colour, marker) in styles.items():
        for k in np.flatnonzero(group == label):
            ax.add_artist(
                Ellipse(
                    mean[k], *widths[k], angle=angles[k], color=colour, alpha=np.clip(15 / len(mean), 0.04, 0.15), lw=0
                )
            )
        ax.plot(*mean[group == label].T, marker, color=colour, markersize=3)
    ax.margins(0.12)
    ax.set(
        xlim=ax.get_xlim(), ylim=ax.get_ylim(), xlabel=f"Dimension {dimensions[0]}", ylabel=f"Dimension {dimensions[1]}"
    )
    for count, item in enumerate(np.flatnonzero(choose(parts.items, parts.item_ids, items))):
        slope, intercept = draws["discrimination"][:, item, shown].mean(axis=0), draws["difficulty"][:, item].mean()
        nearest = slope * intercept / (slope @ slope)
        dashes = ("-", "--", ":", "-.")[count % 4]
        ax.axline(
            nearest,
            nearest + slope[::-1] * [-1, 1],
            color="0.25",
            lw=0.9,
            ls=dashes,
            label=style.text(parts.items.index[item], 24),
        )
    named = choose(parts.persons, parts.person_ids, names)[design.side.row_person[rows]]
    style.name_points(ax, mean[named, 0], mean[named, 1], table.index[named])
    style.legend(ax, styles, below=True)
    return ax


@marked_plot
def trajectories(
    fit: xr.DataTree, names: Any = None, *, dimension: int = 1, prob: float = 0.9, ax: Axes | None = None
) -> Axes:
    """Everyone's path, with a band and a name for those in `names`; by default, for the few who move most."""
    design, _ = vote_draws(fit)
    if design.side.periods is None:
        raise ModelError("This plot needs a fit with dynamics=.")
    parts, table = design.votes.parts, persons.one_dimension(persons.ideal_points(fit, prob), dimension)
    times = parts.items.groupby("period")["period_time"].first().sort_values()
    table = table.assign(time=times[table["period"]].to_numpy())
    paths = table.groupby("person", sort=False)
    if names is None:
        ranked = table.dropna(subset="rank_median").groupby("person")["estimate"]
        chosen = (ranked.max() - ranked.min()).nlargest(6).index
    else:
        chosen = parts.persons.index[design.locate("person", np.atleast_1d(names).tolist())]
    ax, styles = style.axes(ax, 9, 5), style.palette(list(chosen))
    for person, path in paths:
        colour = styles[person][0] if person in styles else "0.8"
        ax.plot(
            path["time"],
            path["estimate"],
            color=colour,
            lw=1.6 if person in styles else 0.6,
            zorder=2 + (person in styles),
        )
        if person in styles:
            ax.fill_between(path["time"], path["lower"], path["upper"], color=colour, alpha=0.18, lw=0)
            ax.plot(
                path["time"][path["gap"]], path["estimate"][path["gap"]], "o", color=colour, mfc="white", ms=3, zorder=4
            )
    if times.index.dtype.kind in "if":
        ax.xaxis.set_major_locator(MaxNLocator(integer=times.index.dtype.kind == "i"))
    else:
        ticks = times.iloc[:: -(-len(times) // 8)]
        ax.set_xticks(ticks, [style.text(label, 12) for label in ticks.index])
    ax.set(xlabel="Period", ylabel=f"Ideal point (mean and {prob:.0%} interval)")
    ax.annotate(
        fill(NOT_IDENTIFIED, 110),
        (0, 0),
        (0, -6),
        (ax, ax.xaxis.label),
        "offset points",
        va="top",
        fontsize=8,
        color="0.3",
    )
    style.legend(ax, styles)
    return ax
