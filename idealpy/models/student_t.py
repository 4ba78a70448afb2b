"""The multivariate Student-t law of the elections model's errors."""

import numpy as np
from scipy.special import gammaln


def log_density(distance: np.ndarray, nu: np.ndarray, dims: int) -> np.ndarray:
    """At a squared Mahalanobis `distance`, for a scale matrix whose determinant is 1."""
    constant = gammaln((nu + dims) / 2) - gammaln(nu / 2) - dims / 2 * np.log(nu * np.pi)
    return constant - (nu + dims) / 2 * np.log1p(distance / nu)
