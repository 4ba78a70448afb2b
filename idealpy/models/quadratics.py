"""Alienation's turnout, intercept + slope'x - x' curvature x, with its coefficients as one vector in that order."""

import numpy as np


def terms(x: np.ndarray) -> np.ndarray:
    """What each coefficient multiplies. The last axis of x runs over the dimensions."""
    first, second = np.triu_indices(x.shape[-1])
    products = -np.where(first == second, 1, 2) * x[..., first] * x[..., second]
    return np.concatenate([np.ones_like(x[..., :1]), x, products], axis=-1)


def curvature(coefficient: np.ndarray, dims: int) -> np.ndarray:
    """The symmetric matrix that the last coefficients fill."""
    first, second = np.triu_indices(dims)
    matrix = np.zeros((*coefficient.shape[:-1], dims, dims))
    matrix[..., first, second] = matrix[..., second, first] = coefficient[..., 1 + dims :]
    return matrix


def slope(coefficient: np.ndarray, x: np.ndarray) -> np.ndarray:
    """The gradient at x."""
    dims = x.shape[-1]
    return coefficient[..., 1 : 1 + dims] - 2 * np.matvec(curvature(coefficient, dims), x)
