"""Days on which much of one party is away: an effect for each party on each item, in the hurdle's hazard."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import null_space

from idealpy.data.cells import Cells
from idealpy.data.party_lines import independents
from idealpy.data.votes import Votes

FEWEST_MEMBERS = 5
MOST_PARTIES = 12  # each adds a parameter for every item
_CLEARLY = 3  # standard errors


@dataclass(frozen=True, eq=False)
class PartyDays:
    """`of_person` is a place in `parties`. Those in none of them have the place after the last, and no effect."""

    parties: list[str]
    of_person: np.ndarray

    @classmethod
    def of(cls, votes: Votes) -> Self:
        """For the largest parties, if there are two or more. One alone could not be told from the item's own effect."""
        if not votes.parts.parties:
            return cls.none(votes.shape[0])
        party = votes.persons["party"]
        sizes = party.value_counts().sort_index()
        sizes = sizes.drop(independents(sizes.index))
        parties = sorted(sizes[sizes >= FEWEST_MEMBERS].nlargest(MOST_PARTIES).index)
        return cls.among(parties if len(parties) > 1 else [], party)

    @classmethod
    def among(cls, parties: list[str], party: pd.Series) -> Self:
        place = pd.Index(parties).get_indexer(party)
        return cls(parties, np.where(place < 0, len(parties), place))

    @classmethod
    def none(cls, n_persons: int) -> Self:
        return cls([], np.zeros(n_persons, dtype=int))

    @cached_property
    def contrasts(self) -> np.ndarray:
        """Orthonormal columns that span the effects whose mean over members is zero, with a row for each place.

        They are turned so that the data measure each one apart from the others.
        """
        if not self.parties:
            return np.zeros((1, 0))
        sizes = np.bincount(self.of_person, minlength=len(self.parties))[: len(self.parties)]
        basis = null_space(sizes[None])
        _, turn = np.linalg.eigh(basis.T * sizes @ basis)
        return np.pad(basis @ turn, ((0, 1), (0, 0)))

    def show_in(self, cells: Cells, absent: np.ndarray, order: np.ndarray) -> bool:
        """Whether a party that is unusually absent on one item clearly tends to be so on the next in `order`.

        A day away does that. Avoiding a bill need not, and there a party's effect would only compete with ideology.
        """
        if not self.parties:
            return False
        shape = len(order), len(self.parties) + 1
        group = np.ravel_multi_index((cells.item, self.of_person[cells.person]), shape)
        members, missing = (np.bincount(group, counted, np.prod(shape)).reshape(shape) for counted in (None, absent))
        by_item = missing.sum(axis=1, keepdims=True) / members.sum(axis=1, keepdims=True).clip(1)
        excess = (missing - members * by_item)[order, :-1]
        excess -= excess.mean(axis=0)
        agreement = np.vecdot(excess[1:], excess[:-1])
        return bool(agreement.sum() > _CLEARLY * np.linalg.norm(agreement))

    def draw(self, sd: np.ndarray, n_items: int, rng: np.random.Generator) -> np.ndarray:
        """The effects from their prior, of shape (1, party, item)."""
        return self.effects(rng.normal(0, sd, (1, n_items, self.contrasts.shape[1])))

    def effects(self, along_contrasts: np.ndarray) -> np.ndarray:
        """From an array (draw, item, contrast) to one (draw, party, item)."""
        return self.contrasts[:-1] @ along_contrasts.mT

    def in_cells(self, effects: np.ndarray, person: np.ndarray, item: np.ndarray) -> np.ndarray:
        """Of shape (draw, cell)."""
        party = self.of_person[person]
        has_party = party < len(self.parties)
        return effects[:, party * has_party, item] * has_party
