"""One colour-blind-safe look for every figure."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D

# Okabe and Ito's palette, then two of Paul Tol's colours.
BLUE, RED, GREEN, ORANGE, PINK, SKY = "#0072B2", "#D55E00", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"
COLOURS = (BLUE, RED, GREEN, ORANGE, PINK, SKY, "#332288", "#000000")
GREY = "#8C8C8C"
MARKERS = ("o", "s", "^")
OTHERS = "other"
_CUSTOMARY = {"D": BLUE, "R": RED}


def axes(ax: Axes | None, width: float = 7.0, height: float = 4.5) -> Axes:
    if ax is None:
        ax = plt.subplots(figsize=(width, height), layout="constrained")[1]
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_axisbelow(True)
    return ax


def text(value: object, limit: int = 44) -> str:
    """A user's text as a label: short enough, and never read as mathematics."""
    label = str(value)
    return (label if len(label) <= limit else label[: limit - 1] + "…").replace("$", r"\$")


def party_styles(table: pd.DataFrame) -> tuple[np.ndarray, dict[str, tuple[str, str]]]:
    """Each row's group, and each group's colour and marker, largest first. The smallest of many parties share grey."""
    if "party" not in table or table["party"].isna().all():
        return np.full(len(table), ""), {"": (BLUE, "o")}
    shown = list(table["party"].value_counts().index[: 2 * len(COLOURS)])
    free = [(c, m) for m in MARKERS for c in COLOURS]
    styles = {party: (_CUSTOMARY[party], "o") for party in shown if party in _CUSTOMARY}
    free = [style for style in free if style not in styles.values()]
    styles = {party: styles.get(party) or free.pop(0) for party in shown}
    group = table["party"].where(table["party"].isin(shown), OTHERS).to_numpy()
    return group, styles | ({OTHERS: (GREY, "o")} if OTHERS in group else {})


def legend(ax: Axes, styles: dict[str, tuple[str, str]], *, below: bool = False) -> None:
    """A key to colours and markers, and to any labelled lines, outside the data."""
    handles, labels = ax.get_legend_handles_labels()
    named = {name: look for name, look in styles.items() if name}
    handles = [
        *(Line2D([], [], color=colour, marker=marker, linestyle="") for colour, marker in named.values()),
        *handles,
    ]
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
    if below:
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.1), "ncols": 6, "fontsize": 8}
    if handles:
        ax.legend(handles, [*(text(name, 32) for name in named), *labels], frameon=False, **place)


def spread_out(wanted: np.ndarray, gap: float, low: float, high: float) -> np.ndarray:
    """Positions for labels, near the wanted ones but at least `gap` apart and within the limits."""
    from scipy.optimize import isotonic_regression

    order, steps = np.argsort(wanted), gap * np.arange(len(wanted))
    placed = np.empty(len(wanted))
    placed[order] = isotonic_regression(wanted[order] - steps).x.clip(low, max(low, high - steps[-1])) + steps
    return placed


def palette(names: Sequence[str]) -> dict[str, tuple[str, str]]:
    """A colour and a marker for each name."""
    return dict(zip(names, cycle((colour, marker) for marker in MARKERS for colour in COLOURS)))


def name_points(ax: Axes, x: Iterable[float], y: Iterable[float], names: Iterable[object]) -> None:
    """Name some points in a column to the right of the axes, with a line to each."""
    points = np.column_stack([list(x), list(y)])
    if not len(points):
        return
    ax.scatter(points[:, 0], points[:, 1], 45, "none", edgecolors="0.3", linewidths=0.6, zorder=5)
    low, high = ax.get_ylim()
    inches = ax.get_position().height * ax.figure.bbox.height / ax.figure.dpi
    heights = spread_out((points[:, 1] - low) / (high - low), 0.14 / inches, 0.01, 0.99)
    line = {"arrowstyle": "-", "color": "0.75", "linewidth": 0.5, "relpos": (0, 0.5)}
    for point, height, name in zip(points, heights, names, strict=True):
        ax.annotate(
            text(name, 30),
            tuple(point),
            (1.02, height),
            textcoords="axes fraction",
            va="center",
            fontsize=7,
            arrowprops=line,
        )


def ordered_colours(count: int) -> list[str]:
    return [to_hex(colour) for colour in plt.get_cmap("viridis")(np.linspace(0.15, 0.95, count))]
