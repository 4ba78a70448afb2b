"""How ideal points may change over time."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from numbers import Real
from typing import Any, ClassVar

import numpy as np

from idealpy.data.ids import as_text
from idealpy.errors import ModelError, check_count, check_option

_LONG_AGO = 1e9  # units of time, after which an AR(1) process has forgotten where it began


@dataclass(frozen=True)
class Track:
    """One person's states, home first: `weights @ states` are their ideal points, `gaps` the times between.

    Each state's prior sd is stretched by 1 + widening * (1 - the correlation of states `knot_gap` apart).
    """

    weights: np.ndarray
    gaps: np.ndarray
    widening: np.ndarray | float = 0.0
    knot_gap: float = 0.0


@dataclass(frozen=True, kw_only=True)
class Dynamics(ABC):
    """`scale` is the sd of a step over one unit of time, where the ideal points' prior has sd 1.

    It is estimated if None, fixed if a number, and fixed for the persons named if a mapping.
    A `stationary` prior has the same spread in every period, and is the same with the clock reversed. Otherwise
    everyone starts from the ideal points' prior, and the spread grows with time, as in Martin and Quinn (2002).
    """

    scale: float | Mapping[Any, float] | None = None
    stationary: bool = True

    autoregressive: ClassVar[bool] = False

    def __post_init__(self) -> None:
        check_option("stationary", self.stationary, (True, False))
        if isinstance(self.scale, Mapping) or hasattr(self.scale, "to_dict"):
            object.__setattr__(self, "scale", {as_text(name): value for name, value in dict(self.scale).items()})  # type: ignore[arg-type]
        given = self.scale.values() if isinstance(self.scale, Mapping) else [] if self.scale is None else [self.scale]
        if not all(isinstance(value, Real) and 0 < float(value) < np.inf for value in given):
            raise ModelError(f"scale must be positive, or map persons to positive numbers; not {self.scale!r}.")

    def unused_priors(self) -> dict[str, str]:
        unused = {}
        if isinstance(self.scale, Real):
            unused["step_sd"] = "scale= fixes the steps' sd"
        if not self.autoregressive:
            unused["persistence"] = "it needs dynamics=ip.AR1()"
        if not self.stationary:
            unused["ideal_point_sd"] = "it needs stationary=True"
        return unused

    @abstractmethod
    def track(self, times: np.ndarray, span: slice) -> Track:
        """The track of someone who serves for a span of the periods at `times`."""


@dataclass(frozen=True, kw_only=True)
class RandomWalk(Dynamics):
    """Each ideal point is the last one plus a normal step, whose sd grows with the root of the time between.

    By default the walk is pulled back just enough to keep the chamber's spread steady. `stationary=False` is Martin and
    Quinn's form, whose spread grows with time. `scale` fixes the sd of a step, for all or for the persons named.
    """

    def track(self, times: np.ndarray, span: slice) -> Track:
        return Track(np.eye(len(times[span])), np.diff(times[span]))


@dataclass(frozen=True, kw_only=True)
class AR1(Dynamics):
    """A walk that is pulled back to each person's own mean. `persistence` is what remains after a unit of time."""

    autoregressive = True

    def track(self, times: np.ndarray, span: slice) -> Track:
        count = len(times[span])
        since_home = _LONG_AGO if self.stationary else np.diff(times).min()
        return Track(np.eye(count, count + 1, 1), np.append(since_home, np.diff(times[span])))


@dataclass(frozen=True, kw_only=True)
class Spline(Dynamics):
    """A smooth path: `df` B-splines, evenly spaced over all periods, whose coefficients move as in `RandomWalk`."""

    df: int = 4

    def __post_init__(self) -> None:
        check_count("df", self.df, 2)
        super().__post_init__()

    def track(self, times: np.ndarray, span: slice) -> Track:
        if self.df > len(times):
            raise ModelError(f"Spline(df={self.df}) has more coefficients than there are periods ({len(times)}).")
        duration = times[-1] - times[0]
        basis, centres = _splines(self.df, (times[span] - times[0]) / duration)
        first, last = np.flatnonzero(basis.any(axis=0))[[0, -1]]
        used = slice(first, last + 1)
        widening = _widening(self.df)[used] if self.stationary else 0.0
        return Track(basis[:, used], duration * np.diff(centres[used]), widening, duration / (self.df - 1))


def _splines(count: int, times: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The values of `count` B-splines at times from 0 to 1, and the time for which each stands."""
    from scipy.interpolate import BSpline

    degree = min(3, count - 1)
    knots = np.pad(np.linspace(0, 1, count - degree + 1), degree, mode="edge")
    centres = np.convolve(knots[1:-1], np.ones(degree) / degree, "valid")
    return BSpline.design_matrix(times, knots, degree).toarray(), centres


@cache
def _widening(count: int) -> np.ndarray:
    """A path is an average of coefficients, so varies less than they do, except at its ends. This makes up for it."""
    if count == 2:  # a straight line has no inner coefficient
        return np.zeros(count)
    basis, centres = _splines(count, np.linspace(0, 1, 20 * count))
    knot_gaps_apart = np.abs(centres[:, None] - centres) * (count - 1)
    lost_sd = np.vecdot(basis @ knot_gaps_apart, basis) / 2
    return np.pad(np.linalg.lstsq(basis[:, 1:-1], lost_sd)[0], 1)
