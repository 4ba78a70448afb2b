"""Choosing from, and adding to, a table of persons or of items."""

from collections.abc import Sequence
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.files import Source, read_table
from idealpy.data.ids import as_text, fold, locate, locate_all
from idealpy.data.numbers import typed
from idealpy.errors import DataError, listing


def choose(table: pd.DataFrame, id_columns: Sequence[str], which: Any) -> np.ndarray:
    """A mask over the table's rows, from a mask, or from labels and ids."""
    if which is None:
        return np.ones(len(table), dtype=bool)
    if isinstance(which, pd.Series) and pd.api.types.is_bool_dtype(which):
        if which.index.is_unique and table.index.isin(which.index).all():
            which = which.reindex(table.index)
        elif not which.index.equals(pd.RangeIndex(len(which))):
            raise DataError(f"The mask's index is not the {table.index.name}s' labels. Pass the labels themselves.")
        which = which.fillna(False).to_numpy(dtype=bool)
    wanted = list(which) if pd.api.types.is_list_like(which) else [which]
    if wanted and all(isinstance(value, bool | np.bool_) for value in wanted):
        if len(wanted) != len(table):
            raise DataError(f"The mask has {len(wanted)} values for {len(table)} {table.index.name}s.")
        return np.array(wanted)
    mask = np.zeros(len(table), dtype=bool)
    mask[locate_all(table, id_columns, wanted)] = True
    return mask


def details_from(source: Source, ids: Sequence[str]) -> pd.DataFrame:
    """A table as it is given, or as a file spells it. The columns that may be `ids` stay text."""
    if not isinstance(source, str | PathLike):
        return pd.DataFrame(source)
    own_name = {fold(name): name for name in ids}
    frame = read_table(source, ids).rename(columns=lambda name: own_name.get(fold(name), name))
    frame = frame.rename(columns={"": ids[0]}) if ids[0] not in frame else frame
    text = {name: str for name in ids if name in frame}
    return typed(frame, [name for name in frame if name not in ids]).astype(text).reset_index(drop=True)


def join(table: pd.DataFrame, id_columns: Sequence[str], frame: pd.DataFrame) -> pd.DataFrame:
    """The table with the frame's columns. A row that the frame lacks keeps what it had."""
    kind = table.index.name
    frame = frame.rename(columns=str)
    shared = [column for column in id_columns if column in frame]
    if kind not in frame and shared:
        rows = _match_on(table, frame, shared)
        frame = frame.iloc[rows[:, 1]].drop(columns=shared).set_axis(table.index[rows[:, 0]])
    elif (
        kind not in frame and _only_counts_rows(frame.index) and list(table.index) != list(map(str, range(len(table))))
    ):
        frame = frame.iloc[:0]
    else:
        found = locate(table, id_columns, list(frame.get(kind, frame.index)))
        frame = frame[found >= 0].drop(columns=kind, errors="ignore").set_axis(table.index[found[found >= 0]])
    if not len(frame):
        raise DataError(
            f"No row of the frame matches any {kind}. Give it a column named {listing([kind, *id_columns])}, "
            f"or a named index, with values such as {table.index[0]!r}."
        )
    frame = frame[~frame.reset_index().duplicated().to_numpy()]
    if frame.index.has_duplicates:
        repeated = frame.index[frame.index.duplicated()].unique()
        raise DataError(f"The frame has rows that disagree about {listing(repeated)}.")
    added = frame.reindex(table.index)
    for column in frame.columns.intersection(table.columns):
        if len(frame) < len(table):
            added[column] = added[column].where(table.index.isin(frame.index), table[column])
    return table.assign(**added)


def _only_counts_rows(index: pd.Index) -> bool:
    return index.name is None and index.equals(pd.RangeIndex(len(index)))


def _match_on(table: pd.DataFrame, frame: pd.DataFrame, columns: Sequence[str]) -> np.ndarray:
    """Pairs of rows with the same ids."""
    on = list(columns)
    left, right = (side[on].map(as_text).astype(str).set_axis(range(len(on)), axis=1) for side in (table, frame))
    pairs = left.assign(mine=range(len(left))).merge(right.assign(theirs=range(len(right))))
    return pairs[["mine", "theirs"]].to_numpy(dtype=int)
