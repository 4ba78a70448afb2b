"""A rough posterior of the hurdle's two ways to miss a vote, given rough ideal points."""

from dataclasses import dataclass

import numpy as np

from idealpy.models import spells
from idealpy.models.design import Design
from idealpy.models.links import LOGISTIC_SLOPE, log_cdf

DIFFICULTY, AWAY = -2, -1  # places in an item's vector, after its discriminations
_RATES = np.concatenate([np.full(30, 0.4), 1 / np.arange(3, 23)])  # of learning: first to travel, then to average
_SETTLING = 8  # steps before the effects say anything of their means and sds
_FIRST_SD, _FIRST_PARTY_SD = 0.7, 0.4


@dataclass
class Effects:
    """Independent normal posteriors of effects whose prior is N(`mean`, `sd`)."""

    value: np.ndarray
    information: np.ndarray
    sd: float
    mean: float = 0.0

    def variance(self) -> np.ndarray:
        return 1 / (self.information + self.sd**-2)

    def follows_mean(self) -> np.ndarray:
        """How far each effect moves with the prior's mean."""
        return self.variance() / self.sd**2

    def mean_information(self) -> float:
        return np.sum(1 - self.follows_mean()) / self.sd**2

    def draw(self, rng: np.random.Generator) -> np.ndarray:
        return rng.normal(self.value, np.sqrt(self.variance()))

    def improve(self, rate: float, point: np.ndarray, score: np.ndarray, information: np.ndarray) -> None:
        """A step, given the likelihood's score and information at a random point."""
        gradient = score + self.information * (point - self.value) - (self.value - self.mean) / self.sd**2
        self.information += rate * (information - self.information)
        self.value += (rate * self.variance() * gradient).clip(-0.5, 0.5)

    def set_sd(self, sd: float) -> None:
        before, self.sd = self.variance(), sd
        self.value *= self.variance() / before


