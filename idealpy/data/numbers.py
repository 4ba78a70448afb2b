"""Columns of text as the numbers or dates that they spell."""

import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd

from idealpy.data.codes import EMPTY
from idealpy.data.dates import as_dates, look_like_dates
from idealpy.errors import DataError, check_option

type Readings = dict[str, pd.Series]
"""A column's numbers under each decimal mark that suits it."""

FROM_TEXT = "from_text"  # a key of a table's attrs: its categories are there for speed, and were not declared
ASK_FOR_MARK = 'Say which mark the file has for decimals: read it with decimal="." or decimal=",".'
_THOUSANDS = {".": ",", ",": "."}
_SPELLING = {
    mark: re.compile(rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:\{group}\d{{3}})+|\d+)(?:\{mark}\d*)?|\{mark}\d+)(?:[eE][+-]?\d+)?")
    for mark, group in _THOUSANDS.items()
}


def typed(
    frame: pd.DataFrame,
    columns: Sequence[Hashable] | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
) -> pd.DataFrame:
    """Convert the columns that are wholly numbers or dates, and can be read in only one way.

    `007` is a code, and stays text. So does `1.234` unless `decimal` or another column shows the decimal mark. Such a
    column is an error only where it is used.
    """
    check_option("decimal", decimal, (None, ".", ","), DataError)
    result, readings = frame.copy(deep=False), {}
    for name in frame.columns if columns is None else columns:
        if frame[name].dtype.kind != "O" or (frame[name].dtype == "category" and not frame.attrs.get(FROM_TEXT)):
            continue
        values = result[name] = _stripped(frame[name])
        if values.dtype.kind != "O" or (filled := _filled(values)).empty:
            continue
        if not filled.astype(str).str.match(r"[+-]?0\d").any():
            readings[name] = _readings(filled)
        if not readings.get(name) and look_like_dates(filled):
            with suppress(DataError):
                result[name] = as_dates(filled, dayfirst).reindex(frame.index)
    mark = decimal or _mark_shown(readings)
    for name, by_mark in readings.items():
        if by_mark and (mark or not _is_ambiguous(by_mark)):
            result[name] = _preferring(mark, by_mark).reindex(frame.index)
    return result


def as_amounts(frame: pd.DataFrame, total: Hashable | None, decimal: str | None) -> pd.DataFrame:
    """The parts of an electorate, and any total, as numbers. Unless they are percentages, `12.480` is a count."""
    check_option("decimal", decimal, (None, ".", ","), DataError)
    filled = {name: _filled(_stripped(frame[name])) for name in frame if frame[name].dtype.kind == "O"}
    readings = {name: _readings(values) for name, values in filled.items()}
    for name in readings:
        if not readings[name]:
            _refuse_non_number(filled[name])

    def read(numbers: Mapping[Hashable, pd.Series]) -> pd.DataFrame:
        return pd.DataFrame({name: numbers.get(name, frame[name]) for name in frame}, frame.index, dtype=float)

    if mark := decimal or _mark_shown(readings):
        return read({name: _preferring(mark, by_mark) for name, by_mark in readings.items()})
    smaller, larger = (
        read({name: choose(by_mark.values(), key=pd.Series.sum) for name, by_mark in readings.items()})
        for choose in (min, max)
    )
    whole = smaller.sum(axis=1) if total is None else smaller[total]
    return smaller if np.isclose(whole, 100, atol=0.5).mean() > 0.5 else larger


def spells_numbers(column: pd.Series) -> bool:
    return bool(_readings(_filled(column.astype(object))))


def _stripped(column: pd.Series) -> pd.Series:
    return column.astype(object).map(lambda value: value.strip() if isinstance(value, str) else value).infer_objects()


def _filled(values: pd.Series) -> pd.Series:
    values = values.dropna()
    return values[~values.astype(str).str.lower().isin(EMPTY)]


def _readings(values: pd.Series) -> Readings:
    """A spreadsheet's cells that are numbers already have no mark to read."""
    is_text = values.map(lambda value: not isinstance(value, int | float)).astype(bool)
    digits, readings = _digits(values[is_text].astype(str)), {}
    for mark, spelling in _SPELLING.items():
        if all(map(spelling.fullmatch, digits.unique())):
            plain = digits.str.replace(_THOUSANDS[mark], "").str.replace(",", ".")
            readings[mark] = pd.to_numeric(values.astype(object).mask(is_text, plain))
    return readings


def _digits(text: pd.Series) -> pd.Series:
    """Without spaces, percent signs and the like, and with any minus sign in front."""
    text = text.str.normalize("NFKC").str.replace(r"[\s'’%]", "", regex=True).str.replace("−", "-")
    return text.str.replace(r"^\((.+)\)$", r"-\1", regex=True).str.replace(r"^(.+)-$", r"-\1", regex=True)


def _is_ambiguous(by_mark: Readings) -> bool:
    return len(by_mark) == 2 and not (by_mark["."] == by_mark[","]).all()


def _mark_shown(readings: Mapping[Hashable, Readings]) -> str | None:
    shown = {next(iter(by_mark)) for by_mark in readings.values() if len(by_mark) == 1}
    return shown.pop() if len(shown) == 1 else None


def _preferring(mark: str | None, by_mark: Readings) -> pd.Series:
    return by_mark[mark] if mark in by_mark else next(iter(by_mark.values()))


def _refuse_non_number(values: pd.Series) -> None:
    digits = _digits(values.astype(str))
    misfits = min((values[~digits.map(form.fullmatch).astype(bool)] for form in _SPELLING.values()), key=len)
    raise DataError(
        f"Column {values.name!r} is not all numbers in one spelling: see {misfits.iloc[0]!r} in row {misfits.index[0]}."
    )
