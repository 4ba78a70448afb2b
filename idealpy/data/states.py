"""The state of each value in a column or a table of votes, or an error that says what else it may be."""

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from idealpy.data.codes import BLANK, UNKNOWN, Codes, meanings, unknown_values
from idealpy.data.ids import as_text, encode
from idealpy.errors import DataError, listing


def states_of_column(column: pd.Series, codes: Codes | None, levels: Sequence[str]) -> np.ndarray:
    position, distinct = encode(column)
    state = _states(position, distinct, codes, levels)
    _require_known(position, distinct, state, f"Column {column.name!r}", codes, levels)
    return state


def states_of_table(
    table: pd.DataFrame, codes: Codes | None, levels: Sequence[str], kind: str, info: Sequence[Hashable]
) -> np.ndarray:
    """The states (column, row) of a table with a column for each `kind`: "item" or "person"."""
    names = [as_text(column) for column in table.columns]
    if repeated := [name for name, count in Counter(names).items() if count > 1 or not name]:
        shown = listing(map(repr, repeated))
        raise DataError(f"Each {kind} needs a name of its own; these are repeated or empty: {shown}.")
    if not names:
        raise DataError("No column is left to hold votes.")
    values = table.to_numpy(dtype=None if all(dtype.kind in "iuf" for dtype in table.dtypes) else object)
    position, distinct = encode(pd.Series(values.ravel(order="F")))
    position = position.reshape(len(names), -1)
    state = _states(position, distinct, codes, levels)
    if (state == UNKNOWN).any() and (stray := _stray_columns(position, state)).any():
        sample = distinct[position[stray][state[stray] == UNKNOWN][0]]
        strays = list(table.columns[stray])
        raise DataError(
            f"These columns do not hold votes (one value is {sample!r}): {listing(strays)}.\n"
            f"If they describe {'persons' if kind == 'item' else 'items'}, pass info={[*info, *strays]}. "
            "If they are votes, give their codes=."
        )
    odd_row = _odd_row(table, position, distinct, codes, levels) if (state == UNKNOWN).any() else None
    where = "The table" if odd_row is None else f"Row {odd_row} may be a total or a note: if so, take it out. The table"
    _require_known(position, distinct, state, where, codes, levels)
    return state


def _odd_row(
    table: pd.DataFrame, position: np.ndarray, distinct: list[str], codes: Codes | None, levels: Sequence[str]
) -> Hashable | None:
    """The first or the last row, if every value would be known without it."""
    for row in (0, -1) if len(table) > 2 else ():
        rest = np.unique(np.delete(position, row, axis=1))
        if UNKNOWN not in meanings([distinct[k] for k in rest if k >= 0], codes, levels):
            return table.index[row]
    return None


def _stray_columns(position: np.ndarray, state: np.ndarray) -> np.ndarray:
    """Those whose values are mostly unknown. If that is most columns, those whose values no other column has."""
    half = (state != BLANK).sum(axis=1) / 2
    stray = (state == UNKNOWN).sum(axis=1) > half
    if stray.mean() > 0.5:
        n_columns = np.bincount(np.concatenate([np.unique(column) for column in position + 1]))
        stray &= ((n_columns[position + 1] == 1) & (state == UNKNOWN)).sum(axis=1) > half
    return stray & ~stray.all()


def _states(position: np.ndarray, distinct: Sequence[str], codes: Codes | None, levels: Sequence[str]) -> np.ndarray:
    return np.append(meanings(distinct, codes, levels), np.int8(BLANK))[position]


def _require_known(
    position: np.ndarray,
    distinct: list[str],
    state: np.ndarray,
    where: str,
    codes: Codes | None,
    levels: Sequence[str],
) -> None:
    if len(counts := np.bincount(position[state == UNKNOWN])):
        raise unknown_values(where, {distinct[k]: int(counts[k]) for k in np.flatnonzero(counts)}, levels, codes)