class RoughAbsences:
    """A normal approximation for each item and person, by natural-gradient steps taken at random points.

    An item's vector is its absence discriminations, its absence difficulty, and the intercept plus its propensity.
    Its posterior is often flat up to a wall, which the curvature at one point would miss.
    """

    def __init__(self, design: Design, x: np.ndarray) -> None:
        self.design, self.dims, self.priors = design, design.model.dims, design.priors
        self.x = x[design.row].T
        self.regression = design.item_regression("absence_")
        self.pools_sd = "absence_discrimination_sd" in design.variables
        self.pools_mean = "absence_difficulty_mean" in design.variables
        slope, difficulty = self.priors["absence_discrimination"], self.priors["absence_difficulty"]
        self.follows = design.spells.follows_absence if design.has_spells else np.zeros(len(design.item), dtype=bool)
        fresh_share = np.mean(~design.voted[~self.follows])
        self.spell = self._first_spells(fresh_share)
        # Begin by blaming half of the absences on each way.
        log_share = np.log(fresh_share / 2)
        mean_difficulty = (1 - log_share) / LOGISTIC_SLOPE[design.model.link] if self.pools_mean else difficulty.mean
        self.prior_mean = np.tile([slope.mean] * self.dims + [mean_difficulty, log_share], (design.n_items, 1))
        self.least_slope_sd = _FIRST_SD / np.sqrt(np.mean(x**2))  # normal approximations put this sd too low
        slope_sd = self.least_slope_sd if self.pools_sd else slope.sd
        self.prior_sd = np.array([slope_sd] * self.dims + [difficulty.sd, _FIRST_SD])
        self.item = self.prior_mean.copy()
        self.item[:, DIFFICULTY] = max(mean_difficulty, -log_share / LOGISTIC_SLOPE[design.model.link])
        self.item_information = np.tile(np.eye(self.dims + 2), (design.n_items, 1, 1))
        self.person = Effects(np.zeros(design.n_persons), np.full(design.n_persons, 9.0), _FIRST_SD)
        self.contrasts = design.party_days.contrasts
        self.group = design.item.astype(np.int64) * len(self.contrasts) + design.party_days.of_person[design.person]
        shape = design.n_items, self.contrasts.shape[1]
        self.party = Effects(np.zeros(shape), np.ones(shape), _FIRST_PARTY_SD)
        rng = np.random.default_rng(0)
        for step, rate in enumerate(_RATES):
            self._improve_effects(rate, rng)
            if step >= _SETTLING:
                self._improve_means(rate)
                self._improve_spell_mean(rate)
                self._improve_sds(rate)

    def covariance(self) -> np.ndarray:
        """Of each item's vector."""
        return np.linalg.inv(self.item_information + np.diag(self.prior_sd**-2))

    def spell_mean_variance(self) -> float:
        return 1 / (self.spell.mean_information() + self.priors["spell_propensity_mean"].sd ** -2)

    def marginal_information(self) -> np.ndarray:
        """What each item says of its prior mean."""
        precision = np.diag(self.prior_sd**-2)
        return precision - precision @ self.covariance() @ precision

    def means_covariance(self) -> np.ndarray:
        """Of the mean difficulty and the intercept, with the items summed out."""
        mean_sd = self.priors["absence_difficulty_mean"].sd if self.pools_mean else 1e-6
        prior_precision = np.diag([mean_sd**-2, self.priors["absence_intercept"].sd ** -2])
        return np.linalg.inv(self.marginal_information()[:, DIFFICULTY:, DIFFICULTY:].sum(axis=0) + prior_precision)

    def coefficient_covariance(self) -> np.ndarray:
        """Of the item covariates' coefficients, with the items summed out."""
        columns, weight = self.regression.columns, self.marginal_information()[:, 0, 0]
        prior_precision = np.eye(self.regression.width) / self.priors["coefficient"].sd ** 2
        return np.linalg.inv(columns.T * weight @ columns + prior_precision)

    def _first_spells(self, fresh_share: float) -> Effects:
        design = self.design
        lasting = (np.sum(self.follows & ~design.voted) + fresh_share) / (np.sum(self.follows) + 1)
        mean = np.log(max(np.log((1 - fresh_share) / (1 - lasting)), 0.02))
        information = np.bincount(design.item, self.follows) * min(np.exp(mean), 0.5)
        return Effects(np.full(design.n_items, mean), information, spells.PROPENSITY_SD, mean)

    def _improve_effects(self, rate: float, rng: np.random.Generator) -> None:
        design = self.design
        item = self.item + np.matvec(np.linalg.cholesky(self.covariance()), rng.normal(size=self.item.shape))
        person, party, spell = (effects.draw(rng) for effects in (self.person, self.party, self.spell))
        habit = person[design.person] + (party @ self.contrasts.T).take(self.group)
        spell_hazard = np.exp(np.minimum(spell, 3))[design.item] * self.follows
        slopes, score, weight = self._derivatives(item, habit, spell_hazard)
        self._improve_items(rate, item, slopes, score, weight)

        def sums(owner: np.ndarray, slope: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
            return np.bincount(owner, score * slope, count), np.bincount(owner, weight * slope**2, count)

        self.person.improve(rate, person, *sums(design.person, slopes[AWAY], design.n_persons))
        self.spell.improve(rate, spell, *sums(design.item, spell_hazard, design.n_items))
        by_group = sums(self.group, slopes[AWAY], design.n_items * len(self.contrasts))
        group_score, group_information = (values.reshape(design.n_items, -1) for values in by_group)
        self.party.improve(rate, party, group_score @ self.contrasts, group_information @ self.contrasts**2)
        # What all persons share belongs to the intercept.
        level = self.person.value.mean()
        self.person.value -= level
        self.item[:, AWAY] += level
        self.prior_mean[:, AWAY] += level

    def _derivatives(
        self, item: np.ndarray, habit: np.ndarray, spell_hazard: np.ndarray
    ) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
        """For z = -log P(present) in each cell: its slopes in the item's vector, its score and its information."""
        design, steepness = self.design, LOGISTIC_SLOPE[self.design.model.link]
        *slope, difficulty, away = item.T.take(design.item, 1)
        hazard = np.exp(np.minimum(away + habit, 3))
        log_not_avoiding = log_cdf(steepness * (difficulty - np.einsum("dn,dn->n", slope, self.x)), "logit")
        avoiding = -steepness * np.expm1(log_not_avoiding)
        odds_of_presence = 1 / np.expm1((hazard + spell_hazard - log_not_avoiding).clip(1e-12, 50))
        score = np.where(design.voted, -1, odds_of_presence)
        return [*(avoiding * self.x), -avoiding, hazard], score, odds_of_presence

    def _improve_items(
        self, rate: float, point: np.ndarray, slopes: list[np.ndarray], score: np.ndarray, weight: np.ndarray
    ) -> None:
        owner, information = self.design.item, np.empty_like(self.item_information)
        for a, b in zip(*np.triu_indices(len(slopes)), strict=True):
            information[:, a, b] = information[:, b, a] = np.bincount(owner, weight * slopes[a] * slopes[b])
        gradient = np.column_stack([np.bincount(owner, score * slope) for slope in slopes])
        gradient += np.matvec(self.item_information, point - self.item)  # takes out most of the point's own noise
        gradient -= (self.item - self.prior_mean) / self.prior_sd**2
        self.item_information += rate * (information - self.item_information)
        self.item += (rate * np.matvec(self.covariance(), gradient)).clip(-0.5, 0.5)

    def _improve_spell_mean(self, rate: float) -> None:
        spell, prior = self.spell, self.priors["spell_propensity_mean"]
        gradient = np.sum(spell.value - spell.mean) / spell.sd**2 - (spell.mean - prior.mean) / prior.sd**2
        step = np.clip(rate * self.spell_mean_variance() * gradient, -0.2, 0.2)
        spell.mean += step
        spell.value += step * spell.follows_mean()

    def _improve_means(self, rate: float) -> None:
        pull = (self.item - self.prior_mean) / self.prior_sd**2
        mean, sd = np.array(
            [self.priors[name].for_stan() for name in ("absence_difficulty_mean", "absence_intercept")]
        ).T
        gradient = pull[:, DIFFICULTY:].sum(axis=0) - (self.prior_mean[0, DIFFICULTY:] - mean) / sd**2
        columns, step = self.regression.columns, np.empty_like(self.prior_mean)
        step[:, DIFFICULTY:] = self.means_covariance() @ gradient
        step[:, :DIFFICULTY] = columns @ (self.coefficient_covariance() @ (columns.T @ pull[:, :DIFFICULTY]))
        step = (rate * step).clip(-0.2, 0.2)
        self.prior_mean += step
        self.item += np.matvec(self.covariance(), step / self.prior_sd**2)

    def _improve_sds(self, rate: float) -> None:
        distance, variance = self.item - self.prior_mean, self.covariance().diagonal(axis1=1, axis2=2)
        sd, slopes = self.prior_sd.copy(), slice(DIFFICULTY)
        if self.pools_sd:
            found = self._better_sd("absence_discrimination_sd", sd[0], distance[:, slopes], variance[:, slopes], rate)
            sd[slopes] = max(found, self.least_slope_sd)
        sd[AWAY] = self._better_sd("item_propensity_sd", sd[AWAY], distance[:, AWAY], variance[:, AWAY], rate)
        loosening = self.prior_sd**-2 - sd**-2
        self.prior_sd = sd
        self.item += np.matvec(self.covariance(), loosening * distance)
        for name, effects in (("propensity_sd", self.person), ("party_propensity_sd", self.party)):
            effects.set_sd(self._better_sd(name, effects.sd, effects.value, effects.variance(), rate))

    def _better_sd(self, name: str, sd: float, effects: np.ndarray, variance: np.ndarray, rate: float) -> float:
        """A step of MacKay's update, towards the mode of the log sd."""
        prior = self.priors[name]
        upward = np.sum(effects**2) / sd**2 + 1 + max(prior.mean, 0) * sd / prior.sd**2
        downward = np.sum(1 - variance / sd**2) + (sd / prior.sd) ** 2
        return max(sd * np.clip(upward / downward, 0.5, 2) ** (rate / 2), 0.05)
