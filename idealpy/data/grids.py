"""A grid of cells as a table: its header is found below any title, and any notes beneath it are left off."""

import re
from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd

from idealpy.data.ids import as_text, fold
from idealpy.errors import DataError, listing

type Rows = Sequence[Sequence[object]]

HEADER_WITHIN = 50  # rows


def find_header(rows: Rows, wanted: Sequence[object], height: int) -> tuple[int, list[str] | None]:
    """The first row of the header, which has `height` rows, and the columns' names.

    It is the first with the most `wanted` names; failing that, the first that is nearly as full as any.
    """
    if not height:
        return _first_full(rows), None
    matches = []
    for k, row in enumerate(rows):
        matches.append(count_named(_names(rows[k : k + height]), wanted) if wanted and _filled(row) > 1 else 0)
        if matches[-1] == len(set(map(fold, wanted))):
            break
    if max(matches):
        start = int(np.argmax(matches))
    else:
        joined = (
            [_names(rows[k : k + height]) if _filled(row) > 1 else [] for k, row in enumerate(rows)]
            if height > 1
            else rows
        )
        start = _first_full(joined)
    _refuse_stacked(rows[start : start + height + 1], height)
    return start, _names(rows[start : start + height])


def count_named(names: Sequence[object], wanted: Sequence[object]) -> int:
    return len(set(map(fold, wanted)) & set(map(fold, names))) if len(wanted) else 0


def has_all(names: Sequence[object], wanted: Sequence[object]) -> bool:
    return count_named(names, wanted) == len(set(map(fold, wanted)))


def tidied(body: pd.DataFrame, names: Sequence[str] | None) -> pd.DataFrame:
    """Name the columns, and drop empty rows and columns and the notes below the table."""
    present = [column.notna().to_numpy() for _, column in body.items()]
    labels = [*names, *[""] * (body.shape[1] - len(names))] if names else list(body.columns)
    used = [k for k, label in enumerate(labels) if present[k].any() or (names and label)]
    if nameless := [k for k in used[1:] if labels[k] == ""]:
        rows = listing(body.index[present[nameless[0]]])
        raise DataError(
            f"Column {nameless[0] + 1} has no name, but has values in rows {rows}. Is there a stray separator?"
        )
    filled = np.sum(present, axis=0, dtype=np.int32)
    # Notes are lone cells at the end, set off by an empty row or in a row too wordy for an id.
    end = len(filled) - np.argmax(filled[::-1] > 1) if (filled > 1).any() else len(filled)
    while end < len(filled) and filled[end] and not _is_note(body.iloc[end].dropna().iloc[0]):
        end += 1
    if not filled[:end].any():
        raise DataError("The table has a header but no rows.")
    table = body.iloc[:end, used].set_axis([labels[k] for k in used], axis=1)
    return table if filled[:end].all() else table[filled[:end] > 0]


def _filled(row: Sequence[object]) -> int:
    return sum(bool(cell.strip() if isinstance(cell, str) else as_text(cell)) for cell in row)


def _first_full(rows: Rows) -> int:
    filled = np.array([*map(_filled, rows)])
    return int(np.argmax(filled >= max(2, int(filled.max()) - 1)))


def _names(header: Rows) -> list[str]:
    """Each column's cells joined. A name in an upper row reaches over the empty cells to its right."""
    rows = [[as_text(cell) for cell in row] for row in header]
    if len(rows) == 1:
        return rows[0]
    names, above = [], [""] * len(rows)
    for k in range(max(map(len, rows))):
        own = [row[k] if k < len(row) else "" for row in rows]
        first = next((level for level, cell in enumerate(own) if cell), 0)
        above = above[:first] + own[first:]
        names.append(" ".join(filter(None, above)))
    return names


def _refuse_stacked(rows: Rows, height: int) -> None:
    """A header that leaves columns with no name of their own, above a row of words that would give them one."""
    if len(rows) <= height or _filled(rows[height][:1]):
        return
    names, joined, below = _names(rows[:height]), _names(rows), [as_text(cell) for cell in rows[height]]
    given = [name for name, full in zip_longest(names, joined, fillvalue="") if full]
    named = [name for name in joined if name]
    is_wanting = "" in given[1:] or len(set(given)) < len(given)
    is_subheader = not any(re.fullmatch(r"[\d.,% ]+", cell) for cell in below)
    if is_wanting and is_subheader and len(set(named)) == len(named):
        raise DataError(
            f"The header is stacked over several rows. With header_rows={height + 1}, "
            f"the columns are {listing(map(repr, named), 12)}."
        )


def _is_note(cell: object) -> bool:
    text = as_text(cell)
    return ":" in text or text.startswith(("#", "*", "`")) or len(text) > 60
