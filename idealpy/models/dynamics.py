"""How ideal points may change over time."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from idealpy.data.ids import as_text
from idealpy.errors import ModelError, check_count


@dataclass(frozen=True)
class Track:
    """One person's states, home first: `weights @ states` are their ideal points, `gaps` the times between."""

    weights: np.ndarray
    gaps: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Dynamics(ABC):
    """`scale` is the sd of a step over one unit of time, on the same scale as the ideal points' prior, N(0, 1).

    It is estimated if None, fixed if a number, and fixed for the persons named if a mapping.
    """

    scale: float | Mapping[Any, float] | None = None

    autoregressive: ClassVar[bool] = False

    def __post_init__(self) -> None:
        if isinstance(self.scale, Mapping) or hasattr(self.scale, "to_dict"):
            object.__setattr__(self, "scale", {as_text(name): value for name, value in dict(self.scale).items()})  # type: ignore[arg-type]
        given = self.scale.values() if isinstance(self.scale, Mapping) else [] if self.scale is None else [self.scale]
        if not all(isinstance(value, Real) and 0 < float(value) < np.inf for value in given):
            raise ModelError(f"scale must be positive, or map persons to positive numbers; not {self.scale!r}.")

    @abstractmethod
    def track(self, times: np.ndarray, span: slice) -> Track:
        """The track of someone who serves for a span of the periods at `times`."""


@dataclass(frozen=True, kw_only=True)
class RandomWalk(Dynamics):
    """Each ideal point is the last one plus a normal step, whose sd grows with the root of the time between."""

    def track(self, times: np.ndarray, span: slice) -> Track:
        return Track(np.eye(len(times[span])), np.diff(times[span]))


@dataclass(frozen=True, kw_only=True)
class AR1(Dynamics):
    """A walk that is pulled back to each person's own mean. `persistence` is what remains after a unit of time."""

    autoregressive = True

    def track(self, times: np.ndarray, span: slice) -> Track:
        count = len(times[span])
        return Track(np.eye(count, count + 1, 1), np.diff(times[span], prepend=times[span][0] - np.diff(times).min()))


@dataclass(frozen=True, kw_only=True)
class Spline(Dynamics):
    """A smooth path: `df` B-splines, evenly spaced over all periods, whose coefficients follow a random walk."""

    df: int = 4

    def __post_init__(self) -> None:
        check_count("df", self.df, 2)
        super().__post_init__()

    def track(self, times: np.ndarray, span: slice) -> Track:
        from scipy.interpolate import BSpline

        if self.df > len(times):
            raise ModelError(f"Spline(df={self.df}) has more coefficients than there are periods ({len(times)}).")
        degree = min(3, self.df - 1)
        knots = np.pad(np.linspace(times[0], times[-1], self.df - degree + 1), degree, mode="edge")
        basis = BSpline.design_matrix(times[span], knots, degree).toarray()
        first, last = np.flatnonzero(basis.any(axis=0))[[0, -1]]
        centres = np.convolve(knots[1:-1], np.ones(degree) / degree, "valid")
        return Track(basis[:, first : last + 1], np.diff(centres[first : last + 1]))
