"""Prior distributions. Their log densities leave out constants."""

import math
from dataclasses import astuple, dataclass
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

    def log_density(self, values: np.ndarray) -> np.ndarray:
        return -(((values - self.mean) / self.sd) ** 2) / 2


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


@dataclass(frozen=True)
class _PositiveNumbers:
    """A prior all of whose settings are positive."""

    def __post_init__(self) -> None:
        if not all(isinstance(value, Real) and 0 < float(value) < math.inf for value in astuple(self)):
            raise ModelError(f"The settings of {self} must be positive numbers.")

    def for_stan(self) -> list[float]:
        return list(astuple(self))


@dataclass(frozen=True)
class HalfT(_PositiveNumbers):
    """The positive half of a Student-t prior, for a standard deviation."""

    df: float
    scale: float

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return self.scale * np.abs(rng.standard_t(self.df, size))

    def log_density(self, values: np.ndarray) -> np.ndarray:
        return -(self.df + 1) / 2 * np.log1p((values / self.scale) ** 2 / self.df)


@dataclass(frozen=True)
class Gamma(_PositiveNumbers):
    """A gamma prior, by its shape and rate."""

    shape: float
    rate: float

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        return rng.gamma(self.shape, 1 / self.rate, size)

    def log_density(self, values: np.ndarray) -> np.ndarray:
        return (self.shape - 1) * np.log(values) - self.rate * values


@dataclass(frozen=True)
class LKJ(_PositiveNumbers):
    """A prior on a correlation matrix: flat at shape 1, and nearer to no correlation above it."""

    shape: float

    def draw(self, rng: np.random.Generator, size: int) -> np.ndarray:
        """A Cholesky factor, from independent partial correlations (Lewandowski, Kurowicka and Joe 2009)."""
        factor = np.eye(size)
        for row in range(1, size):
            shape = self.shape + (size - 2 - np.arange(row)) / 2
            partial = np.append(2 * rng.beta(shape, shape) - 1, 1)
            factor[row, : row + 1] = partial * np.sqrt(np.cumprod(np.append(1, 1 - partial[:-1] ** 2)))
        return factor

    def log_density(self, factor_diagonal: np.ndarray) -> np.ndarray:
        return 2 * (self.shape - 1) * np.log(factor_diagonal)
