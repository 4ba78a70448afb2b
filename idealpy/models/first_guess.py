"""Where to begin the rough fit.

Principal components go wrong when members come and go: they can turn one era back to front, and no sampler would
turn it back. So eras are also scaled one by one, each lined up with the last by the members that they share.
"""

import numpy as np
import scipy.sparse
from scipy.linalg import orthogonal_procrustes
from scipy.sparse.linalg import svds

from idealpy.data.cells import Cells
from idealpy.data.structure import components
from idealpy.models.person_side import PersonSide

_FULL = 0.8  # the share of cells with a record above which there is too little turnover to matter
_MEMORY = 100  # the most votes that a running estimate counts for
_ITEMS_AN_ERA = 60


def first_guess(side: PersonSide, cells: Cells, scores: np.ndarray, n_items: int) -> np.ndarray:
    """Standardised positions for the side's rows. `cells` are all that are eligible; `scores` the plain components."""
    plain, cast = scores[side.row_person], cells.state >= 0
    if side.periods is not None:
        by_era = _chained(cells.take(cast), side.row_period[side.cell_row[cast]], side, n_items)
        chained = by_era[side.row_period, side.row_person]
    elif len(cells) < _FULL * side.n_persons * n_items and n_items > 2 * _ITEMS_AN_ERA and side.n_persons > 3:
        by_era = _chained(cells.take(cast), _eras(cells, side.n_persons, n_items)[cells.item[cast]], side, n_items)
        chained = by_era[-1]
        if _unexplained(chained, cells.take(cast), n_items) > _unexplained(plain, cells.take(cast), n_items):
            return plain
    else:
        return plain
    return (chained - chained.mean(axis=0)) / (chained.std(axis=0) + 1e-9)


def _eras(cells: Cells, n_persons: int, n_items: int) -> np.ndarray:
    """Items in groups with much the same members, in order: correspondence analysis of who is eligible finds time."""
    by_person, by_item = (
        np.sqrt(np.bincount(codes, minlength=n).clip(1))
        for codes, n in ((cells.person, n_persons), (cells.item, n_items))
    )
    eligible = scipy.sparse.csr_array(
        (1 / by_person[cells.person] / by_item[cells.item], (cells.person, cells.item)), (n_persons, n_items)
    )
    _, size, right = svds(eligible, 2, rng=np.random.default_rng(0), tol=1e-4)
    return (right[size.argmin()] / by_item).argsort().argsort() * min(100, n_items // _ITEMS_AN_ERA) // n_items


def _chained(cast: Cells, era: np.ndarray, side: PersonSide, n_items: int) -> np.ndarray:
    """Everyone's running estimate after each era, of shape (era, person, dimension)."""
    running, weight, history = np.zeros((side.n_persons, side.dims)), np.zeros(side.n_persons), []
    for k in range(max(era.max(), side.row_period.max()) + 1):
        cells = cast.take(era == k)
        scores, count = (
            components(cells, side.n_persons, n_items, side.dims)[0],
            np.bincount(cells.person, minlength=side.n_persons),
        )
        shared = np.minimum(count, weight)
        if shared.any():
            old, new = (np.average(values, axis=0, weights=shared) for values in (running, scores))
            turn = orthogonal_procrustes((scores - new) * shared[:, None], running - old)[0]
            scores = (scores - new) @ turn + old
        running = running + (count / (count + weight + 1e-9))[:, None] * (scores - running)
        weight = np.minimum(weight + count, _MEMORY)
        history.append(running)
    return np.array(history)


def _unexplained(x: np.ndarray, cast: Cells, n_items: int) -> float:
    """The squared error, less a constant, of a straight line through each item's votes."""
    terms = np.column_stack([x, np.ones(len(x))])
    shape, width = (n_items, len(x)), terms.shape[1]
    present, response = (
        scipy.sparse.coo_array((v, (cast.item, cast.person)), shape) for v in (np.ones(len(cast)), cast.state * 1.0)
    )
    squares = (present @ (terms[:, None] * terms[..., None]).reshape(len(x), -1)).reshape(-1, width, width)
    pull = response @ terms
    return -float(np.vecdot(pull, np.linalg.solve(squares + 1e-6 * np.eye(width), pull[..., None])[..., 0]).sum())
