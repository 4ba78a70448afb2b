"""Prior distributions."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from idealpy.errors import ModelError


@dataclass(frozen=True)
class Normal:
    """A normal prior, by its mean and standard deviation. On a scale parameter it is cut off at zero."""

    mean: float = 0.0
    sd: float = 1.0

    def __post_init__(self) -> None:
        if not all(isinstance(value, Real) and math.isfinite(value) for value in (self.mean, self.sd)) or self.sd <= 0:
            raise ModelError(f"A normal prior needs a finite mean and a positive sd, not {self}.")

    def for_stan(self) -> list[float]:
        return [float(self.mean), float(self.sd)]

    def draw(self, rng: np.random.Generator, size: int | tuple[int, ...] = (), *, positive: bool = False) -> np.ndarray:
        from scipy.special import ndtr, ndtri

        if positive:
            return self.mean - self.sd * ndtri(rng.uniform(0, ndtr(self.mean / self.sd), size))
        return rng.normal(self.mean, self.sd, size)


@dataclass(frozen=True)
class PositiveNormal(Normal):
    """A normal prior cut off at zero, for the parameters that may be held positive."""

    def draw(self, rng: np.random.Generator, size: int | tuple[int, ...] = (), *, positive: bool = True) -> np.ndarray:
        return super().draw(rng, size, positive=True)


@dataclass(frozen=True)
class Uniform:
    """A flat prior between two values, neither negative."""

    low: float
    high: float

    def __post_init__(self) -> None:
        if not 0 <= self.low < self.high < math.inf:
            raise ModelError(f"A uniform prior needs 0 <= low < high, not {self}.")

    def for_stan(self) -> list[float]:
        return [self.low, self.high]

    def draw(self, rng: np.random.Generator, size: int | tuple[int, ...] = ()) -> np.ndarray:
        return rng.uniform(self.low, self.high, size)
