"""Where the hurdle's absence parameters start, and how the sampler's steps in them are scaled."""

import numpy as np

from idealpy.models import propensities
from idealpy.models.base import StanInputs
from idealpy.models.design import Design
from idealpy.models.links import LOGISTIC_SLOPE
from idealpy.models.rough_absences import AWAY, DIFFICULTY, RoughAbsences

_WIDER = 2.5  # a normal fitted between a wall and a plateau is about this much too narrow


def add_one_way(inputs: StanInputs, design: Design, centre: np.ndarray, axes: np.ndarray) -> None:
    """For the paper's form, whose absences were part of the rough fit."""
    _add_items(inputs, design, centre, axes)
    inputs.data["rough_item_propensity_sd"] = 0
    for _, prefix, size in propensities.effects(design):
        propensities.add_scaling(inputs, prefix, np.zeros(size), np.ones(size), 1, used=False)


def add_two_ways(inputs: StanInputs, design: Design, x: np.ndarray) -> None:
    """For the default form, given rough ideal points."""
    rough = RoughAbsences(design, x)
    covariance = rough.covariance()
    axes = np.linalg.cholesky(covariance[:, :AWAY, :AWAY])
    axes[:, -1, -1] = np.minimum(_WIDER * axes[:, -1, -1], rough.prior_sd[DIFFICULTY])
    _add_items(inputs, design, rough.item[:, :AWAY].copy(), axes.transpose(2, 0, 1))
    if rough.pools_sd:
        _add_pooled_slopes(inputs, rough)
    if rough.pools_mean:
        _add_pooled_mean(inputs, rough)
    if design.party_days.parties:
        _add_party_days(inputs, rough)
    if design.has_spells:
        _add_spells(inputs, rough)
    distance = rough.item[:, AWAY] - rough.prior_mean[:, AWAY]
    for prefix, effect, variance, sd in (
        ("item_propensity", distance, covariance[:, AWAY, AWAY], rough.prior_sd[AWAY]),
        ("propensity", rough.person.value, rough.person.variance(), rough.person.sd),
    ):
        propensities.add_scaling(inputs, prefix, *_as_measured(effect, variance, sd), sd, used=True)
    _add_intercept(inputs, rough)


def _add_items(inputs: StanInputs, design: Design, centre: np.ndarray, axes: np.ndarray) -> None:
    dims = design.model.dims
    inputs.data |= {"absence_centre": centre, "absence_axes": axes}
    inputs.add_raw("absence", design.n_items, dims + 1)
    design.item_regression("absence_").add_inputs(inputs, "absence_item", "absence_item_coefficient", dims)


def _add_intercept(inputs: StanInputs, rough: RoughAbsences) -> None:
    estimate, precision = inputs.data["item_propensity_estimate"], inputs.data["item_propensity_precision"]
    sd, prior_precision = rough.prior_sd[AWAY], rough.design.priors["absence_intercept"].sd ** -2
    # The intercept is the estimates' weighted mean. A larger sd evens out the weights, and it widens each
    # propensity's posterior, which raises the mean hazard unless the estimate falls.
    weight, variance = 1 / (sd**2 + 1 / precision), 1 / (sd**-2 + precision)
    by_weights, by_widening = -2 * sd * weight * estimate, -(variance**2) / sd**3
    on_sd = weight @ (by_weights + by_widening) / (weight.sum() + prior_precision)
    spread = (weight.sum() + prior_precision) ** -0.5
    inputs.data |= {
        "intercept_scaling": [rough.prior_mean[0, AWAY], spread, on_sd],
        "item_propensity_drift": np.zeros_like(weight),  # the intercept's own steps take its place
        "rough_item_propensity_sd": sd,
    }
    inputs.add_raw("intercept", 1)


def _add_pooled_slopes(inputs: StanInputs, rough: RoughAbsences) -> None:
    slopes, sd = slice(DIFFICULTY), rough.prior_sd[0]
    variance = rough.covariance().diagonal(axis1=1, axis2=2)[:, slopes]
    estimate, precision = _as_measured((rough.item - rough.prior_mean)[:, slopes], variance, sd)
    covariance = rough.coefficient_covariance()
    weighted_terms = rough.regression.columns.T * rough.marginal_information()[:, 0, 0]
    inputs.data |= {
        "slope_estimate": rough.prior_mean[:, slopes] + estimate,
        "slope_precision": precision,
        "absence_item_estimator": covariance @ weighted_terms,
        "absence_item_coefficient_axes": np.linalg.cholesky(covariance),
    }
    inputs.start["absence_discrimination_sd"] = np.array([sd])


def _add_party_days(inputs: StanInputs, rough: RoughAbsences) -> None:
    estimate, precision = _as_measured(rough.party.value, rough.party.variance(), rough.party.sd)
    inputs.data |= {"contrast_estimate": estimate, "contrast_precision": precision}
    inputs.add_raw("contrast", *estimate.shape)
    inputs.start["party_propensity_sd"] = np.array([rough.party.sd])


def _add_spells(inputs: StanInputs, rough: RoughAbsences) -> None:
    spell, mean_spread = rough.spell, np.sqrt(rough.spell_mean_variance())
    inputs.data |= {
        "spell_centre": spell.value,
        "spell_spread": np.sqrt(spell.variance()),
        "spell_follows_mean": mean_spread * spell.follows_mean(),
        "spell_mean_scaling": [spell.mean, mean_spread],
    }
    inputs.add_raw("spell", len(spell.value))
    inputs.add_raw("spell_mean", 1)


def _add_pooled_mean(inputs: StanInputs, rough: RoughAbsences) -> None:
    variance = rough.covariance()[:, DIFFICULTY, DIFFICULTY]
    follows = np.minimum(1.3 * variance / rough.prior_sd[DIFFICULTY] ** 2, 1)
    # Steeper slopes make more absences, unless the difficulties rise with them.
    sd = rough.prior_sd[0] * rough.pools_sd
    on_sd = sd * np.mean(rough.x**2) * LOGISTIC_SLOPE[rough.design.model.link] * follows.mean()
    inputs.data["absence_centre"][:, -1] -= follows * on_sd * sd
    mean, spread = rough.prior_mean[0, DIFFICULTY], np.sqrt(rough.means_covariance()[0, 0])
    inputs.data |= {"follows_mean": follows, "mean_scaling": [mean - on_sd * sd, spread, on_sd]}
    inputs.add_raw("mean", 1)


def _as_measured(effect: np.ndarray, variance: np.ndarray, sd: float) -> tuple[np.ndarray, np.ndarray]:
    """Where the data alone put some effects, and how precisely, given their posterior and their prior sd."""
    precision = (1 / variance - sd**-2).clip(0.002 / sd**2)
    return effect * (1 + sd**-2 / precision), precision
