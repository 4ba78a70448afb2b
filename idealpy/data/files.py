"""A file as a table, found below any title and above any notes."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.io.common import get_handle

from idealpy.data.ids import as_text, fold
from idealpy.errors import DataError, IdealpyError, listing, suggestion

type Source = str | PathLike[str] | pd.DataFrame

_COMPRESSED = (".gz", ".bz2", ".xz", ".zip", ".zst")
_SAMPLE_BYTES = 2**22
_NOT_WORDS = ("true", "false", "inf", "infinity", "nan")
_HEADER_WITHIN = 50  # rows


def read_table(
    source: Source,
    wanted: Sequence[object] = (),
    *,
    sheet: str | None = None,
    encoding: str | None = None,
    header: bool = True,
) -> pd.DataFrame:
    """The table whose header has the `wanted` columns. A text file's cells stay text, and the index counts its rows."""
    if isinstance(source, pd.DataFrame):
        return source
    path = Path(source).expanduser()
    with reading(path):
        kind = file_kind(path)
        if kind == ".parquet":
            frame = pd.read_parquet(path)
            return frame.reset_index(drop=frame.index.names == [None] and frame.index.dtype.kind == "i")
        if kind == ".dta":
            return pd.read_stata(path)
        if kind in (".xlsx", ".xlsm", ".xls"):
            return _spreadsheet(path, wanted, sheet, header)
        return _delimited(path, wanted, encoding, header)


def file_kind(path: str | PathLike[str]) -> str:
    endings = [ending.lower() for ending in Path(path).suffixes if ending.lower() not in _COMPRESSED]
    return endings[-1] if endings else ""


def open_text(path: Path, encoding: str | None = None) -> Any:
    """A file, decompressed and decoded, as a context manager with a `.handle`."""
    import chardet

    with get_handle(path, "rb", compression="infer", is_text=False) as raw:
        sample = raw.handle.read(_SAMPLE_BYTES)
    encoding = encoding or chardet.detect(sample, max_bytes=_SAMPLE_BYTES)["encoding"]
    if not sample.strip() or encoding is None:
        raise DataError(f"{path} is empty, or is not a text file.")
    return get_handle(path, "r", compression="infer", encoding="utf-8" if encoding == "ascii" else encoding)


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn whatever a file's library raises into an error that names the file."""
    if not path.is_file():
        raise DataError(f"There is no file {path}.")
    try:
        yield
    except (IdealpyError, MemoryError):
        raise
    except UnicodeError as error:
        raise DataError(f'{path} is not all in one encoding ({error}). Name it, as in encoding="cp1252".') from error
    except ImportError as error:
        raise DataError(f'Reading {path} needs more packages: in a clone, pip install ".[excel,r]". {error}') from error
    except Exception as error:
        raise DataError(f"{path} is damaged, or is not the kind of file that its name says: {error}") from error


def _delimited(path: Path, wanted: Sequence[object], encoding: str | None, header: bool) -> pd.DataFrame:
    import clevercsv

    with open_text(path, encoding) as file:
        lines, encoding = list(islice(file.handle, 2 * _HEADER_WITHIN)), file.handle.encoding
    # The last lines are the least likely to be a title.
    sample = "".join(line for line in lines[-25:] if line.strip())[-20_000:]
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=[",", ";", "\t", "|"])
    separator = (dialect and dialect.delimiter) or ","
    rows = list(csv.reader(io.StringIO("".join(lines), newline=""), delimiter=separator, skipinitialspace=True))
    start = _header_row(rows, wanted if header else (), path)
    names = rows[start] if header else None
    # Categories are quick, but pandas makes those that are all numbers into numbers, and 007 into 7.
    # A header with a word in it, read as one more row, keeps a column as text.
    worded = [
        k
        for k, name in enumerate(names or ())
        if len(rows[start]) < 50 and re.search(r"[^\W\d]{2}", name) and name.strip().lower() not in _NOT_WORDS
    ]
    width = max(map(len, rows[start:]))
    body = pd.read_csv(
        path,
        encoding=encoding,
        sep=separator,
        names=range(width + 1),  # one more, to catch a row that is too long
        skiprows=start,
        skip_blank_lines=False,
        skipinitialspace=True,
        dtype={k: "category" if k in worded or k == width else str for k in range(width + 1)},
        keep_default_na=False,
        na_values=[""],
    ).iloc[int(header) :]
    body.index += start + 1
    body.attrs["separator"] = separator
    return _tidied(body, names)


