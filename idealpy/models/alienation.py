"""The alienation model: people far from the chamber's centre stay away."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.design import Design
from idealpy.models.links import link_estimate, log_cdf
from idealpy.models.nonresponse import NonResponseModel, draw_effects
from idealpy.models.priors import Normal, PositiveNormal
from idealpy.models.rescaling import Rescaling

_FEW_VOTES = 10  # with more, the votes alone settle which side someone is on


@dataclass(frozen=True, kw_only=True)
class Alienation(NonResponseModel):
    """P(votes) = F(intercept + slope * ideal_point - curvature * ideal_point² - absence_propensity).

    The three coefficients are the variable `alienation`. A positive curvature is alienation.
    """

    name = "alienation"
    may_be_positive = ("alienation_intercept", "alienation_curvature")

    def default_priors(self) -> dict[str, Any]:
        return super().default_priors() | {
            f"alienation_{term}": Normal(0, 2) for term in ("intercept", "slope", "curvature")
        }

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        effects: dict[str, tuple[str, ...]] = {"absence_propensity": ("person",), "propensity_sd": ()}
        return super().variables(design) | {"alienation": ("alienation_term",)} | (effects if self.propensity else {})

    def coordinates(self) -> dict[str, list[str]]:
        if self.dims == 1:
            return {"alienation_term": ["intercept", "slope", "curvature"]}
        pairs = zip(*np.triu_indices(self.dims), strict=True)
        slopes = [f"slope {d + 1}" for d in range(self.dims)]
        return {"alienation_term": ["intercept", *slopes, *(f"curvature {d + 1},{e + 1}" for d, e in pairs)]}

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        design.add_vote_table(inputs)
        rough, owner = design.add_sides(inputs, [design.vote_events()]), design.side.row_person
        cast, eligible = (np.bincount(design.row, weights, len(owner)) for weights in (design.voted, None))
        estimate, precision = link_estimate(np.bincount(owner, cast), np.bincount(owner, eligible), self.link)
        typical_row = np.searchsorted(owner, np.arange(design.n_persons)) + np.bincount(owner) // 2
        priors = self._term_priors(design)
        mean, sd = np.array([prior.for_stan() for prior in priors]).T
        # Regress each person's turnout on where they roughly stand.
        terms, noise = self._terms(rough.x[typical_row]), 0.3
        for _ in range(10):
            weight = 1 / (1 / precision + noise**2 * self.propensity)
            covariance = np.linalg.inv(terms.T * weight @ terms + np.diag(sd**-2))
            centre = covariance @ (terms.T @ (weight * estimate) + mean / sd**2)
            variance = 1 / (precision + noise**-2)
            noise = np.sqrt(np.mean((variance * precision * (estimate - terms @ centre)) ** 2 + variance))
        inputs.data |= {
            "times_cast": cast,
            "times_silent": eligible - cast,
            "propensity": int(self.propensity),
            "n_terms": len(priors),
            "alienation_prior_mean": mean,
            "alienation_prior_sd": sd,
            "alienation_positive": [int(isinstance(prior, PositiveNormal)) for prior in priors],
            "alienation_centre": centre,
            "alienation_axes": np.linalg.cholesky(covariance),
            "turnout_estimate": estimate,
            "propensity_precision": precision,
            "typical_row": typical_row + 1,
        }
        inputs.add_raw("alienation", len(priors))
        inputs.add_raw("propensity", design.n_persons * self.propensity)
        inputs.start["propensity_sd"] = np.full(int(self.propensity), noise)

    def cross_modes(self, draws: Draws, design: Design, rng: np.random.Generator) -> Draws:
        """Someone who hardly ever votes may be at either extreme, and a chain stays at the one it finds first.

        A Gibbs step chooses between each such ideal point and its mirror image, which has the same turnout.
        """
        if self.dynamics:
            return draws
        x, alienation, regression = draws["ideal_point"], draws["alienation"], design.side.regression
        across = np.linalg.solve(self._curvature(alienation), alienation[:, 1 : 1 + self.dims, None])[..., 0]
        for person in np.flatnonzero(np.bincount(design.person, design.voted) <= _FEW_VOTES):
            cells = np.flatnonzero(design.voted & (design.person == person))
            item, side = design.item[cells], 2 * design.outcome[cells] - 1
            mean = regression.prior.mean + (
                regression.columns[person] @ draws["coefficient"] if regression.width else 0
            )
            places = np.stack([x[:, person], across - x[:, person]])
            eta = np.matvec(draws["discrimination"][:, item], places) - draws["difficulty"][:, item]
            density = (
                log_cdf(side * eta, self.link).sum(axis=2)
                - (((places - mean) / regression.prior.sd) ** 2).sum(axis=2) / 2
            )
            x[:, person] = np.where(
                (rng.logistic(size=len(x)) < density[1] - density[0])[:, None], places[1], places[0]
            )
        return draws

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        turnout = np.matvec(self._terms(draws["ideal_point"]), draws["alienation"])
        if self.propensity:
            turnout -= draws["absence_propensity"].take(design.side.row_person, 1)
        present, away = (log_cdf(side, self.link)[:, design.row[cells], None] for side in (turnout, -turnout))
        return np.concatenate([self.vote_log_probabilities(draws, design, cells) + present, away], axis=-1)

    def rescale(self, draws: Draws, change: Rescaling, design: Design) -> Draws:
        old, dims = draws["alienation"], self.dims
        (first, second), curvature = np.triu_indices(dims), self._curvature(old)
        intercept = np.matvec(self._terms(change.shift[:, None]), old)
        slope = np.matvec(change.inverse, old[:, 1 : 1 + dims] - 2 * np.matvec(curvature, change.shift))
        curvature = change.inverse @ curvature @ change.inverse.mT
        return super().rescale(draws, change, design) | {
            "alienation": np.hstack([intercept, slope, curvature[:, first, second]])
        }

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        draws = super().draw_prior(design, rng)
        draws["alienation"] = np.array([[prior.draw(rng) for prior in self._term_priors(design)]])
        if self.propensity:
            draws |= draw_effects("absence_propensity", "propensity_sd", design.n_persons, design, rng)
        return draws

    def more_nonresponse(self, draws: Draws, amount: float) -> Draws:
        return draws | {"alienation": draws["alienation"] - amount * np.eye(1, draws["alienation"].shape[1])}

    def _curvature(self, alienation: np.ndarray) -> np.ndarray:
        first, second = np.triu_indices(self.dims)
        matrix = np.zeros((len(alienation), self.dims, self.dims))
        matrix[:, first, second] = matrix[:, second, first] = alienation[:, 1 + self.dims :]
        return matrix

    def _terms(self, x: np.ndarray) -> np.ndarray:
        first, second = np.triu_indices(self.dims)
        products = -np.where(first == second, 1, 2) * x[..., first] * x[..., second]
        return np.concatenate([np.ones_like(x[..., :1]), x, products], axis=-1)

    def _term_priors(self, design: Design) -> list[Normal]:
        intercept, slope, square = (design.priors[f"alienation_{term}"] for term in ("intercept", "slope", "curvature"))
        product = Normal(0, square.sd / np.sqrt(2))  # so that no rotation of the axes is favoured
        pairs = zip(*np.triu_indices(self.dims), strict=True)
        return [intercept, *[slope] * self.dims, *(square if d == e else product for d, e in pairs)]
