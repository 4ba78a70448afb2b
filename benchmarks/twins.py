"""Our models as a practised user would write them in NumPyro, with the same likelihood and priors."""

import jax
import jax.numpy as jnp
import numpyro
from numpyro import distributions as dist
from numpyro import sample


def log_cdf(eta, data):
    return jax.scipy.special.log_ndtr(eta) if data["probit"] else jax.nn.log_sigmoid(eta)


def normal(name, data, *shape):
    return sample(name, dist.Normal(*data[f"{name}_prior"]).expand(shape))


def observe(name, mask, log_probability):
    numpyro.factor(name, jnp.sum(mask * log_probability))


def sides(data):
    n_persons, n_items = data["outcome"].shape
    x = normal("ideal_point", data, n_persons, 1)
    return x, x * normal("discrimination", data, n_items) - normal("difficulty", data, n_items)


def votes(data):
    return (data["outcome"] == data["categories"] - 1) * 1.0 - (data["outcome"] == 0)


def binary(data):
    _, eta = sides(data)
    observe("votes", jnp.abs(votes(data)), log_cdf(votes(data) * eta, data))


TWINS = {"binary": binary}
