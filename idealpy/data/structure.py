"""What the pattern of votes shows before any model: its main directions."""

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.linalg import svds

from idealpy.data.cells import Cells
from idealpy.data.votes import Votes

CLEAR_SIDE = 0.3  # a party this many sds from the centre can serve as a pole


def divided_items(cells: Cells, n_items: int) -> np.ndarray:
    """Which items have more than one response among the cells."""
    one_response = np.zeros(n_items, dtype=cells.state.dtype)
    one_response[cells.item] = cells.state
    return np.bincount(cells.item[cells.state != one_response[cells.item]], minlength=n_items) > 0


def principal_scores(votes: Votes, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Persons' scores on the leading principal components of the votes cast, and each one's share of the variance.

    The signs depend on the data alone, not on their order, so they can orient a fit.
    """
    cast = votes.cells.take(votes.cells.state >= 0)
    scores, share, matrix = components(cast, *votes.shape, count)
    evidence = np.sqrt(np.diff(matrix.indptr))
    scores *= [np.sign(_side(votes, score, evidence)) for score in scores.T]
    if votes.is_ratings:
        # In sparse ratings the leading component can be noise, while generosity is usually the main thing.
        generosity = _standard(matrix.sum(axis=1))
        scores[:, 0] = _standard(generosity + np.copysign(1, generosity @ scores[:, 0]) * scores[:, 0])
    return scores, share


def components(
    cast: Cells, n_persons: int, n_items: int, count: int
) -> tuple[np.ndarray, np.ndarray, scipy.sparse.csr_array]:
    """Standardised scores with arbitrary signs, shares of the variance, and the centred matrix behind them."""
    cells = cast.take(divided_items(cast, n_items)[cast.item])
    item = np.unique(cells.item, return_inverse=True)[1]
    evidence = np.sqrt(np.bincount(cells.person, minlength=n_persons))
    values = (cells.state - (np.bincount(item, cells.state) / np.bincount(item))[item]) / evidence[cells.person]
    matrix = scipy.sparse.csr_array((values, (cells.person, item)), shape=(n_persons, item.max(initial=0) + 1))
    scores, share, voters = np.zeros((n_persons, count)), np.zeros(count), np.flatnonzero(evidence)
    if min(len(voters), matrix.shape[1]) <= count + 20:
        left, size, _ = np.linalg.svd(matrix[voters].toarray(), full_matrices=False)
    else:
        left, size, _ = svds(matrix[voters], count, rng=np.random.default_rng(0))
    for k, component in enumerate(np.argsort(-size)[:count]):
        scores[voters, k] = _standard(left[:, component] / evidence[voters])
        share[k] = size[component] ** 2 / (matrix.data @ matrix.data)
    return scores, share, matrix


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean()) / (values.std() or 1.0)


def _side(votes: Votes, score: np.ndarray, evidence: np.ndarray) -> float:
    """The side of the largest party that has one, or else of the person most clearly at an end."""
    persons = votes.persons
    if votes.parts.parties:
        parties = pd.Series(score, persons.index).groupby(persons["party"]).agg(["size", "mean"])
        clear = parties[parties["mean"].abs() > CLEAR_SIDE]
        if len(clear):
            return clear["mean"][clear["size"].idxmax()]
    clarity = pd.Series((score * evidence).round(6), persons.index).sort_index()
    return clarity[clarity.abs().idxmax()] or 1.0
