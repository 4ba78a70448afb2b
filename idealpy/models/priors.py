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
        return [self.mean, self.sd]

    def draw(self, rng: np.random.Generator, size: int | tuple[int, ...] = (), *, positive: bool = False) -> np.ndarray:
        from scipy.special import ndtr, ndtri

        if positive:
            return self.mean - self.sd * ndtri(rng.uniform(0, ndtr(self.mean / self.sd), size))
        return rng.normal(self.mean, self.sd, size)
