"""Columns of text as the numbers or dates that they spell."""

import re
from collections.abc import Hashable, Sequence
from contextlib import suppress

import pandas as pd

from idealpy.data.codes import EMPTY
from idealpy.data.dates import as_dates
from idealpy.errors import DataError, check_option

_SPELLING = {
    mark: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|0|[1-9]\d*)(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][+-]?\d+)?"
    )
    for mark, group in ((".", ","), (",", "."))
}
_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|(\d{1,2}[ -])?[A-Za-z]{3,9}\.?[ -](\d{1,2},? )?\d{2,4}")


def typed(frame: pd.DataFrame, columns: Sequence[Hashable] | None = None, decimal: str | None = None) -> pd.DataFrame:
    """Convert the columns that are wholly numbers, or dates with one reading. `007` is a code, and stays text.

    The decimal mark is whichever the table shows. `1,234` alone shows neither, and is an error.
    """
    check_option("decimal", decimal, (None, ".", ","), DataError)
    result, bare = frame.copy(deep=False), {}
    for name in frame.columns if columns is None else columns:
        if frame[name].dtype.kind == "O" and (frame[name].dtype != "category" or "separator" in frame.attrs):
            values = frame[name].astype(object).map(lambda v: v.strip() if isinstance(v, str) else v).infer_objects()
            result[name] = values
            if values.dtype.kind == "O":
                text = values.dropna().astype(str)
                bare[name] = text[~text.str.lower().isin(EMPTY)]
    digits = {name: _digits(text) for name, text in bare.items()}
    fits = {
        name: {m for m, form in _SPELLING.items() if all(map(form.fullmatch, text.unique()))}
        for name, text in digits.items()
    }
    shown = {next(iter(marks)) for marks in fits.values() if len(marks) == 1}
    for name, marks in fits.items():
        if marks and len(digits[name]):
            mark = _decimal_mark(name, digits[name], marks, decimal, shown, frame.attrs.get("separator"))
            plain = digits[name].str.replace("," if mark == "." else ".", "").str.replace(",", ".")
            result[name] = pd.to_numeric(plain).reindex(frame.index)
        elif len(bare[name]) and all(map(_DATE.fullmatch, bare[name].unique())):
            with suppress(DataError):  # it stays text, and is an error only where a date is needed
                result[name] = as_dates(bare[name]).reindex(frame.index)
    return result


def _digits(text: pd.Series) -> pd.Series:
    """Without spaces, percent signs and the like, and with any minus sign in front."""
    text = text.str.normalize("NFKC").str.replace(r"[\s'’%]", "", regex=True).str.replace("−", "-")
    return text.str.replace(r"^\((.+)\)$", r"-\1", regex=True).str.replace(r"^(.+)-$", r"-\1", regex=True)


def _decimal_mark(
    name: Hashable, text: pd.Series, marks: set[str], decimal: str | None, shown: set[str], separator: str | None
) -> str:
    marked = text[text.str.contains("[.,]")]
    if len(marks) == 1 or marked.empty:
        return min(marks)
    if decimal or len(shown) == 1:
        return decimal or min(shown)
    if separator != ";" and not marked.str.contains(",").any():
        return "."
    raise DataError(
        f"In column {name!r}, {marked.iloc[0]!r} (row {marked.index[0]}) could have a decimal mark or a thousands "
        'separator. Say which the file uses with decimal="." or decimal=",".'
    )
