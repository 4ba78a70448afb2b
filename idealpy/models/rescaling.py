"""Changes of scale that leave every predicted probability as it is."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True)
class Rescaling:
    """In each draw, x becomes (x - shift) @ matrix."""

    shift: np.ndarray  # (draw, dimension)
    matrix: np.ndarray  # (draw, dimension, dimension)

    @cached_property
    def inverse(self) -> np.ndarray:
        return np.linalg.inv(self.matrix)

    def points(self, x: np.ndarray) -> np.ndarray:
        return (x - self.shift[:, None]) @ self.matrix

    def slopes(self, slope: np.ndarray) -> np.ndarray:
        return slope @ self.inverse.mT

    def intercepts(self, slope: np.ndarray, intercept: np.ndarray) -> np.ndarray:
        """The intercepts that keep slope'x - intercept, given the slopes before the change."""
        return intercept - np.matvec(slope, self.shift)

    def then(self, other: "Rescaling") -> "Rescaling":
        return Rescaling(self.shift + np.vecmat(other.shift, self.inverse), self.matrix @ other.matrix)
