"""The alienation model: people far from the chamber's centre stay away."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from idealpy.models import quadratics
from idealpy.models.alienation_start import RoughTurnout
from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.design import Design
from idealpy.models.links import log_cdf
from idealpy.models.nonresponse import NonResponseModel
from idealpy.models.priors import Normal, PositiveNormal
from idealpy.models.propensities import draw_effects
from idealpy.models.rescaling import Rescaling


@dataclass(frozen=True, kw_only=True)
class Alienation(NonResponseModel):
    """P(votes) = F(intercept + slope * ideal_point - curvature * ideal_point² - absence_propensity).

    The three coefficients are the variable `alienation`. A positive curvature is alienation.
    """

    name = "alienation"
    stan_extras = ("mirror", "mirror_log_odds", "mirror_propensity")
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
        rough, priors = design.add_sides(inputs, [design.vote_events()]), self._term_priors(design)
        cast, eligible = (np.bincount(design.row, weights, design.side.n_rows) for weights in (design.voted, None))
        inputs.data |= {
            "times_cast": cast,
            "times_silent": eligible - cast,
            "propensity": int(self.propensity),
            "n_terms": len(priors),
            "alienation_prior_mean": [prior.mean for prior in priors],
            "alienation_prior_sd": [prior.sd for prior in priors],
            "alienation_positive": [int(isinstance(prior, PositiveNormal)) for prior in priors],
        }
        RoughTurnout(design, rough, priors, self.propensity).add_inputs(inputs)

    def choose_modes(self, draws: Draws, inputs: StanInputs, design: Design, rng: np.random.Generator) -> Draws:
        """Stan sums each two-sided person over their position and its mirror image. Draw one of the two."""
        if "mirror_log_odds" not in draws:
            return draws
        persons = inputs.data["two_sided"] - 1
        across = rng.logistic(size=draws["mirror_log_odds"].shape) < draws["mirror_log_odds"]
        x, owner = draws["ideal_point"], design.side.row_person
        rows = np.flatnonzero(np.isin(owner, persons))
        image = 2 * draws["mirror"][:, None] - x[:, rows]
        x[:, rows] = np.where(across[:, np.searchsorted(persons, owner[rows]), None], image, x[:, rows])
        if self.propensity:
            propensity = draws["absence_propensity"]
            propensity[:, persons] = np.where(across, draws["mirror_propensity"], propensity[:, persons])
        return draws

    def under_priors(self, draws: Draws, design: Design) -> Draws:
        intercept, slope, curvature = np.split(draws["alienation"], [1, 1 + self.dims], axis=1)
        is_square = np.equal(*np.triu_indices(self.dims))
        product_as_square = design.priors["alienation_curvature"].mean + np.sqrt(2) * curvature
        return super().under_priors(draws, design) | {
            "alienation_intercept": intercept,
            "alienation_slope": slope,
            "alienation_curvature": np.where(is_square, curvature, product_as_square),
        }

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        turnout = np.matvec(quadratics.terms(draws["ideal_point"]), draws["alienation"])
        if self.propensity:
            turnout -= draws["absence_propensity"].take(design.side.row_person, 1)
        present, away = (log_cdf(side, self.link)[:, design.row[cells], None] for side in (turnout, -turnout))
        return np.concatenate([self.vote_log_probabilities(draws, design, cells) + present, away], axis=-1)

    def rescale(self, draws: Draws, change: Rescaling, design: Design) -> Draws:
        old, dims = draws["alienation"], self.dims
        first, second = np.triu_indices(dims)
        intercept = np.matvec(quadratics.terms(change.shift[:, None]), old)
        slope = np.matvec(change.inverse, quadratics.slope(old, change.shift))
        curvature = change.inverse @ quadratics.curvature(old, dims) @ change.inverse.mT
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

    def _term_priors(self, design: Design) -> list[Normal]:
        intercept, slope, square = (design.priors[f"alienation_{term}"] for term in ("intercept", "slope", "curvature"))
        product = Normal(0, square.sd / np.sqrt(2))  # so that no rotation of the axes is favoured
        pairs = zip(*np.triu_indices(self.dims), strict=True)
        return [intercept, *[slope] * self.dims, *(square if d == e else product for d, e in pairs)]
