"""The indifference model: people sit out the votes on which they hardly prefer either side."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.design import Design
from idealpy.models.links import log_cdf, log_within, quantile
from idealpy.models.nonresponse import AttendanceModel
from idealpy.models.priors import Normal, Uniform
from idealpy.models.propensities import INTERCEPT_PRIOR, draw_effects
from idealpy.models.rescaling import Rescaling
from idealpy.models.rough import Events

_STEPS = 9


@dataclass(frozen=True, kw_only=True)
class Indifference(AttendanceModel):
    """P(yea) = F(eta - tolerance) and P(nay) = F(-eta - tolerance); the rest is non-response.

    With `propensity`, a person may also be away whatever the bill says, and the tolerances are half-normal with an
    estimated `tolerance_sd`, unless `priors` has a `tolerance`.
    """

    name = "indifference"

    @property
    def pools_tolerance(self) -> bool:
        return self.propensity and "tolerance" not in (self.priors or {})

    def default_priors(self) -> dict[str, Any]:
        own = {"tolerance": Uniform(0, 5), "tolerance_sd": Normal(0, 1), "absence_intercept": INTERCEPT_PRIOR}
        return super().default_priors() | own

    def unused_priors(self) -> dict[str, str]:
        own = {} if self.pools_tolerance else {"tolerance_sd": "it needs propensity=True, and no prior for tolerance"}
        return super().unused_priors() | own

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        scalars = ["absence_intercept"] * self.propensity + ["tolerance_sd"] * self.pools_tolerance
        return super().variables(design) | {"tolerance": ("person",)} | dict.fromkeys(scalars, ())

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        rough = design.add_sides(inputs, [design.vote_events()])
        prior, intercept_prior = design.priors["tolerance"], design.priors["absence_intercept"]
        margin = (prior.high - prior.low) / 500
        low, high = prior.low + margin, prior.high - margin
        # Begin by blaming half of the non-response on each cause.
        share = np.mean(~design.voted) / 2
        tolerance = np.full(design.n_persons, np.clip(quantile(0.5 + share, self.link), low, high))
        scoring = self.start_attendance(
            design, rough, tolerance=tolerance, absence_intercept=quantile(share, self.link)
        )
        point, precision = scoring.point, np.ones(1)
        for step in range(_STEPS):
            if self.propensity:
                precision = scoring.improve("absence_intercept", 0, intercept_prior.mean, intercept_prior.sd)
            self.improve_attendance(inputs, scoring)
            tolerance_sd = np.sqrt(np.mean(point["tolerance"] ** 2)) if self.pools_tolerance else 100
            tolerance_precision = scoring.improve("tolerance", design.person, 0, tolerance_sd)
            spread = (tolerance_precision + tolerance_sd**-2) ** -0.5
            # Near its bound, a tolerance's mean lies well above its mode.
            point["tolerance"] = point["tolerance"].clip(np.minimum(low + spread / 2, (low + high) / 2), high)
            if step % 3 == 1:
                rough.refit(self._events(design, point))
                point |= rough.point()
        design.add_rough(inputs, rough)
        self.add_cell_lists(inputs, design, np.flatnonzero(~design.voted))
        inputs.data["cast_item"] = design.item[design.voted] + 1
        inputs.data["intercept_centre"] = point["absence_intercept"].item()
        inputs.data["intercept_spread"] = (precision.item() + intercept_prior.sd**-2) ** -0.5
        inputs.add_raw("intercept", int(self.propensity))
        inputs.data["pools_tolerance"] = int(self.pools_tolerance)
        if self.pools_tolerance:
            inputs.data["tolerance_precision"] = tolerance_precision
            inputs.start["tolerance_in_spreads"] = point["tolerance"][0] / spread
            inputs.start["tolerance_sd"] = np.array([tolerance_sd])
        else:
            inputs.start["bounded_tolerance"] = point["tolerance"][0]
            inputs.bounds["bounded_tolerance"] = low, high

    def _events(self, design: Design, point: Draws) -> Events:
        """The votes, with each non-response as a middle category to the extent that indifference explains it."""
        silent, tolerance = ~design.voted, point["tolerance"][0, design.person]
        weight = np.ones(len(silent))
        if self.propensity:
            away = log_cdf(point["absence_intercept"] + self.away(point, design, silent), self.link)[0]
            weight[silent] = -np.expm1(away - self.log_probabilities(point, design, silent)[0, :, 2])
        above, below = np.flatnonzero(design.outcome > 0), np.flatnonzero(design.outcome != 1)
        cell = np.concatenate([above, below])
        happened = np.arange(len(cell)) < len(above)
        threshold = np.where(happened == silent[cell], -1, 1) * tolerance[cell]
        cells = {"row": design.row[cell], "item": design.item[cell], "weight": weight[cell]}
        return replace(design.vote_events(), happened=happened, threshold=threshold, **cells)

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        eta, tolerance = design.predictor(draws, cells), draws["tolerance"].take(design.person[cells], 1)
        sides = log_cdf(-eta - tolerance, self.link), log_cdf(eta - tolerance, self.link)
        result = np.stack([*sides, log_within(eta, tolerance, self.link)], axis=-1)
        if self.propensity:
            away = draws["absence_intercept"][:, None] + self.away(draws, design, cells)
            result += log_cdf(-away, self.link)[..., None]
            result[..., 2] = np.logaddexp(result[..., 2], log_cdf(away, self.link))
        return result

    def rescale(self, draws: Draws, change: Rescaling, design: Design) -> Draws:
        draws, mean = self.centre_propensities(super().rescale(draws, change, design))
        return draws | {"absence_intercept": draws["absence_intercept"] + mean} if self.propensity else draws

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        draws = super().draw_prior(design, rng)
        if self.pools_tolerance:
            draws |= draw_effects("tolerance", "tolerance_sd", design.n_persons, design, rng)
            draws["tolerance"] = np.abs(draws["tolerance"])
        else:
            draws["tolerance"] = design.priors["tolerance"].draw(rng, (1, design.n_persons))
        if self.propensity:
            draws["absence_intercept"] = design.priors["absence_intercept"].draw(rng, 1)
        return draws

    def more_nonresponse(self, draws: Draws, amount: float) -> Draws:
        draws = draws | {name: draws[name] * np.exp(amount) for name in ("tolerance", "tolerance_sd") if name in draws}
        return draws | {"absence_intercept": draws["absence_intercept"] + amount} if self.propensity else draws
