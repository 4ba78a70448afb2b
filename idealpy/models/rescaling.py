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

    def point_sd(self, sd: np.ndarray) -> np.ndarray:
        """The sds (draw, dimension) of something that is measured like an ideal point."""
        return np.sqrt(np.vecmat(sd**2, self.matrix**2))

    def slope_sd(self, sd: np.ndarray) -> np.ndarray:
        """The sds (draw, dimension) of something that is measured like a discrimination."""
        return np.sqrt(np.matvec(self.inverse**2, sd**2))

    def items(self, draws: dict[str, np.ndarray], prefix: str) -> dict[str, np.ndarray]:
        """The parameters of a set of items that keep discrimination'x - difficulty as it was."""
        slope, intercept, coefficient = (prefix + name for name in ("discrimination", "difficulty", "item_coefficient"))
        moved = {name: draws[name] @ self.inverse.mT for name in (slope, coefficient) if name in draws}
        return moved | {intercept: draws[intercept] - np.matvec(draws[slope], self.shift)}
