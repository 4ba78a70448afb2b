"""The period to which each item belongs: the columns `period`, a label, and `period_time`, a number."""

from collections.abc import Hashable

import numpy as np
import pandas as pd

from idealpy.data.dates import as_dates
from idealpy.data.ids import as_text, column_list
from idealpy.errors import DataError, ModelError, listing


def with_periods(items: pd.DataFrame, column: Hashable, freq: str | None) -> pd.DataFrame:
    values = items[column_list(items, [column])[0]]
    if values.isna().any():
        raise DataError(f"These items have no {column!r}: {listing(items.index[values.isna()])}.")
    if freq is not None:
        dates = as_dates(values).dt.tz_localize(None)
        try:
            periods = pd.PeriodIndex(dates, freq=freq)
        except ValueError as error:
            raise DataError(f'freq={freq!r} is not a frequency, such as "Y", "Q" or "M". {error}') from None
        # pandas does not group a multiple such as "2Y", so count those from the first period.
        time = (periods.asi8 - periods.asi8.min()) // periods.freq.n
        starts = pd.PeriodIndex.from_ordinals(periods.asi8.min() + time * periods.freq.n, freq=periods.freq)
        return items.assign(period=starts.astype(str), period_time=starts.asi8 / periods.freq.n)
    if isinstance(values.dtype, pd.CategoricalDtype) and values.cat.ordered:
        return items.assign(period=values.astype(object).map(as_text), period_time=values.cat.codes.astype(float))
    numbers = pd.to_numeric(values.astype(object), errors="coerce")
    if pd.api.types.is_datetime64_any_dtype(values) or numbers.isna().any():
        raise DataError(
            f"Column {column!r} has values like {as_text(values.iloc[0])!r}, whose spacing is not plain. "
            'For dates give freq="Y", "Q" or "M"; otherwise use numbers or an ordered pd.Categorical.'
        )
    return items.assign(
        period=numbers.astype(int) if (numbers % 1 == 0).all() else numbers, period_time=numbers.astype(float)
    )


def periods_of(items: pd.DataFrame) -> tuple[np.ndarray, pd.Index, np.ndarray]:
    """Each item's position among the periods, and their labels and times in order."""
    if "period_time" not in items or items["period_time"].isna().any():
        raise ModelError('Dynamics need a period for every item. Give them with votes.with_periods("column").')
    times, first, position = np.unique(items["period_time"].to_numpy(float), return_index=True, return_inverse=True)
    if not len(times) == items["period"].nunique() == len(items[["period", "period_time"]].drop_duplicates()):
        raise ModelError("These votes' periods were set in different ways. Call with_periods after joining them.")
    return position, pd.Index(items["period"].iloc[first]), times
