"""Tables of persons."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_table
from idealpy.analysis.notes import over_time
from idealpy.analysis.summaries import interval, summarise, vote_draws, with_details
from idealpy.data.cells import main_party
from idealpy.data.codes import ABSENT
from idealpy.errors import check_count, check_option
from idealpy.models.base import Draws, thinned
from idealpy.models.design import Design


@marked_table
def ideal_points(fit: xr.DataTree, prob: float = 0.9) -> pd.DataFrame:
    """A row for each person (and period, and dimension): the mean, sd and equal-tailed interval, ranks and counts.

    Rank 1 is the lowest ideal point among those serving. `n_votes` counts yeas and nays, or ratings, on the items kept.
    `gap` flags a period, within someone's span, in which they have no record; it has no rank. Nor has someone with no
    vote on a divided item, who is placed by the prior and their absences alone.
    """
    design, draws = vote_draws(fit)
    return over_time(_person_table(design, draws, prob), design)


def _person_table(design: Design, draws: Draws, prob: float) -> pd.DataFrame:
    x, side = draws["ideal_point"], design.side
    table = row_labels(design).assign(**summarise(x, prob))
    for name, ranks in zip(
        ("rank_median", "rank_lower", "rank_upper"), interval(rank_draws(design, x), prob, "nearest"), strict=True
    ):
        column = pd.Series(ranks.ravel().astype(int))
        table[name] = column if design.ranked.all() else column.astype("Int64").where(column > 0)
    for name, counted in (("n_votes", design.votes.is_vote()), ("n_absent", design.votes.cells.state == ABSENT)):
        table[name] = np.bincount(side.cell_row[counted], minlength=side.n_rows).repeat(side.dims)
    if side.periods is not None:
        table["gap"] = ~side.served.repeat(side.dims)
    return with_person_details(table, design)


@marked_table
def ideal_point_draws(fit: xr.DataTree, n: int = 100) -> pd.DataFrame:
    """`n` evenly spaced draws as a tidy table. Run a second-stage regression on each `draw`, and pool the results."""
    check_count("n", n, 1)
    design, draws = vote_draws(fit)
    x, labels = thinned(draws, n)["ideal_point"], row_labels(design)
    table = pd.DataFrame({"draw": np.arange(len(x))}).merge(labels, how="cross").assign(ideal_point=x.ravel())
    return over_time(with_person_details(table, design), design)


def with_person_details(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The table, and then what is known of each row's person: in that period, if it has periods."""
    if design.side.periods is None:
        return with_details(table, design.votes.persons)
    keys = pd.MultiIndex.from_frame(row_labels(design)[["person", "period"]].iloc[:: design.model.dims])
    return with_details(table, row_details(design).set_axis(keys))


def row_details(design: Design) -> pd.DataFrame:
    """What is known of each row's person in its period. In a gap, that is what was known before it."""
    parts, side = design.votes.parts, design.side
    details = parts.persons.iloc[side.row_person]
    if side.periods is None:
        return details
    has_cells = np.bincount(side.cell_row, minlength=side.n_rows) > 0
    with_cells = np.maximum.accumulate(np.arange(side.n_rows) * has_cells)
    if parts.parties:
        party = row_parties(design)[with_cells]
        details = details.assign(party=pd.array([*parts.parties, None], str).take(party))
    if parts.terms.size:
        term = np.zeros(side.n_rows, dtype=int)
        term[side.cell_row] = parts.cells.term  # that of the period's last item
        details = details.assign(**parts.terms.iloc[term[with_cells]].set_axis(details.index))
    return details


def row_parties(design: Design) -> np.ndarray:
    """Each row's most frequent party, as a position among the parties; -1 for none."""
    parts, side = design.votes.parts, design.side
    return main_party(replace(parts.cells, person=side.cell_row), side.n_rows, parts.parties)


def row_labels(design: Design) -> pd.DataFrame:
    """The person, and any period and dimension, of each ideal point in a flattened draw."""
    side = design.side
    labels = {"person": design.votes.persons.index[side.row_person].repeat(side.dims)}
    if side.periods is not None:
        labels["period"] = side.periods[side.row_period].repeat(side.dims)
    if side.dims > 1:
        labels["dimension"] = np.tile(np.arange(1, side.dims + 1), side.n_rows)
    return pd.DataFrame(labels)


def by_period(design: Design) -> list[np.ndarray]:
    """The rows of those who are ranked in each period. A static fit has one."""
    periods = design.side.periods
    groups = (ranked_rows(design, period) for period in ([None] if periods is None else periods))
    return [rows for rows in groups if len(rows)]


def ranked_rows(design: Design, period: Any) -> np.ndarray:
    rows = design.side.rows_at(period)
    return rows[design.ranked[rows]]


def rank_draws(design: Design, x: np.ndarray) -> np.ndarray:
    """Each ideal point's rank in each draw, among those serving at the time; 0 in a gap, or with no votes."""
    ranks = np.zeros(x.shape, dtype=np.int32)
    for rows in by_period(design):
        np.put_along_axis(ranks, rows[x[:, rows].argsort(axis=1)], np.arange(1, len(rows) + 1)[:, None], axis=1)
    return ranks


def one_dimension(table: pd.DataFrame, dimension: int) -> pd.DataFrame:
    check_option("dimension", dimension, table["dimension"].unique().tolist() if "dimension" in table else [1])
    return table[table["dimension"] == dimension] if "dimension" in table else table


def cross_section(fit: xr.DataTree, prob: float, dimension: int, period: Any) -> pd.DataFrame:
    """The rows of `ideal_points` for one dimension, and for those ranked in one period; by default, the last."""
    design, draws = vote_draws(fit)
    return one_dimension(_person_table(design, draws, prob), dimension).iloc[ranked_rows(design, period)]
