"""The person side, which every vote model shares: a matrix of ideal points, a column a dimension."""

import numpy as np

from idealpy.data.votes import Votes
from idealpy.models.base import Draws, StanInputs
from idealpy.models.priors import Normal


class PersonSide:
    """A row for each person."""

    def __init__(self, votes: Votes, dims: int, prior: Normal) -> None:
        self.dims = dims
        self.prior = prior
        self.n_persons = self.n_rows = votes.shape[0]
        self.row_person = np.arange(self.n_persons)
        self.cell_row = votes.cells.person

    def improve(self, x: np.ndarray, gradient: np.ndarray, curvature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A Newton step for each dimension, given the likelihood's slope and curvature, and the variances."""
        variance = 1 / (curvature + self.prior.sd**-2)
        return variance * (gradient - (x - self.prior.mean) / self.prior.sd**2), variance

    def size(self, x: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, int]:
        """The sum of squares in the prior's exponent, for each dimension, and its number of terms."""
        return ((x - self.prior.mean) ** 2 + variance).sum(axis=0) / self.prior.sd**2, self.n_rows

    def draw_prior(self, rng: np.random.Generator) -> Draws:
        return {"ideal_point": self.prior.draw(rng, (1, self.n_rows, self.dims))}

    def add_inputs(self, inputs: StanInputs, x: np.ndarray, curvature: np.ndarray) -> None:
        inputs.data |= {
            "n_persons": self.n_persons,
            "n_rows": self.n_rows,
            "n_dims": self.dims,
            "row_person": self.row_person + 1,
            "person_centre": x,
            "person_spread": (curvature + self.prior.sd**-2) ** -0.5,
        }
        inputs.add_raw("person", self.n_rows, self.dims)
