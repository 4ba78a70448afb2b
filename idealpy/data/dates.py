"""Dates, however they are spelt, so long as they can mean only one thing."""

import warnings

import pandas as pd
from pandas.tseries.api import guess_datetime_format

from idealpy.errors import DataError


def as_dates(values: pd.Series) -> pd.Series:
    if pd.api.types.is_datetime64_any_dtype(values):
        return values
    if pd.api.types.is_numeric_dtype(values):
        raise DataError(
            f"Column {values.name!r} holds numbers, not dates. Leave out freq=, or use pd.to_datetime first."
        )
    text = values.astype(str).str.strip()
    samples = text.dropna().drop_duplicates()
    with warnings.catch_warnings(action="ignore"):
        guesses = {
            guess_datetime_format(s, dayfirst=first)
            for s in samples.iloc[:: len(samples) // 20 + 1]
            for first in (False, True)
        }
    # Nobody writes the year, the day and then the month; or the month first, with dots.
    formats = sorted(f for f in guesses if f and not f.startswith(("%Y-%d", "%Y/%d", "%Y.%d", "%Y%d", "%m.%d")))
    readings = [pd.to_datetime(text, format=each, errors="coerce") for each in formats]
    whole = [dates for dates in readings if dates.count() == text.count()]
    if not whole:
        unread = text[max(readings, key=pd.Series.count).isna() & text.notna()] if readings else samples
        raise DataError(f"Column {values.name!r} is not all dates in one spelling: see {unread.iloc[0]!r}.")
    for other in whole[1:]:
        if not other.equals(whole[0]):
            example = text[(other != whole[0]) & text.notna()].iloc[0]
            raise DataError(
                f"In column {values.name!r}, {example!r} could have its day or its month first. "
                "Convert the column with pd.to_datetime(..., dayfirst=True or False)."
            )
    return whole[0]
