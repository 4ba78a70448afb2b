"""Figures of items."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from idealpy.analysis import items, persons
from idealpy.analysis.summaries import interval, vote_draws
from idealpy.errors import ModelError, check_option
from idealpy.inference.record import unpack
from idealpy.models.base import thinned
from idealpy.models.design import Design
from idealpy.plot import style
from idealpy.plot.marks import marked_plot
from idealpy.plot.persons import axis_title, caterpillar

_MOST_PIXELS = 2000


@marked_plot
def item_votes(fit: xr.DataTree, item: Any, *, dimension: int = 1, prob: float = 0.9, ax: Axes | None = None) -> Axes:
    """The ideal points of those eligible on one item, coloured by what they did, with the item's midpoints."""
    design, draws = vote_draws(fit)
    position = design.locate("item", [item]).item()
    on_item, styles = design.votes.cells.item == position, _state_styles(design)
    on_item &= design.ranked[design.side.cell_row]
    table = persons.one_dimension(persons.ideal_points(fit, prob), dimension).iloc[design.side.cell_row[on_item]]
    did = np.array(list(styles))[design.votes.cells.state[on_item]]
    ax = caterpillar(table, did, {name: look for name, look in styles.items() if name in did}, ax)
    low, high = ax.get_xlim()
    found = items.midpoints(design, draws, np.array([position]))
    for name in (name for name in found if name != "midpoint" or "midpoint_1" not in found):
        median, lower, upper = (float(end[0]) for end in interval(found[name], prob))
        colour, shown = "black" if "absence" in name else style.GREEN, low < median < high
        ax.axvline(
            median,
            color=colour,
            ls=":" if "absence" in name else "--",
            lw=1,
            label=name.replace("_", " ") + ("" if shown else " (off scale)"),
        )
        if shown and upper - lower < high - low:
            ax.axvspan(lower, upper, color=colour, alpha=0.08, lw=0)
    ax.set(xlim=(low, high), title=style.text(design.votes.items.index[position]))
    ax.set_xlabel(axis_title("Ideal point", table, f"mean and {prob:.0%} interval"))
    style.legend(ax, {name: look for name, look in styles.items() if name in did})
    return ax


@marked_plot
def response_curves(
    fit: xr.DataTree, item: Any, *, dimension: int = 1, prob: float = 0.9, ax: Axes | None = None
) -> Axes:
    """The chance of each response to one item along the scale, for an otherwise average person on a free vote."""
    design, draws = vote_draws(fit)
    check_option("dimension", dimension, range(1, design.model.dims + 1))
    position, x = design.locate("item", [item]).item(), draws["ideal_point"].mean(axis=0)
    grid = np.tile(x.mean(axis=0), (80, 1))
    along = grid[:, dimension - 1] = np.linspace(x[:, dimension - 1].min(), x[:, dimension - 1].max(), 80)
    median, lower, upper = interval(design.probabilities_at(thinned(draws, 400), position, grid), prob)
    ax, states = style.axes(ax), _state_styles(design)
    names = [design.votes.levels[state] for state in design.model.categories(design.data)]
    styles = {name: states[name] for name in names} | (
        {"no vote": states["absent"]} if design.model.nonresponse_states() else {}
    )
    for k, (colour, _) in enumerate(styles.values()):
        ax.plot(along, median[:, k], color=colour)
        ax.fill_between(along, lower[:, k], upper[:, k], color=colour, alpha=0.2, lw=0)
    ax.set(xlabel="Ideal point", ylabel=f"Probability (median and {prob:.0%} interval)", ylim=(-0.02, 1.02))
    ax.set_title(style.text(design.votes.items.index[position]))
    style.legend(ax, styles)
    return ax


@marked_plot
def histogram(fit: xr.DataTree, variable: str = "discrimination", *, ax: Axes | None = None) -> Axes:
    """The posterior means of a variable's elements; or, for a single number, its draws."""
    check_option("variable", variable, unpack(fit)[0].variables)
    values, ax = fit["posterior"][variable].to_numpy(), style.axes(ax, 6, 3.8)
    shown = values.ravel() if values.ndim == 2 else values.mean(axis=(0, 1)).ravel()
    ax.hist(
        shown[~np.isnan(shown)], bins=min(50, 5 + int(np.sqrt(len(shown)))), color=style.BLUE, edgecolor="white", lw=0.4
    )
    name = variable.replace("_", " ").capitalize()
    ax.set(
        xlabel=name if values.ndim == 2 else f"{name} (posterior means)",
        ylabel="Draws" if values.ndim == 2 else "Count",
    )
    return ax


@marked_plot
def vote_matrix(fit: xr.DataTree, *, dimension: int = 1, ax: Axes | None = None) -> Axes:
    """Every cell: persons in the order of their ideal points, and items by their direction and then their midpoint.

    Past 2,000 persons or items, an even spread of them is shown.
    """
    design, draws = vote_draws(fit)
    check_option("dimension", dimension, range(1, design.model.dims + 1))
    if design.data.parts.grouped:
        raise ModelError("A group casts many votes on each item, so there is no matrix to draw.")
    x, slope = (draws[name][..., dimension - 1].mean(axis=0) for name in ("ideal_point", "discrimination"))
    person_order = (np.bincount(design.side.row_person, x) / np.bincount(design.side.row_person)).argsort()
    item_order = np.lexsort((draws["difficulty"].mean(axis=0) / slope, slope > 0))
    steps = [-(-count // _MOST_PIXELS) for count in design.votes.shape]
    cells, styles = design.votes.cells, _state_styles(design)
    row, column = person_order.argsort()[cells.person], item_order.argsort()[cells.item]
    shown = (row % steps[0] == 0) & (column % steps[1] == 0)
    image = np.full([-(-count // step) for count, step in zip(design.votes.shape, steps, strict=True)], np.nan)
    image[row[shown] // steps[0], column[shown] // steps[1]] = cells.state[shown] % len(styles)
    ax, colours = style.axes(ax, 9, 5.5), ListedColormap([colour for colour, _ in styles.values()])
    extent = (0, design.n_items, 0, design.n_persons)
    ax.imshow(
        image,
        colours,
        vmin=-0.5,
        vmax=len(styles) - 0.5,
        origin="lower",
        aspect="auto",
        interpolation="nearest",
        extent=extent,
    )
    ax.set(xlabel="Items, by direction and midpoint", ylabel="Persons, by ideal point")
    style.legend(ax, {name: (colour, "s") for name, (colour, _) in styles.items()})
    return ax


def _state_styles(design: Design) -> dict[str, tuple[str, str]]:
    """A look for each level, lowest first, and then for absence."""
    levels = design.votes.levels
    colours = style.ordered_colours(len(levels)) if design.votes.is_ratings else [style.ORANGE, style.PINK, style.BLUE]
    return {name: (colour, "o") for name, colour in zip(levels, colours, strict=True)} | {"absent": ("#000000", "s")}
