"""A rough fit of turnout on ideal points, which starts the chains and says whose side is in doubt."""

import numpy as np

from idealpy.models import quadratics
from idealpy.models.base import StanInputs
from idealpy.models.design import Design
from idealpy.models.links import density_at, link_estimate, log_cdf
from idealpy.models.priors import Normal
from idealpy.models.rough import RoughFit

_STEPS = 40
_SEARCHES = 6  # the first steps, which look for each person's place anywhere
_PLACES = 100
_FEW_VOTES = 10
_BARRIER = 6.0  # squared standard errors between someone's turnout and the peak's, past which no chain crosses it
_DECISIVE = 25.0  # the log odds at which someone's votes settle their side


class RoughTurnout:
    """Each person's turnout on the link's scale, as a noisy quadratic in an ideal point that votes place roughly."""

    def __init__(self, design: Design, rough: RoughFit, priors: list[Normal], propensity: bool) -> None:
        self.design, self.rough, self.propensity = design, rough, propensity
        owner = design.side.row_person
        self.cast, self.eligible = (np.bincount(design.person, weights) for weights in (design.voted, None))
        self.observed = link_estimate(self.cast, self.eligible, design.model.link)
        self.estimate, self.precision = self.observed
        self.typical_row = np.searchsorted(owner, np.arange(design.n_persons)) + np.bincount(owner) // 2
        self.prior_mean, self.prior_sd = np.array([prior.for_stan() for prior in priors]).T
        self.by_votes = self.x = rough.x[self.typical_row]
        self.variance = rough.x_variance[self.typical_row]
        self.coefficient, self.noise = np.zeros(len(priors)), 0.3
        places = np.random.default_rng(0).uniform(-3, 3, (_PLACES, design.model.dims))
        # At first, those whom the votes hardly place sit in the middle, and would flatten the curve.
        self._improve(doubt=10 * self.variance.sum(axis=1) ** 2)
        for step in range(_STEPS):
            if step < _SEARCHES:
                self._search(rough.x.mean(axis=0) + rough.x.std(axis=0) * places)
            elif not propensity:
                self._reweigh()
            self._improve()

    def _turnout_variance(self) -> np.ndarray:
        return 1 / self.precision + self.noise**2 * self.propensity

    def _search(self, places: np.ndarray) -> None:
        """Move those whom the votes hardly place to where their turnout fits best."""
        vague = np.flatnonzero(self.variance.max(axis=1) > 0.1 * self.by_votes.var())
        missed = self.estimate[vague, None] - quadratics.terms(places) @ self.coefficient
        cost = missed**2 / (self._turnout_variance()[vague, None] + 0.1)
        cost += ((places - self.by_votes[vague, None]) ** 2 / self.variance[vague, None]).sum(axis=2)
        self.x = self.x.copy()
        self.x[vague] = places[cost.argmin(axis=1)]

    def _reweigh(self) -> None:
        """Fisher scoring. Someone who always votes, or never, only bounds the curve, and must not hold it in place."""
        link = self.design.model.link
        fitted = (quadratics.terms(self.x) @ self.coefficient).clip(-6, 6)
        chance, density = np.exp(log_cdf(fitted, link)), density_at(fitted, link)
        sensitivity = density / (chance * (1 - chance))
        score = sensitivity * (self.cast - self.eligible * chance)
        self.precision = (self.precision + self.eligible * density * sensitivity) / 2
        self.estimate = fitted + (score / self.precision).clip(-1, 1)

    def _improve(self, doubt: np.ndarray | float = 0.0) -> None:
        """A Gauss-Newton step in the curve, with the ideal points summed out; and half of one in those."""
        terms = quadratics.terms(self.x)
        self.slope = quadratics.slope(self.coefficient, self.x)
        self.lever = self.variance * self.slope
        self.weight = 1 / (self._turnout_variance() + np.vecdot(self.lever, self.slope) + doubt)
        target = self.estimate - np.vecdot(self.slope, self.by_votes - self.x)
        self.covariance = np.linalg.inv(terms.T * self.weight @ terms + np.diag(self.prior_sd**-2))
        self.coefficient = self.covariance @ (terms.T @ (self.weight * target) + self.prior_mean / self.prior_sd**2)
        pull = self.weight * (target - terms @ self.coefficient)
        self.x = (self.x + self.by_votes + self.lever * pull[:, None]) / 2
        if self.propensity:
            self.noise = float(np.clip(self.noise * np.sqrt(np.sum(pull**2) / self.weight.sum()), 0.05, 3))

    def add_inputs(self, inputs: StanInputs) -> None:
        side, axes = self.design.side, np.linalg.cholesky(self.covariance)
        inputs.data |= {
            "alienation_centre": self.coefficient,
            "alienation_axes": axes,
            "turnout_estimate": self.estimate,
            "propensity_precision": self.precision,
            "typical_row": self.typical_row + 1,
        }
        inputs.add_raw("alienation", len(self.coefficient))
        inputs.add_raw("propensity", side.n_persons * self.propensity)
        inputs.start["propensity_sd"] = np.full(int(self.propensity), self.noise)
        self._add_mirror(inputs)

        of_turnout = self.slope**2 / (self._turnout_variance() * np.bincount(side.row_person))[:, None]
        curvature = self.rough.x_curvature + of_turnout[side.row_person]
        side.add_inputs(inputs, self._rows(), curvature)
        if side.periods is None:
            # Turnout can place someone far more sharply than their votes, and they must then move with the curve.
            weighted_terms = self.weight[:, None] * quadratics.terms(self.x)
            inputs.data["person_reaction"] = -self.lever.T[..., None] * (weighted_terms @ axes)
            inputs.data["shift_weights"] = self._shift_weights(curvature[:, 0]) * (inputs.data["n_two_sided"] > 0)

    def _rows(self) -> np.ndarray:
        """The rough ideal points, with each person's whole path moved as their turnout asks."""
        return self.rough.x + (self.x - self.by_votes)[self.design.side.row_person]

    def _shift_weights(self, curvature: np.ndarray) -> np.ndarray:
        """From the persons' raw values to a common shift, half as wide as the priors allow."""
        design, slopes = self.design, self.rough.point()["discrimination"][..., 0]
        resistance = design.n_persons / design.side.prior.sd**2
        resistance += np.sum(slopes**2) / design.priors["difficulty"].sd ** 2
        return np.sqrt(curvature / curvature.sum() / resistance) / 2

    def _add_mirror(self, inputs: StanInputs) -> None:
        """A point near the peak of turnout, and the persons who might be on either side of it."""
        dims, size = self.design.model.dims, len(self.coefficient)
        peak, weights, two_sided = np.zeros(dims), np.zeros((dims, size)), np.zeros(self.design.n_persons, dtype=bool)
        if self._is_curved():
            inverse = np.linalg.inv(quadratics.curvature(self.coefficient, dims))
            peak = inverse @ self.coefficient[1 : 1 + dims] / 2
            # One Newton step from the rough peak. The exact one would fly off as the curvature nears zero.
            weights = inverse @ np.array([quadratics.slope(unit, peak) for unit in np.eye(size)]).T / 2
            two_sided = self._is_barred_from(peak) & self._votes_allow_image(peak)
        inputs.data |= {"mirror_offset": peak, "mirror_weights": weights} | _records(self.design, two_sided)

    def _is_curved(self) -> bool:
        """Whether turnout clearly bends, so that two places far apart can have the same; and has a peak to find."""
        dims = self.design.model.dims
        bends, directions = np.linalg.eigh(quadratics.curvature(self.coefficient, dims))
        along = quadratics.terms(directions.T)[:, 1 + dims :]
        clarity = np.abs(bends) / np.sqrt(np.vecdot(along @ self.covariance[1 + dims :, 1 + dims :], along))
        return bool(clarity.max() > 2 and clarity.min() > 0.2)

    def _is_barred_from(self, peak: np.ndarray) -> np.ndarray:
        estimate, precision = self.observed
        at_peak = np.clip(quadratics.terms(peak) @ self.coefficient, estimate.min(), estimate.max())
        return (at_peak - estimate) ** 2 / (1 / precision + self.noise**2 * self.propensity) > _BARRIER

    def _votes_allow_image(self, peak: np.ndarray) -> np.ndarray:
        design, cast = self.design, np.flatnonzero(self.design.voted)
        side = 2 * design.outcome[cast] - 1

        def log_likelihood(x: np.ndarray) -> np.ndarray:
            eta = design.predictor(self.rough.point() | {"ideal_point": x[None]}, cast)[0]
            return np.bincount(design.person[cast], log_cdf(side * eta, design.model.link), design.n_persons)

        log_odds = log_likelihood(self._rows()) - log_likelihood(2 * peak - self._rows())
        return (self.cast <= _FEW_VOTES) | (log_odds < _DECISIVE)


def _records(design: Design, two_sided: np.ndarray) -> dict[str, np.ndarray | int]:
    """The rows and the votes of the two-sided persons, in runs."""
    persons, rows = np.flatnonzero(two_sided), np.flatnonzero(two_sided[design.side.row_person])
    votes = np.flatnonzero(design.voted & two_sided[design.person])
    votes = votes[np.argsort(design.person[votes], kind="stable")]
    bounds = np.append(persons, design.n_persons)
    return {
        "n_two_sided": len(persons),
        "two_sided": persons + 1,
        "n_their_rows": len(rows),
        "their_row": rows + 1,
        "their_first_row": np.searchsorted(design.side.row_person[rows], bounds) + 1,
        "n_their_votes": len(votes),
        "their_vote_row": design.row[votes] + 1,
        "their_vote_item": design.item[votes] + 1,
        "their_vote": 2 * design.outcome[votes] - 1,
        "their_first_vote": np.searchsorted(design.person[votes], bounds) + 1,
    }
