"""Fisher scoring on a model's own probabilities, for starting values that the rough fit cannot give."""

from dataclasses import dataclass

import numpy as np

from idealpy.models.base import Draws
from idealpy.models.design import Design

_NUDGE = 1e-5


@dataclass
class Scoring:
    """One draw, improved a variable at a time."""

    design: Design
    point: Draws

    def improve(
        self, name: str, owner: np.ndarray | int, mean: float, sd: float, only: np.ndarray | float = 1.0
    ) -> np.ndarray:
        """Take a step under a normal prior, and return the data's precision for each element.

        `owner` is the element on which each cell depends. `only` masks the elements to move.
        """
        design, values = self.design, self.point[name]
        here = design.model.log_probabilities(self.point, design, slice(None))[0]
        nudged = design.model.log_probabilities(self.point | {name: values + _NUDGE * only}, design, slice(None))[0]
        slope = (nudged - here) / _NUDGE
        owner = np.broadcast_to(owner, len(slope))
        score = np.bincount(owner, slope[np.arange(len(slope)), design.outcome], values.size)
        precision = np.bincount(owner, np.einsum("nk,nk->n", np.exp(here), slope**2), values.size)
        step = (score - (values.ravel() - mean) / sd**2) / (precision + sd**-2)
        self.point[name] = values + (step.clip(-0.7, 0.7) * only).reshape(values.shape)
        return precision + 1e-9
