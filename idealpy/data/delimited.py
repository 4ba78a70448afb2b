"""Text files whose cells are set apart by a separator."""

import csv
import io
import re
from collections.abc import Sequence

import pandas as pd

from idealpy.data.grids import count_named, find_header, tidied
from idealpy.data.numbers import FROM_TEXT
from idealpy.data.sources import File
from idealpy.errors import DataError

_SEPARATORS = [",", ";", "\t", "|"]
_NARROW = 50  # columns
_NOT_WORDS = ("true", "false", "inf", "infinity", "nan")
_DEFUSED = r"^'(?='*\s*[=+\-@])"  # the apostrophe that keeps a spreadsheet from taking text for a formula


def read_delimited(
    file: File, lines: Sequence[str], encoding: str, wanted: Sequence[object], header_rows: int
) -> pd.DataFrame:
    """`lines` are the file's first. Cells stay text, and the index counts the file's rows."""
    separator = _separator(lines, wanted)
    rows = _split(lines, separator)
    if max(map(len, rows)) < 2:
        raise DataError(
            f"{file} has only one column. Its separator must be a comma, a semicolon, a tab, a space or |. "
            "If it has a character for each vote, say at which the votes start, as in votes_from=21."
        )
    start, names = find_header(rows, wanted, header_rows)
    has_row_names = header_rows == 1 and _has_row_names(rows[start], rows[start + 1 : -1] or rows[start + 1 :])
    width = max(map(len, rows[start:]))
    # Categories are quick, but pandas makes those that are all numbers into numbers, and 007 into 7.
    # A header with a word in it, read as one more row, keeps a column as text.
    worded = [k for k, name in enumerate(rows[start]) if names and width < _NARROW and _is_word(name)]
    with file.open() as content:
        body = pd.read_csv(
            content,
            encoding=encoding,
            sep=separator,
            names=range(width + 1),  # one more, to catch a row that is too long
            skiprows=start,
            skip_blank_lines=False,
            skipinitialspace=True,
            dtype={k: "category" if k in worded or k == width else str for k in range(width + 1)},
            keep_default_na=False,
            na_values=[""],
        ).iloc[header_rows:]
    body.index += start + 1
    if width < _NARROW:
        body = pd.DataFrame({k: _as_typed(column) for k, column in body.items()}, copy=False)
    names = names and [re.sub(_DEFUSED, "", name) for name in [""] * has_row_names + names]
    body.attrs[FROM_TEXT] = True
    return tidied(body, names)


def _separator(lines: Sequence[str], wanted: Sequence[object]) -> str:
    """The one that shows the wanted columns; or else the one that the lines' pattern shows."""
    import clevercsv

    for separator in _SEPARATORS if len(wanted) > 1 else ():
        if any(count_named(row, wanted) > 1 for row in _split(lines[:10], separator)):
            return separator
    # The last lines are the least likely to be a title.
    sample = "".join(line for line in lines[-25:] if line.strip())[-20_000:]
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=_SEPARATORS)
    return (dialect and dialect.delimiter) or " "


def _split(lines: Sequence[str], separator: str) -> list[list[str]]:
    return list(csv.reader(io.StringIO("".join(lines), newline=""), delimiter=separator, skipinitialspace=True))


def _has_row_names(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """R's write.table gives the rows' names no place in the header."""
    rows = [row for row in body if any(row)]
    is_one_longer = all(len(row) == len(header) + 1 for row in rows) and any(row[-1] for row in rows)
    return is_one_longer and len({row[0] for row in rows}) == len(rows)


def _is_word(name: str) -> bool:
    return bool(re.search(r"[^\W\d]{2}", name)) and name.strip().lower() not in _NOT_WORDS


def _as_typed(column: pd.Series) -> pd.Series:
    distinct = column.cat.categories.astype(str) if column.dtype == "category" else column
    return column.astype(str).str.replace(_DEFUSED, "", regex=True) if distinct.str.startswith("'").any() else column
