"""The records of who did what on which item. A cell with no record is ineligible."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from idealpy.data.codes import ABSENT, BLANK
from idealpy.errors import DataError, listing

MAX_CELLS = 200_000_000


@dataclass(frozen=True, eq=False)
class Cells:
    """Parallel, read-only arrays. `person`, `item` and `party` are positions; a party of -1 is none."""

    person: np.ndarray
    item: np.ndarray
    state: np.ndarray
    party: np.ndarray
    line: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int8))  # see party_lines.py
    term: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int8))  # a row of `Parts.terms`, if it has any

    def __post_init__(self) -> None:
        for name in ("line", "term"):
            if len(getattr(self, name)) != len(self.state):
                object.__setattr__(self, name, np.zeros(len(self.state), np.int8))
        for values in self.arrays().values():
            values.flags.writeable = False

    def __len__(self) -> int:
        return len(self.state)

    def arrays(self) -> dict[str, np.ndarray]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    def take(self, which: np.ndarray) -> Self:
        return type(self)(**{name: values[which] for name, values in self.arrays().items()})

    def keys(self, n_persons: int) -> np.ndarray:
        """A number for each cell, ascending by item and then by person."""
        keys = self.item.astype(np.int64)
        keys *= n_persons
        keys += self.person
        return keys


def merge_repeats(cells: Cells, persons: Sequence[str], items: Sequence[str], levels: Sequence[str]) -> Cells:
    """One record a cell, in order of item and person. A real record outranks a blank or an ineligible one."""
    if len(cells) > MAX_CELLS:
        raise DataError(f"There are {len(cells):,} records; the limit is {MAX_CELLS:,}. Read a part at a time.")
    keys = cells.keys(len(persons))
    if (keys[1:] > keys[:-1]).all():
        return cells
    order = np.argsort(keys)
    del keys
    cells = cells.take(order)
    first = np.ones(len(cells), dtype=bool)
    first[1:] = (cells.person[1:] != cells.person[:-1]) | (cells.item[1:] != cells.item[:-1])
    if first.all():
        return cells
    cell = np.cumsum(first) - 1
    best = np.maximum.reduceat(cells.state, np.flatnonzero(first))[cell]
    clashes = np.flatnonzero((cells.state >= ABSENT) & (cells.state != best))
    if len(clashes):
        names = [*levels, "absent"]
        shown = (
            f"{persons[cells.person[k]]} on {items[cells.item[k]]} ({names[best[k]]} and {names[cells.state[k]]})"
            for k in clashes
        )
        raise DataError(
            f"The same person has different votes on the same item: {listing(shown)}.\n"
            "If two people share a name, or two items a number, give a list of columns that tells them apart."
        )
    winners = np.flatnonzero(cells.state == best)
    return cells.take(winners[np.lexsort((order[winners], cell[winners]))][np.diff(cell[winners], prepend=-1) > 0])


def fill_absences(cells: Cells, n_persons: int, n_items: int, when: np.ndarray | None = None) -> Cells:
    """Turn blank cells and missing records into absences, under the party of the person's nearest record.

    Given each item's time, only those between a person's first and last vote, abstention or absence.
    """
    if n_persons * n_items > MAX_CELLS:
        raise DataError(
            f"Counting blanks as absences would make {n_persons * n_items:,} cells; the limit is {MAX_CELLS:,}."
        )
    state = np.full((n_items, n_persons), BLANK, dtype=np.int8)
    state[cells.item, cells.person] = cells.state
    party = np.full(state.shape, -2, dtype=np.int32)
    party[cells.item, cells.person] = np.where(cells.state == BLANK, -2, cells.party)
    order = np.arange(n_items) if when is None else np.argsort(when, kind="stable")
    for before, after in (*pairwise(order), *pairwise(order[::-1])):
        np.copyto(party[after], party[before], where=party[after] == -2)
    stated = np.full(n_persons, -1, dtype=np.int32)  # for those whose every cell is blank
    stated[cells.person] = cells.party
    missed = state == BLANK
    if when is not None:
        seen, first, last = cells.take(cells.state >= ABSENT), np.full(n_persons, np.inf), np.full(n_persons, -np.inf)
        np.minimum.at(first, seen.person, when[seen.item])
        np.maximum.at(last, seen.person, when[seen.item])
        missed &= (first <= when[:, None]) & (when[:, None] <= last)
    state[missed] = ABSENT
    item, person = np.indices(state.shape, dtype=np.int32).reshape(2, -1)
    return Cells(person, item, state.ravel(), np.where(party == -2, stated, party).ravel())


def main_party(cells: Cells, n_persons: int, parties: Sequence[str]) -> np.ndarray:
    """Each person's most frequent party, ties going to the first in the alphabet; -1 for none."""
    base = len(parties) + 1
    pairs = cells.person.astype(np.int64) * base + cells.party + 1
    if n_persons * base <= len(cells):
        counts = np.bincount(pairs)
        pairs, counts = np.flatnonzero(counts), counts[counts > 0]
    else:  # a table of persons by parties would outgrow the data
        pairs, counts = np.unique(pairs, return_counts=True)
    tally = pd.DataFrame({"person": pairs // base, "party": pairs % base - 1, "count": counts}).query("party >= 0")
    tally = tally.assign(name=np.array(parties)[tally["party"]]).sort_values(["count", "name"], ascending=[False, True])
    return tally.groupby("person")["party"].first().reindex(range(n_persons), fill_value=-1).to_numpy()


def item_tally(item: np.ndarray, response: np.ndarray, n_items: int, n_responses: int) -> np.ndarray:
    """How often each item got each response."""
    place = item.astype(np.int64) * n_responses + response
    return np.bincount(place, minlength=n_items * n_responses).reshape(n_items, n_responses)


def renumber(cells: Cells, name: str, new_position: np.ndarray) -> Cells:
    """Move persons, items or parties to new positions. A position of -1 stays -1."""
    return replace(cells, **{name: np.append(new_position, -1).astype(np.int32)[getattr(cells, name)]})
