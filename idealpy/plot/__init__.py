"""Figures of what `idealpy.analysis` computes. Each takes `ax=` and returns the Axes."""

from idealpy.plot.persons import ideal_points

__all__ = ["ideal_points"]
