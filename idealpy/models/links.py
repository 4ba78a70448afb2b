"""The link F, logistic or normal, in forms that hold in the tails."""

import numpy as np
from scipy.special import log_ndtr, logit, ndtri

LINKS = ("logit", "probit")
# F(eta) is close to the logistic function of eta times this.
LOGISTIC_SLOPE = {"logit": 1.0, "probit": 1.8}


def log_cdf(eta: np.ndarray, link: str) -> np.ndarray:
    if link == "probit":
        return log_ndtr(eta)
    return np.minimum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))


def density_at(eta: np.ndarray, link: str) -> np.ndarray:
    """The slope of F."""
    if link == "probit":
        return np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)
    return np.exp(log_cdf(eta, link) + log_cdf(-eta, link))


def quantile(probability: np.ndarray | float, link: str) -> np.ndarray:
    return ndtri(probability) if link == "probit" else logit(probability)


def log_within(eta: np.ndarray, half: np.ndarray, link: str) -> np.ndarray:
    """log(F(half - eta) - F(-half - eta)), taken in the lower tail so that it does not cancel."""
    upper, lower = log_cdf(half - np.abs(eta), link), log_cdf(-half - np.abs(eta), link)
    with np.errstate(divide="ignore"):
        return upper + np.log(-np.expm1(lower - upper))


def link_estimate(happened: np.ndarray, total: np.ndarray | np.integer, link: str) -> tuple[np.ndarray, np.ndarray]:
    """A proportion on the scale of eta, and its precision there."""
    share = (happened + 0.5) / (total + 1)
    slope = (quantile(share + 1e-9, link) - quantile(share - 1e-9, link)) / 2e-9
    return quantile(share, link), (total + 1e-6) / (share * (1 - share) * slope**2)
