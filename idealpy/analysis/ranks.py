"""Who is where relative to whom: extremes, pivots and parties."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_number, marked_table
from idealpy.analysis.notes import over_time
from idealpy.analysis.persons import by_period, row_labels, row_parties, with_person_details
from idealpy.analysis.summaries import summarise, vote_draws
from idealpy.data.ids import as_text
from idealpy.errors import ModelError, check_known, check_option
from idealpy.models.design import Design


@marked_table
def rank_probabilities(fit: xr.DataTree, *, dimension: int = 1) -> pd.DataFrame:
    """Each person's chance of being the lowest, and the highest, of those serving in the period who have voted."""
    design, x = positions(fit, dimension)
    counts = {"p_lowest": np.zeros(x.shape[1]), "p_highest": np.zeros(x.shape[1])}
    for rows in by_period(design):
        np.add.at(counts["p_lowest"], rows[x[:, rows].argmin(axis=1)], 1 / len(x))
        np.add.at(counts["p_highest"], rows[x[:, rows].argmax(axis=1)], 1 / len(x))
    return with_person_details(_rows(design).assign(**counts)[design.ranked], design)


@marked_number
def probability_left_of(fit: xr.DataTree, person: Any, other: Any, *, dimension: int = 1, period: Any = None) -> float:
    """The chance that one person's ideal point is below another's. `period` defaults to the last that they share."""
    design, x = positions(fit, dimension)
    side = design.side
    pair = design.locate("person", [person, other])
    for name, position in zip((person, other), pair, strict=True):
        if not design.ranked[side.row_person == position].any():
            raise ModelError(f"{name} cast no vote on a divided item, so has no place in the order.")
    for rows in reversed(by_period(design) if period is None else [side.rows_at(period)]):
        first, second = (rows[side.row_person[rows] == each] for each in pair)
        if len(first) and len(second):
            return float(np.mean(x[:, first] < x[:, second]))
    raise ModelError(f"{person} and {other} did not serve together{'' if period is None else f' in {period}'}.")


@marked_table
def pivots(fit: xr.DataTree, quantile: float = 0.5, *, item: Any = None, dimension: int = 1) -> pd.DataFrame:
    """Each person's chance of being the pivot: the median by default, or the 60th of 100 for `quantile=0.6`.

    Only those eligible on an item count, and nobody who never voted. The chance is averaged over each period's items,
    unless `item` names one. An even number of members has two medians, who share the chance.
    """
    design, x = positions(fit, dimension)
    chance = pivot_chances(design, x, quantile, item)
    table = _rows(design).assign(probability=chance, estimate=x.mean(axis=0), order=design.side.row_period)
    table = table[chance > 0].sort_values(["order", "probability"], ascending=[True, False]).drop(columns="order")
    return with_person_details(table.reset_index(drop=True), design)


@marked_table
def pivot_position(
    fit: xr.DataTree, quantile: float = 0.5, prob: float = 0.9, *, item: Any = None, dimension: int = 1
) -> pd.DataFrame:
    """Where the pivot stands in each period, whoever it is. See `pivots`."""
    design, x = positions(fit, dimension)
    rows = np.column_stack(list(pivot_rows(design, x, quantile, item)))
    labels = _rows(design).iloc[rows[0]].drop(columns="person").reset_index(drop=True)
    table = labels.assign(quantile=quantile, **summarise(np.take_along_axis(x, rows, axis=1), prob))
    return over_time(table, design)


@marked_table
def party_medians(fit: xr.DataTree, prob: float = 0.9, *, dimension: int = 1) -> pd.DataFrame:
    """The median of each party's members who have voted, in each period."""
    design, x = positions(fit, dimension)
    labels, draws = _party_medians(design, x)
    return over_time(labels.assign(**summarise(draws, prob)), design)


@marked_table
def party_gap(fit: xr.DataTree, low: Any, high: Any, prob: float = 0.9, *, dimension: int = 1) -> pd.DataFrame:
    """The median of party `high` less that of party `low`, in each period in which both sit."""
    design, x = positions(fit, dimension)
    labels, draws = _party_medians(design, x)
    check_known("party", map(as_text, (low, high)), labels["party"].unique(), ModelError)
    first, second = (labels[labels["party"] == as_text(name)].reset_index() for name in (low, high))
    keys = ["period"] if "period" in labels else []
    pairs = first.merge(second, on=keys) if keys else first.merge(second, how="cross")
    gap = draws[:, pairs["index_y"]] - draws[:, pairs["index_x"]]
    return over_time(pairs[keys].assign(low=low, high=high, **summarise(gap, prob)), design)


def positions(fit: xr.DataTree, dimension: int) -> tuple[Design, np.ndarray]:
    """The design, and the draws (draw, row) along one dimension."""
    design, draws = vote_draws(fit)
    check_option("dimension", dimension, range(1, design.model.dims + 1))
    return design, draws["ideal_point"][..., dimension - 1]


def pivot_chances(design: Design, x: np.ndarray, quantile: float, item: Any = None) -> np.ndarray:
    chance = np.zeros(x.shape[1])
    for rows in pivot_rows(design, x, quantile, item):
        np.add.at(chance, rows, 1 / len(x))
    return chance


def pivot_rows(design: Design, x: np.ndarray, quantile: float, item: Any = None) -> Iterator[np.ndarray]:
    """For each period, the pivot's row in each draw. The draws take the period's items in turn."""
    if not 0 < quantile <= 1:
        raise ModelError(f"quantile is a share of the members, above 0 and at most 1, not {quantile!r}.")
    side, draw = design.side, np.arange(len(x))
    cell_item, cell_period = design.votes.cells.item, side.row_period[side.cell_row]
    wanted = design.ranked[side.cell_row]
    if item is not None:
        wanted &= cell_item == design.locate("item", [item])
    if not wanted.any():
        raise ModelError(f"Nobody who was eligible on {item} ever voted, so it has no pivot.")
    for period in np.unique(cell_period[wanted]):
        cells = wanted & (cell_period == period)
        rows, column = np.unique(side.cell_row[cells], return_inverse=True)
        items, position = np.unique(cell_item[cells], return_inverse=True)
        taken, turn = np.unique(draw * len(items) // len(x), return_inverse=True)
        eligible, used = np.zeros((len(taken), len(rows)), dtype=bool), np.isin(position, taken)
        eligible[np.searchsorted(taken, position[used]), column[used]] = True
        count = eligible.sum(axis=1)[turn]
        place = np.ceil(quantile * count - 1e-9).astype(int) - 1 + (quantile == 0.5) * (count % 2 == 0) * (draw % 2)
        yield rows[np.where(eligible[turn], x[:, rows], np.inf).argsort(axis=1)[draw, place]]


def _rows(design: Design) -> pd.DataFrame:
    return (
        row_labels(design).iloc[:: design.model.dims].drop(columns="dimension", errors="ignore").reset_index(drop=True)
    )


def _party_medians(design: Design, x: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
    parties = design.votes.parts.parties
    if not parties:
        raise ModelError("These data have no parties. Read them with party=, or add them with with_persons.")
    party = row_parties(design)
    groups = [rows[party[rows] == k] for rows in by_period(design) for k in np.unique(party[rows]) if k >= 0]
    labels = _rows(design).iloc[[rows[0] for rows in groups]].drop(columns="person").reset_index(drop=True)
    labels = labels.assign(party=[parties[party[rows[0]]] for rows in groups], n_members=[len(rows) for rows in groups])
    return labels, np.column_stack([np.median(x[:, rows], axis=1) for rows in groups])
