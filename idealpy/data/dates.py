"""Dates, however they are spelt, so long as they can mean only one thing."""

import re
import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from idealpy.errors import DataError

_DATE = re.compile(r"\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}.*|(\d{1,2}[ -])?[A-Za-z]{3,9}\.?[ -](\d{1,2},? )?\d{2,4}")
_ZONE = r"(\d:\d\d(?:[.,]\d+)?) ?(?:Z|[+-]\d\d:?(?:\d\d)?)$"  # left off: a vote's day is the day where it was cast
_SHORT_YEARS = ("%m/%d/%y", "%d/%m/%y", "%m-%d-%y", "%d-%m-%y", "%y-%m-%d", "%d.%m.%y", "%d-%b-%y", "%d %b %y")
# Nobody writes the year, the day and then the month; or the month first, with dots.
_UNUSED = ("%Y-%d", "%Y/%d", "%Y.%d", "%Y%d", "%m.%d")


def look_like_dates(values: pd.Series) -> bool:
    return all(map(_DATE.fullmatch, values.dropna().drop_duplicates().astype(str).str.strip()))


def as_dates(values: pd.Series, dayfirst: bool | None = None) -> pd.Series:
    """`dayfirst` settles dates like 01/02/2024. A year of two digits is the latest such year that has begun."""
    if pd.api.types.is_datetime64_any_dtype(values):
        return values
    if pd.api.types.is_numeric_dtype(values):
        raise DataError(f"Column {values.name!r} holds numbers, not dates. For periods, leave out freq=.")
    text = values.astype(str).str.strip().str.replace(_ZONE, r"\1", regex=True)
    readings = {form: _read(text, form) for form in _formats(text)}
    whole = {form: dates for form, dates in readings.items() if dates.count() == text.count()}
    if not whole:
        unread = text[max(readings.values(), key=pd.Series.count).isna() & text.notna()]
        raise DataError(f"Column {values.name!r} is not all dates in one spelling: see {unread.iloc[0]!r}.")
    first_field = {None: "%", True: "%d", False: "%m"}[dayfirst]
    first, *others = [whole[form] for form in whole if form.startswith(first_field)] or whole.values()
    for other in others:
        if not other.equals(first):
            example = text[(other != first) & text.notna()].iloc[0]
            raise DataError(
                f"In column {values.name!r}, {example!r} could have its day or its month first. "
                "Read the file with dayfirst=True or dayfirst=False, or convert the column with pd.to_datetime."
            )
    return first


def _formats(text: pd.Series) -> list[str]:
    distinct = text.dropna().drop_duplicates()
    samples = distinct.iloc[:: len(distinct) // 20 + 1]
    with warnings.catch_warnings(action="ignore"):
        guesses = {guess_datetime_format(sample, dayfirst=first) for sample in samples for first in (False, True)}
    if usable := sorted(form for form in guesses if form and not form.startswith(_UNUSED)):
        return usable
    return [form + time for form in _SHORT_YEARS for time in ("", " %H:%M", " %H:%M:%S")]


def _read(text: pd.Series, form: str) -> pd.Series:
    dates = pd.to_datetime(text, format=form, errors="coerce")
    if "%y" in form:
        return dates.mask(dates.dt.year > pd.Timestamp.now().year, dates - pd.DateOffset(years=100))
    return dates
