"""Covariates of ideal points or of discriminations: a regression within the prior."""

import numpy as np
import pandas as pd

from idealpy.errors import ModelError
from idealpy.models.base import Draws, StanInputs
from idealpy.models.formulas import INTERCEPT, Terms
from idealpy.models.priors import Normal


class Regression:
    """values ~ N(prior mean + columns @ coefficients, prior sd). With no formula there are no columns.

    `free_intercept=False` is for ideal points, whose origin is arbitrary.
    """

    def __init__(
        self,
        formula: str | None,
        table: pd.DataFrame,
        prior: Normal,
        coefficient_prior: Normal,
        free_intercept: bool = True,
    ) -> None:
        self.terms = Terms(formula, table, table.index)
        self.prior, self.coefficient_prior, self.names = prior, coefficient_prior, self.terms.names
        if formula is not None and self.names[:1] != [INTERCEPT]:
            raise ModelError(f"The formula {formula!r} must keep its intercept, since the scale has no fixed origin.")
        self.first = 0 if free_intercept else 1
        self.columns = self.terms.standard[:, self.first :]
        self.width = self.columns.shape[1]
        if self.width and len(self.names) >= len(table):
            raise ModelError(
                f"The formula {formula!r} has {len(self.names)} terms for {len(table)} {table.index.name}s, so it "
                "would explain any values at all, and its coefficients cannot be identified."
            )
        self.covariance = np.linalg.inv(
            self.columns.T @ self.columns / prior.sd**2 + np.eye(self.width) / coefficient_prior.sd**2
        )
        self.estimator = self.covariance @ self.columns.T / prior.sd**2

    def expected(self, values: np.ndarray) -> np.ndarray:
        """The prior mean of each value, with the coefficients estimated from the values."""
        return self.prior.mean + self.columns @ (self.estimator @ (values - self.prior.mean))

    def squares(self, values: np.ndarray) -> np.ndarray:
        """The prior's sums of squares and products over the dimensions, with the coefficients summed out."""
        return (values - self.prior.mean).T @ (values - self.expected(values)) / self.prior.sd**2

    def unexplained(self, draws: Draws, name: str, coefficient: str) -> np.ndarray:
        """A variable of Stan's output, less what its covariates explain."""
        return draws[name] - self.columns @ draws[coefficient] if self.width else draws[name]

    def add_inputs(self, inputs: StanInputs, side: str, name: str, dims: int) -> None:
        inputs.data |= {
            f"{side}_estimator": self.estimator,
            f"{side}_coefficient_axes": np.linalg.cholesky(self.covariance),
        }
        inputs.add_raw(name, self.width, dims)

    def on_users_scale(self, coefficient: np.ndarray) -> np.ndarray:
        """From Stan's coefficients (draw, column, dimension) to one for each term, the intercept first."""
        result = self.terms.to_standard[:, self.first :] @ coefficient
        result[:, 0] += self.prior.mean
        return result

    def draw_prior(self, dims: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """One draw of the values, and of Stan's coefficients."""
        coefficient = self.coefficient_prior.draw(rng, (1, self.width, dims))
        return self.prior.draw(rng, (1, len(self.columns), dims)) + self.columns @ coefficient, coefficient
