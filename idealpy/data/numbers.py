"""Columns of text as the numbers or dates that they spell."""

import re
import unicodedata
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from pandas.api.extensions import take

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
_EITHER_SPELLING = re.compile("|".join(spelling.pattern for spelling in _SPELLING.values()))
_CODE = re.compile(r"[+-]?0\d")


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
        if values.dtype.kind != "O":
            continue
        readings[name] = _readings(values, leading_zeros=False)
        if not readings[name] and len(filled := _filled(values)) and look_like_dates(filled):
            with suppress(DataError):
                result[name] = as_dates(filled, dayfirst).reindex(frame.index)
    mark = decimal or _mark_shown(readings)
    for name, by_mark in readings.items():
        if by_mark and (mark or not _is_ambiguous(by_mark)):
            result[name] = _preferring(mark, by_mark)
    return result


def as_amounts(frame: pd.DataFrame, total: Hashable | None, decimal: str | None) -> pd.DataFrame:
    """The parts of an electorate, and any total, as numbers. Unless they are percentages, `12.480` is a count."""
    check_option("decimal", decimal, (None, ".", ","), DataError)
    spelt = [name for name in frame if frame[name].dtype.kind == "O" and frame[name].notna().any()]
    readings = {name: _readings(frame[name]) for name in spelt}
    for name in spelt:
        if not readings[name]:
            _refuse_non_number(frame[name].dropna())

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
    return bool(_readings(column))


def _stripped(column: pd.Series) -> pd.Series:
    return column.astype(object).map(lambda value: value.strip() if isinstance(value, str) else value).infer_objects()


def _filled(values: pd.Series) -> pd.Series:
    values = values.dropna()
    return values[~values.astype(str).str.lower().isin(EMPTY)]


def _readings(values: pd.Series, leading_zeros: bool = True) -> Readings:
    codes, distinct = pd.factorize(values)
    digits = []
    for value in distinct.tolist():
        digits.append(text := _digits(value))
        if isinstance(text, str) and not (
            _EITHER_SPELLING.fullmatch(text) and (leading_zeros or not _CODE.match(text))
        ):
            return {}
    readings = {}
    for mark, spelling in _SPELLING.items():
        if all(spelling.fullmatch(text) for text in digits if isinstance(text, str)):
            numbers = pd.to_numeric([_with_point(text, mark) for text in digits])
            readings[mark] = pd.Series(take(numbers, codes, allow_fill=True), values.index)
    return readings if any(series.notna().any() for series in readings.values()) else {}


def _digits(value: object) -> str | float:
    """Text without spaces, percent signs and the like, and with any minus sign in front. A number stays one."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return value
    text = re.sub(r"[\s'’%]", "", unicodedata.normalize("NFKC", str(value))).replace("−", "-")
    if text.lower() in EMPTY:
        return np.nan
    return re.sub(r"^\((.+)\)$|^(.+)-$", r"-\1\2", text) if text[-1] in ")-" else text


def _with_point(digits: str | float, mark: str) -> str | float:
    return digits.replace(_THOUSANDS[mark], "").replace(",", ".") if isinstance(digits, str) else digits


def _is_ambiguous(by_mark: Readings) -> bool:
    return len(by_mark) == 2 and not np.array_equal(by_mark["."], by_mark[","], equal_nan=True)


def _mark_shown(readings: Mapping[Hashable, Readings]) -> str | None:
    shown = {next(iter(by_mark)) for by_mark in readings.values() if len(by_mark) == 1}
    return shown.pop() if len(shown) == 1 else None


def _preferring(mark: str | None, by_mark: Readings) -> pd.Series:
    return by_mark[mark] if mark in by_mark else next(iter(by_mark.values()))


def _refuse_non_number(values: pd.Series) -> None:
    digits = values.astype(object).map(_digits)
    fits = (
        digits.map(lambda d, form=form: not isinstance(d, str) or bool(form.fullmatch(d)))
        for form in _SPELLING.values()
    )
    misfits = values[~max(fits, key=sum)]
    misfits = misfits if len(misfits) else values
    raise DataError(
        f"Column {values.name!r} is not all numbers in one spelling: see {misfits.iloc[0]!r} in row {misfits.index[0]}."
    )
