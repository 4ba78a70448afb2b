"""Spells of absence: someone who missed the item before may still be away, and that says nothing new of them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from idealpy.data.cells import Cells
from idealpy.models.base import Draws

PROPENSITY_SD = 1.5  # between items: a spell nearly always lasts within a day, and often ends overnight


@dataclass(frozen=True, eq=False)
class Spells:
    """`order` has the items in order of time. `follows_absence` marks the cells whose person missed their last one."""

    cells: Cells
    order: np.ndarray
    follows_absence: np.ndarray

    @classmethod
    def of(cls, cells: Cells, absent: np.ndarray, labels: Sequence[str]) -> Self:
        """The items stay in the order given, unless that of their labels shows more spells, as in a shuffled file."""
        given = list(range(len(labels)))
        by_label = sorted(given, key=lambda item: _with_numbers(labels[item]))
        orders = np.array([given] if by_label == given else [given, by_label])
        readings = [cls(cells, order, _follows(cells, absent, order)) for order in orders]
        return max(readings, key=lambda spells: np.sum(spells.follows_absence & absent))

    def within(self, persons: np.ndarray, items: np.ndarray, cells: Cells) -> "Spells":
        """For the persons and items that two masks keep, whose cells are `cells`."""
        position = items.cumsum() - 1
        kept = persons[self.cells.person] & items[self.cells.item]
        return Spells(cells, position[self.order[items[self.order]]], self.follows_absence[kept])

    def prolong(self, outcomes: np.ndarray, absent: int, draws: Draws, rng: np.random.Generator) -> None:
        """Let the absences in `outcomes`, an array (draw, cell) that was drawn without spells, run on."""
        was_absent = np.zeros((len(outcomes), self.cells.person.max() + 1), dtype=bool)
        for cells, person, stay in self._in_turn(draws):
            still_away = was_absent[:, person] & (rng.random((len(outcomes), len(person))) < stay)
            outcomes[:, cells][still_away] = absent
            was_absent[:, person] = outcomes[:, cells] == absent

    def prolong_chances(self, chances: np.ndarray, draws: Draws) -> None:
        """The same for the chances of absence."""
        was_absent = np.zeros((len(chances), self.cells.person.max() + 1))
        for cells, person, stay in self._in_turn(draws):
            chances[:, cells] += (1 - chances[:, cells]) * was_absent[:, person] * stay
            was_absent[:, person] = chances[:, cells]

    def _in_turn(self, draws: Draws) -> Iterator[tuple[slice, np.ndarray, np.ndarray]]:
        """Each item's cells, their persons, and in each draw the chance that a spell lasts."""
        edges = np.searchsorted(self.cells.item, np.arange(len(self.order) + 1))
        stay = chance_of_lasting(draws["spell_propensity"])
        for item in self.order:
            cells = slice(edges[item], edges[item + 1])
            yield cells, self.cells.person[cells], stay[:, item, None]


def chance_of_lasting(propensity: np.ndarray) -> np.ndarray:
    return -np.expm1(-np.exp(propensity))


def _follows(cells: Cells, absent: np.ndarray, order: np.ndarray) -> np.ndarray:
    in_time = np.lexsort((order.argsort()[cells.item], cells.person))
    earlier, later = in_time[:-1], in_time[1:]
    follows = np.zeros(len(cells), dtype=bool)
    follows[later] = absent[earlier] & (cells.person[earlier] == cells.person[later])
    return follows


def _with_numbers(label: str) -> list[tuple[int, str]]:
    """A key by which "V9" comes before "V10"."""
    return [(len(part) if part.isdigit() else 0, part) for part in re.split(r"(\d+)", label)]
