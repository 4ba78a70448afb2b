"""Our models as a practised user would write them in NumPyro, with the same likelihood and priors.

`outcome` is a matrix of persons by items: the category of each vote, one more for a non-response, and -1 to ignore.
"""

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
from numpyro import distributions as dist
from numpyro import sample


def log_cdf(eta, data):
    return jax.scipy.special.log_ndtr(eta) if data["probit"] else jax.nn.log_sigmoid(eta)


def cdf(eta, data):
    return jax.scipy.special.ndtr(eta) if data["probit"] else jax.nn.sigmoid(eta)


def normal(name, data, *shape):
    return sample(name, dist.Normal(*data[f"{name}_prior"]).expand(shape))


def effects(name, data, *shape):
    sd = sample(f"{name}_sd", dist.HalfNormal(data[f"{name}_sd_prior"][1]))
    return sd * sample(name, dist.Normal().expand(shape))


def observe(name, log_probability, mask=1.0):
    numpyro.factor(name, jnp.sum(mask * log_probability))


def sides(data):
    n_persons, n_items = data["outcome"].shape
    x = normal("ideal_point", data, n_persons, 1)
    return x, x * normal("discrimination", data, n_items) - normal("difficulty", data, n_items)


def signs(data):
    return (data["outcome"] == data["categories"] - 1) * 1.0 - (data["outcome"] == 0)


def cast_and_silent(data):
    outcome = data["outcome"]
    return np.nonzero((outcome >= 0) & (outcome < data["categories"])), np.nonzero(outcome == data["categories"])


def yeas_and_nays(eta, data):
    observe("votes", log_cdf(signs(data) * eta, data), np.abs(signs(data)))


def within(eta, half, data):
    return cdf(half - jnp.abs(eta), data) - cdf(-half - jnp.abs(eta), data)


def binary(data):
    yeas_and_nays(sides(data)[1], data)


def three_levels(eta, data):
    log_gap = normal("log_gap_mean", data) + effects("log_gap", data, eta.shape[1])
    half, middle = jnp.exp(log_gap) / 2, np.nonzero(data["outcome"] == 1)
    yeas_and_nays(eta - signs(data) * half, data)
    observe("abstentions", jnp.log(within(eta[middle], half[middle[1]], data)))


def ordinal(data):
    three_levels(sides(data)[1], data)


def ratings(data):
    """The ordinal model for any number of levels, on a list of the cells that are filled."""
    (n_persons, n_items), (person, item) = data["outcome"].shape, np.nonzero(data["outcome"] >= 0)
    x, level, gaps = normal("ideal_point", data, n_persons, 1), data["outcome"][person, item], data["categories"] - 2
    eta = x[person, 0] * normal("discrimination", data, n_items)[item] - normal("difficulty", data, n_items)[item]
    gap = jnp.exp(normal("log_gap_mean", data) + effects("log_gap", data, n_items, gaps))
    cut = jnp.pad(gap.cumsum(axis=1), ((0, 0), (1, 0)))
    cut = jnp.pad(cut - cut.mean(axis=1, keepdims=True), ((0, 0), (1, 1)), constant_values=(-99, 99))
    low, high = cut[item, level], cut[item, level + 1]
    observe("ratings", jnp.log(within(eta - (low + high) / 2, (high - low) / 2, data)))


def hurdle(data):
    x, eta = sides(data)
    (yeas_and_nays if data["categories"] == 2 else three_levels)(eta, data)
    slope = effects("absence_discrimination", data, eta.shape[1])
    difficulty = sample(
        "absence_difficulty", dist.Normal(normal("absence_difficulty_mean", data), 1).expand(slope.shape)
    )
    log_hazard = normal("absence_intercept", data) + habits(data, eta.shape)
    if n_contrasts := data["contrasts"].shape[1]:
        log_hazard += (data["contrasts"] @ effects("party_propensity", data, n_contrasts, eta.shape[1]))[data["party"]]
    spell = sample("spell_propensity", dist.Normal(normal("spell_propensity_mean", data), 1.5).expand(slope.shape))
    hazard = jnp.exp(log_hazard) + jnp.exp(spell) * data["follows_absence"]
    present, (_, silent) = log_cdf(difficulty - x * slope, data) - hazard, cast_and_silent(data)
    observe("present", present, (data["outcome"] >= 0) & (data["outcome"] < data["categories"]))
    observe("absent", jnp.log(-jnp.expm1(present[silent])))


