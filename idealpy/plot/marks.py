"""The marks of a fit, on a figure."""

from collections.abc import Callable
from textwrap import fill

from matplotlib.axes import Axes

from idealpy.analysis.marks import marking
from idealpy.plot import style


def marked_plot[**Options](function: Callable[Options, Axes]) -> Callable[Options, Axes]:
    return marking(_write_above)(function)


def _write_above(ax: Axes, marks: list[str]) -> Axes:
    lines = [fill(style.text(mark, 300), 90) for mark in marks]
    above_title = 18 if ax.get_title() else 4
    text = "\n".join(lines)
    ax.annotate(text, (0, 1), (0, above_title), "axes fraction", "offset points", fontsize=8, color=style.RED)
    return ax
