"""A file as a table of text."""

from os import PathLike

import pandas as pd

from idealpy.errors import DataError


def read_table(source: str | PathLike[str] | pd.DataFrame) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source
    try:
        return pd.read_csv(source, dtype=str, keep_default_na=False, na_values=[""]).dropna(how="all")
    except (OSError, ValueError) as error:
        raise DataError(f"Cannot read {source}: {error}") from error


def typed(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its columns of numbers as numbers."""

    def convert(column: pd.Series) -> pd.Series:
        numbers = pd.to_numeric(column, errors="coerce")
        return numbers if numbers.count() == column.count() else column

    return frame.apply(convert)