def alienation(data):
    x, eta = sides(data)
    yeas_and_nays(eta, data)
    intercept, slope, curvature = (normal(f"alienation_{term}", data) for term in ("intercept", "slope", "curvature"))
    turnout = intercept + slope * x - curvature * x**2 - effects("propensity", data, *x.shape)
    observe("cast", log_cdf(turnout, data), np.abs(signs(data)).sum(axis=1, keepdims=True))
    observe("silent", log_cdf(-turnout, data), (data["outcome"] == 2).sum(axis=1, keepdims=True))


def habits(data, shape):
    return effects("propensity", data, shape[0], 1) + effects("item_propensity", data, shape[1])


def indifference(data):
    x, eta = sides(data)
    tolerance = sample("tolerance", dist.HalfNormal().expand(x.shape))
    tolerance *= sample("tolerance_sd", dist.HalfNormal(data["tolerance_sd_prior"][1]))
    away = normal("absence_intercept", data) + habits(data, eta.shape)
    _, silent = cast_and_silent(data)
    observe("votes", log_cdf(signs(data) * eta - tolerance, data) + log_cdf(-away, data), np.abs(signs(data)))
    chance = cdf(away[silent], data)
    observe("silent", jnp.log(chance + (1 - chance) * within(eta[silent], tolerance[silent[0], 0], data)))


def competing_principals(data):
    """`situation` has a matrix for a choice of nay and one for yea, each holding a position in `turnout`."""
    _, eta = sides(data)
    if data["pulled"]:
        eta += normal("line_pull", data) * ((data["situation"][1] == 1) * 1.0 - (data["situation"][0] == 1))
    against, free, withhold = normal("turnout", data, 3)
    turnout = jnp.array([against, against + normal("agreement", data), free, withhold])
    away, (if_nay, if_yea) = habits(data, eta.shape), data["situation"]
    _, silent = cast_and_silent(data)
    chosen = np.where(signs(data) > 0, if_yea, if_nay)
    observe("votes", log_cdf(signs(data) * eta, data) + log_cdf(turnout[chosen] - away, data), np.abs(signs(data)))
    yea = cdf(eta[silent], data)
    hidden_nay, hidden_yea = (cdf(away[silent] - turnout[kind[silent]], data) for kind in (if_nay, if_yea))
    observe("silent", jnp.log(yea * hidden_yea + (1 - yea) * hidden_nay))


def compositional(data):
    ratios = data["n_ratios"]

    def factor(name, size):
        df, scale = data[f"{name}_sd_prior"]
        sd = sample(f"{name}_sd", dist.FoldedDistribution(dist.StudentT(df, 0, scale)).expand([size]))
        return sd[:, None] * sample(f"{name}_factor", dist.LKJCholesky(size, *data["correlation_prior"]))

    coefficient = sample("coefficient", dist.Normal(data["coefficient_prior_mean"], data["coefficient_prior_sd"]))
    mean = data["x"] @ coefficient.reshape(ratios, -1).T
    for level in ("election", "district"):
        terms, size = data[f"{level}_terms"], data[f"n_{level}_terms"] * ratios
        effect = sample(level, dist.Normal().expand([data[f"n_{level}s"], size])) @ factor(level, size).T
        mean += (effect[data[level] - 1].reshape(len(terms), ratios, -1) * terms[:, None]).sum(axis=2)
    nu = sample("nu", dist.Gamma(*data["nu_prior"]))
    sample("y", dist.MultivariateStudentT(nu, mean, factor("error", ratios)), obs=data["y"])
