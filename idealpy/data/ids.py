"""Ids and words as text: kept as typed, and compared as meant."""

import re
import unicodedata
from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from idealpy.errors import DataError, suggestion

type Columns = Hashable | Sequence[Hashable]

_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9]\d*))\.0+")


def as_text(value: object) -> str:
    """An id as text. `007` stays, `14009.0` is `14009`, and a missing value is empty."""
    if not isinstance(value, str) and pd.isna(value):
        return ""
    if isinstance(value, pd.Timestamp) and value == value.normalize():
        return str(value.date())
    text = unicodedata.normalize("NFC", " ".join(str(value).split()))
    whole = _WHOLE_NUMBER.fullmatch(text)
    return whole[1] if whole else text


def fold(value: object) -> str:
    """A word without its case, accents, spaces and hyphens. A number keeps its sign."""
    letters = unicodedata.normalize("NFKD", as_text(value).casefold())
    return re.sub(r"[\s_\u0300-\u036f]|(?<=\w)-", "", letters)


def name_list(names: Columns | None) -> list[Hashable]:
    return [] if names is None else list(names) if isinstance(names, list | tuple | range | pd.Index) else [names]


def column_list(frame: pd.DataFrame, names: Columns | None) -> list[Hashable]:
    """The frame's own names for the wanted columns, whatever their case."""
    found = []
    for name in name_list(names):
        matches = [c for c in frame.columns if c == name] or [c for c in frame.columns if fold(c) == fold(name)]
        if not matches:
            raise DataError(f"There is no column {name!r}. {suggestion(name, frame.columns)}")
        if len(matches) > 1:
            raise DataError(f"{len(matches)} columns are named {name!r}. Give each a name of its own.")
        found += matches
    return found


def encode(values: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each value's position among the distinct ids, in order of appearance; -1 where it is empty."""
    if isinstance(values.dtype, pd.CategoricalDtype):  # spare a large table a second pass through a hash table
        codes, distinct = values.array.codes, values.cat.categories
        order = (seen := pd.unique(codes))[seen >= 0]
        position = np.full(len(distinct) + 1, -1, dtype=np.int32)
        position[order], labels = encode(pd.Series(distinct[order]))
        return position[codes], labels
    codes, distinct = pd.factorize(values)
    merged, labels = pd.factorize(np.array([as_text(value) or None for value in distinct], dtype=object))
    return np.append(merged, -1).astype(np.int32)[codes], list(labels)


def encode_columns(frame: pd.DataFrame, columns: Sequence[Hashable]) -> tuple[np.ndarray, list[str]]:
    """As `encode`, for an id made of several columns, any but not all of which may be empty."""
    codes, labels = encode(frame[columns[0]])
    for column in columns[1:]:
        more_codes, more_labels = encode(frame[column])
        base = len(more_labels) + 1
        pairs = (codes.astype(np.int64) + 1) * base + more_codes + 1
        codes, distinct = pd.factorize(pd.arrays.IntegerArray(pairs, mask=pairs == 0))
        left, right = ["", *labels], ["", *more_labels]
        labels = [f"{left[pair // base]} {right[pair % base]}".strip() for pair in distinct]
    return codes.astype(np.int32, copy=False), unique_labels(labels)


def unique_labels(labels: Sequence[str]) -> list[str]:
    """The labels, with a number after each repeat."""
    taken: set[str] = set()
    counts: dict[str, int] = {}
    unique = []
    for label in labels:
        candidate = label
        while candidate in taken:
            counts[label] = counts.get(label, 1) + 1
            candidate = f"{label} [{counts[label]}]"
        taken.add(candidate)
        unique.append(candidate)
    return unique


def locate(table: pd.DataFrame, id_columns: Sequence[str], wanted: Sequence[object]) -> np.ndarray:
    """The rows of a table of persons or items that labels or ids stand for; -1 where there is none."""
    keys = pd.Index([as_text(name) for name in wanted], dtype=str)
    rows = table.index.get_indexer(keys)
    for column in id_columns:
        ids = pd.Index([as_text(value) for value in table[column]], dtype=str)
        shared = keys[(rows < 0) & keys.isin(ids[ids.duplicated()]) & (keys != "")]
        if len(shared):
            raise DataError(f"{shared[0]!r} could be any of {list(table.index[ids == shared[0]])}. Use a label.")
        usable = np.flatnonzero(~ids.duplicated() & (ids != ""))
        rows = np.where(rows < 0, np.append(usable, -1)[ids[usable].get_indexer(keys)], rows)
    return rows


def locate_all(table: pd.DataFrame, id_columns: Sequence[str], wanted: Sequence[object]) -> np.ndarray:
    """As `locate`, but an unknown name is an error."""
    rows = locate(table, id_columns, wanted)
    if (rows < 0).any():
        name = wanted[int(np.argmin(rows))]
        raise DataError(f"There is no {table.index.name} {name!r}. {suggestion(name, table.index)}")
    return rows
