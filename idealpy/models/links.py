"""The link F, logistic or normal, in forms that hold in the tails."""

import numpy as np
from scipy.special import log_ndtr

LINKS = ("logit", "probit")
# F(eta) is close to the logistic function of eta times this.
LOGISTIC_SLOPE = {"logit": 1.0, "probit": 1.8}


def log_cdf(eta: np.ndarray, link: str) -> np.ndarray:
    if link == "probit":
        return log_ndtr(eta)
    return np.minimum(eta, 0) - np.log1p(np.exp(-np.abs(eta)))
