"""The person side, which every vote model shares: a matrix of ideal points, a column for each dimension."""

from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.ids import as_text
from idealpy.data.votes import Votes
from idealpy.errors import ModelError
from idealpy.models.base import Draws, StanInputs
from idealpy.models.covariates import Regression
from idealpy.models.rescaling import Rescaling


class PersonSide:
    """A row for each person. `served` marks the rows that count towards the standard scale and the ranks."""

    periods: pd.Index | None = None

    def __init__(self, votes: Votes, dims: int, priors: dict[str, Any], covariates: str | None) -> None:
        self.dims, self.priors, self.prior = dims, priors, priors["ideal_point"]
        self.regression = Regression(covariates, votes.persons, self.prior, priors["coefficient"], free_intercept=False)
        self.n_persons = self.n_rows = self.n_states = votes.shape[0]
        self.row_person, self.row_period = np.arange(self.n_persons), np.zeros(self.n_persons, dtype=int)
        self.cell_row = votes.cells.person
        self.served = np.ones(self.n_rows, dtype=bool)

    def variables(self) -> dict[str, tuple[str, ...]]:
        return {"ideal_point": ("row", "dimension")} | (
            {"coefficient": ("term", "dimension")} if self.regression.width else {}
        )

    def rows_at(self, period: Any) -> np.ndarray:
        """The rows of those serving in a period; by default, in the last."""
        if self.periods is None:
            if period is not None:
                raise ModelError("period= needs a model with dynamics.")
            return np.flatnonzero(self.served)
        labels = [as_text(label) for label in self.periods]
        if period is not None and as_text(period) not in labels:
            raise ModelError(f"There is no period {period!r}. They run from {labels[0]} to {labels[-1]}.")
        return np.flatnonzero(
            self.served & (self.row_period == labels.index(labels[-1] if period is None else as_text(period)))
        )

    def improve(self, x: np.ndarray, gradient: np.ndarray, curvature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A Newton step for each dimension, given the likelihood's slope and curvature, and the variances."""
        variance = 1 / (curvature + self.prior.sd**-2)
        return variance * (gradient - (x - self.regression.expected(x)) / self.prior.sd**2), variance

    def size(self, x: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, float]:
        """The sum of squares in the prior's exponent, for each dimension, and its number of terms."""
        return self.regression.squares(x).diagonal() + variance.sum(axis=0) / self.prior.sd**2, self.n_rows

    def add_inputs(self, inputs: StanInputs, x: np.ndarray, curvature: np.ndarray) -> None:
        inputs.data |= dict.fromkeys(("moving", "estimates_step", "autoregressive", "stationary"), 0)
        inputs.data |= dict.fromkeys(("n_weights", "n_loadings", "knot_gap"), 0)
        inputs.data |= {
            "n_persons": self.n_persons,
            "n_rows": self.n_rows,
            "n_states": self.n_states,
            "n_dims": self.dims,
            "row_person": self.row_person + 1,
            "state_person": np.arange(self.n_persons) + 1,
            "person_centre": x,
            "person_spread": (curvature + self.prior.sd**-2) ** -0.5,
            "n_person_terms": self.regression.width,
            "person_terms": self.regression.columns,
        }
        inputs.add_raw("person", self.n_states, self.dims)
        self.regression.add_inputs(inputs, "person", "coefficient", self.dims)

    def draw_prior(self, rng: np.random.Generator) -> Draws:
        """One draw, in the form of Stan's output."""
        return dict(zip(("ideal_point", "coefficient"), self.regression.draw_prior(self.dims, rng), strict=True))

    def under_priors(self, named: Draws, draws: Draws) -> Draws:
        """`named` has the variables that share a prior's name. Put right those of this side."""
        return named | {"ideal_point": self.regression.unexplained(draws, "ideal_point", "coefficient")}

    def from_stan(self, draws: Draws) -> Draws:
        return (
            draws | {"coefficient": self.regression.on_users_scale(draws["coefficient"])}
            if self.regression.width
            else draws
        )

    def rescale(self, draws: Draws, change: Rescaling) -> Draws:
        moved = {"ideal_point": change.points(draws["ideal_point"])}
        if "coefficient" in draws:
            intercept, slopes = np.split(draws["coefficient"], [1], axis=1)
            moved["coefficient"] = np.concatenate([change.points(intercept), slopes @ change.matrix], axis=1)
        moved |= {name: change.point_sd(draws[name]) for name in ("step_sd", "ideal_point_sd") if name in draws}
        return draws | moved