def _spreadsheet(path: Path, wanted: Sequence[object], sheet: str | None, header: bool) -> pd.DataFrame:
    sheets = pd.read_excel(path, sheet_name=None, header=None, dtype=object, keep_default_na=False, na_values=[""])
    if sheet is not None and sheet not in sheets:
        raise DataError(f"{path} has no sheet {sheet!r}. {suggestion(sheet, sheets)}")
    tops = {
        name: grid.head(_HEADER_WITHIN).to_numpy().tolist()
        for name, grid in sheets.items()
        if sheet in (None, name) and len(grid)
    }
    holding = [name for name, rows in tops.items() if any(_has(row, wanted) for row in rows)]
    if len(holding) > 1 or not tops:
        raise DataError(
            f"{path} has {len(holding)} sheets that could hold the table ({listing(holding)}). Choose with sheet=."
        )
    name = (holding or list(tops))[0]
    start = _header_row(tops[name], wanted if header else (), path)
    body = sheets[name].iloc[start + header :]
    return _tidied(body.set_axis(body.index + 1), tops[name][start] if header else None)


def _has(row: Sequence[object], wanted: Sequence[object]) -> bool:
    return set(map(fold, wanted)) <= set(map(fold, row))


def _header_row(rows: Sequence[Sequence[object]], wanted: Sequence[object], path: Path) -> int:
    """The first row with the wanted names; failing that, the first that is nearly as full as any."""
    filled = np.array([sum(as_text(cell) != "" for cell in row) for row in rows])
    if filled.max() < 2:
        raise DataError(f"{path} has only one column. Its separator must be a comma, a semicolon, a tab or |.")
    named = [k for k, row in enumerate(rows) if wanted and filled[k] > 1 and _has(row, wanted)]
    return named[0] if named else int(np.argmax(filled >= max(2, int(filled.max()) - 1)))


def _tidied(body: pd.DataFrame, names: Sequence[object] | None) -> pd.DataFrame:
    """Name the columns, and drop empty rows and columns and the notes below the table."""
    present = [column.notna().to_numpy() for _, column in body.items()]
    labels = [*map(as_text, names), *[""] * (body.shape[1] - len(names))] if names else list(body.columns)
    used = np.flatnonzero(
        [column.any() or bool(names and label) for column, label in zip(present, labels, strict=True)]
    )
    for k in (k for k in used[1:] if labels[k] == ""):
        rows = listing(body.index[present[k]])
        raise DataError(f"Column {k + 1} has no name, but has values in rows {rows}. Is there a stray separator?")
    filled = np.sum(present, axis=0, dtype=np.int32)
    # Notes are lone cells at the end, set off by an empty row or in a row too wordy for an id.
    end = len(filled) - np.argmax(filled[::-1] > 1) if (filled > 1).any() else len(filled)
    while end < len(filled) and filled[end] and not _is_note(body.iloc[end].dropna().iloc[0]):
        end += 1
    if not filled[:end].any():
        raise DataError("The table has a header but no rows.")
    table = body.iloc[:end, used].set_axis([labels[k] for k in used], axis=1)
    return table if filled[:end].all() else table[filled[:end] > 0]


def _is_note(cell: object) -> bool:
    text = as_text(cell)
    return ":" in text or text.startswith(("#", "*", "`")) or len(text) > 60
