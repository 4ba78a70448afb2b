"""Rows of an election's table that are totals of other rows."""

import re

import numpy as np
import pandas as pd

from idealpy.data.ids import as_text, fold

_NEARLY_ALL = 0.9
_ODDS_AGAINST_CHANCE = 10_000
_TOTAL = re.compile(r"\b(sub-?)?(total[es]?|totaal|gesamt|insgesamt)\b|^(grandtotal|sum|summe)$")


def are_totals(amounts: pd.DataFrame, names: pd.DataFrame, election: np.ndarray) -> np.ndarray:
    """Which rows are named as totals, or are the sum of others: within an election, or over all."""
    values = amounts.fillna(0).to_numpy(float).round(6)
    found = np.zeros(len(values), dtype=bool)
    for rows in [*pd.Series(election).groupby(election).indices.values(), np.arange(len(values))]:
        while (more := _sums_among(values[left := rows[~found[rows]]])).any():  # regions first, and then the nation
            found[left[more]] = True
    for _, column in names.items():
        found |= column.isin([*filter(_says_total, column.unique())]).to_numpy()
    return found


def _says_total(name: object) -> bool:
    return bool(_TOTAL.search(" ".join(map(fold, as_text(name).split()))))


def _sums_among(values: np.ndarray) -> np.ndarray:
    if len(values) < 3:
        return np.zeros(len(values), dtype=bool)
    of_all_others = np.isclose(2 * values, values.sum(axis=0), rtol=0).all(axis=1) & values.any(axis=1)
    if of_all_others.any():
        return of_all_others
    return max(_sums_of_runs(values), _sums_of_runs(values[::-1])[::-1], key=np.sum)


def _sums_of_runs(values: np.ndarray) -> np.ndarray:
    """The rows that are the sum of those just above. A region of one district counts if larger ones fill the table."""
    length = _run_lengths(values)
    if (length > 1).any() and np.sum(length + (length > 0)) >= _NEARLY_ALL * len(values):
        return length > 0
    # Among thousands of small precincts, some are such a sum by chance.
    is_no_accident = values.clip(1).prod(axis=1) > _ODDS_AGAINST_CHANCE * len(values)
    return (length > 1) & is_no_accident


def _run_lengths(values: np.ndarray) -> np.ndarray:
    """For each row, how many of those just above add up to it; or 0."""
    above = (values.cumsum(axis=0) - values).round(6)
    row_with = {tuple(sums): row for row, sums in enumerate(above.tolist())}
    starts = [row_with.get(tuple(sums), row) for row, sums in enumerate((above - values).round(6).tolist())]
    return (np.arange(len(values)) - starts) * values.any(axis=1)
