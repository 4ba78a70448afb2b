"""`Votes`: who did what on which item."""

import warnings
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from idealpy.data import combining, frames, party_lines, periods
from idealpy.data.cells import Cells, item_tally, renumber
from idealpy.data.codes import ABSENT, NAY, ROLL_CALL, YEA, Codes, level_names
from idealpy.data.files import Source
from idealpy.data.frames import Parts
from idealpy.data.ids import Columns, as_text, column_list, locate_all, name_list
from idealpy.data.lookalikes import lookalikes
from idealpy.data.tables import choose, details_from, join
from idealpy.errors import DataError, DataWarning, check_known, listing


class Votes:
    """Roll calls or ratings. Immutable: each method returns a new one.

    Each person-item cell is `yea`, `nay`, `abstain`, `absent` or `ineligible`; for ratings, ordered
    levels take the place of the first three. Make one with `from_long`, `from_wide` or a reader.
    """

    def __init__(self, parts: Parts) -> None:
        if not isinstance(parts, Parts):
            raise DataError("Make Votes with Votes.from_long(frame, ...) or Votes.from_wide(frame, ...).")
        self._parts = parts

    @classmethod
    def from_long(
        cls,
        frame: pd.DataFrame,
        *,
        person: Columns,
        item: Columns,
        vote: Hashable,
        party: Hashable | None = None,
        info: Columns = (),
        codes: Codes | None = None,
        levels: Iterable[object] | None = None,
        blank: str | None = None,
        order: Hashable | None = None,
        switchers: str = "merge",
    ) -> Self:
        """From a table with a row for each vote.

        `person` and `item` name one column each, or a list. `info` names columns that describe
        persons or items. `codes` maps states to values, as in `{"yea": [1], "nay": [2]}`, and `levels`
        lists the values of a rating, lowest first. An empty cell or a missing row is ineligible
        unless `blank="absent"`; or "absent_in_office", within each person's span of records, by the column `order`.
        `switchers="split"` makes a person of each party that someone sat for.
        """
        described = [
            name
            for name in column_list(frame, [*name_list(info), *name_list(order)])
            if name not in column_list(frame, item)
        ]
        parts = frames.from_long(frame, person, item, vote, party, described, codes, level_names(levels))
        when = frames.item_times(parts.items, order) if blank == frames.IN_OFFICE else None
        return cls(frames.settle(parts, blank, switchers, when))._pointing_out_lookalikes()

    @classmethod
    def from_wide(
        cls,
        frame: pd.DataFrame,
        *,
        person: Columns | None = None,
        party: Hashable | None = None,
        info: Columns = (),
        codes: Codes | None = None,
        levels: Iterable[object] | None = None,
        blank: str | None = None,
        switchers: str = "merge",
    ) -> Self:
        """From a table with a column for each item. `person=None` means its index; the rest is as in `from_long`."""
        parts = frames.from_wide(frame, person, party, info, codes, level_names(levels))
        return cls(frames.settle(parts, blank, switchers, np.arange(len(parts.items))))._pointing_out_lookalikes()

    @classmethod
    def concat(cls, pieces: "Iterable[Votes]") -> Self:
        """Join successive sets of votes, such as Congresses, on the persons' ids."""
        parts = [piece.parts if isinstance(piece, Votes) else None for piece in pieces]
        if not parts or None in parts:
            raise DataError("concat takes a list of Votes.")
        return cls(combining.concat([piece for piece in parts if piece]))

    @property
    def parts(self) -> Parts:
        """The arrays and tables behind the data, for idealpy's own use."""
        return self._parts

    @property
    def cells(self) -> Cells:
        return self._parts.cells

    @property
    def persons(self) -> pd.DataFrame:
        """What is known of each person, indexed by label."""
        return self._parts.persons.copy(deep=False)

    @property
    def items(self) -> pd.DataFrame:
        """What is known of each item, indexed by label."""
        return self._parts.items.copy(deep=False)

    @property
    def levels(self) -> tuple[str, ...]:
        """The ordered responses, lowest first."""
        return self._parts.levels

    @property
    def is_ratings(self) -> bool:
        return self.levels != ROLL_CALL

    @property
    def shape(self) -> tuple[int, int]:
        return len(self._parts.persons), len(self._parts.items)

    def counts(self) -> pd.Series:
        """The number of cells in each state."""
        absent, *responses = np.bincount(self.cells.state - ABSENT, minlength=len(self.levels) + 1)
        counts = dict(zip(self.levels, responses, strict=True))
        if not self.is_ratings:
            counts = {name: counts[name] for name in ("yea", "nay", "abstain")}
        ineligible = max(0, self.shape[0] * self.shape[1] - len(self.cells))
        return pd.Series(counts | {"absent": absent, "ineligible": ineligible}, name="cells")

    def to_frame(self) -> pd.DataFrame:
        """A row for each eligible cell: person, item, vote (the state's name) and party."""
        cells, parts = self.cells, self._parts
        columns = {
            "person": (cells.person, parts.persons.index),
            "item": (cells.item, parts.items.index),
            "vote": (cells.state, [*self.levels, "absent"]),
            "party": (cells.party, [*parts.parties, None]),
        }
        return pd.DataFrame({name: pd.array(labels, str).take(codes) for name, (codes, labels) in columns.items()})

    def lookalikes(self) -> pd.DataFrame:
        """Pairs of persons, or of parties, that may be one spelt two ways. `rename` merges them."""
        return lookalikes(self._parts)

    def _pointing_out_lookalikes(self) -> Self:
        if len(pairs := self.lookalikes()):
            shown = listing((f"{row.name!r} and {row.other!r}" for row in pairs.itertuples()), 4)
            advice = "They are kept apart: votes.lookalikes() lists them, and votes.rename(...) merges them."
            warnings.warn(f"These may be one spelt two ways: {shown}. {advice}", DataWarning, stacklevel=3)
        return self

    def select(self, *, persons: Any = None, items: Any = None) -> Self:
        """Keep some persons and items, each given by labels or ids, or by a mask such as `votes.items.year > 2000`."""
        parts = self._parts
        keep_persons = choose(parts.persons, parts.person_ids, persons)
        keep_items = choose(parts.items, parts.item_ids, items)
        if keep_persons.all() and keep_items.all():
            return self
        cells = self.cells.take(keep_persons[self.cells.person] & keep_items[self.cells.item])
        if not len(cells):
            raise DataError("No votes are left after this selection.")
        cells = renumber(renumber(cells, "person", keep_persons.cumsum() - 1), "item", keep_items.cumsum() - 1)
        kept = replace(parts, cells=cells, persons=parts.persons[keep_persons], items=parts.items[keep_items])
        return type(self)(frames.show_party(kept))

    def trim(self, *, min_votes: int = 20, lopsided: float = 0.025) -> Self:
        """Drop items whose minority is under `lopsided` of the votes, then persons with under `min_votes` votes.

        Yeas and nays count as votes; for ratings, every rating does, and the minority is all but the commonest.
        """
        if not 0 <= lopsided <= 0.5:
            raise DataError(f"lopsided is the minority's share, from 0 to 0.5, not {lopsided!r}.")
        cast = self.cells.take(self.is_vote())
        tally = item_tally(cast.item, cast.state, self.shape[1], len(self.levels))
        total = tally.sum(axis=1)
        items = (total - tally.max(axis=1)) / np.maximum(total, 1) >= lopsided
        votes = np.bincount(cast.person[items[cast.item]], minlength=self.shape[0])
        return self.select(persons=votes >= min_votes, items=items)

    def is_vote(self) -> np.ndarray:
        """Which cells hold a yea, a nay or a rating."""
        state = self.cells.state
        return state >= 0 if self.is_ratings else (state == YEA) | (state == NAY)

    def rename(self, *, persons: Mapping | None = None, parties: Mapping | None = None) -> Self:
        """Give persons or parties new names. Those that end with the same name become one."""
        parts = self._parts
        if parties:
            new = {as_text(old): as_text(name) for old, name in parties.items()}
            check_known("party", new, parts.parties)
            position, names = pd.factorize(np.array([new.get(old, old) for old in parts.parties]))
            parts = replace(
                parts,
                cells=renumber(parts.cells, "party", position),
                parties=tuple(map(str, names)),
                persons=parts.persons.replace({"party": new}),
                positive_party=new.get(parts.positive_party or "", parts.positive_party),
            )
        if persons:
            if parts.grouped:
                raise DataError("Rename persons or parties before by_group, not after.")
            labels = np.array(parts.persons.index, dtype=object)
            labels[locate_all(parts.persons, parts.person_ids, list(persons))] = [*map(as_text, persons.values())]
            table = parts.persons.groupby(pd.Index(labels, name="person", dtype=str), sort=False).first()
            cells = renumber(parts.cells, "person", table.index.get_indexer(labels))
            parts = frames.settle(replace(parts, cells=cells, persons=table))
        return type(self)(frames.show_party(parts))

    def with_persons(self, frame: Source) -> Self:
        """Add columns to `persons` from a table or file, matching rows by an id, a `person` column or the index.

        A column named `party` sets the party of each person whose party it changes.
        """
        parts = self._parts
        frame = details_from(frame, ["person", *parts.person_ids, "party"])
        by_first_id = parts.by_id and parts.person_ids[0] in frame  # names change their spelling
        persons = join(parts.persons, parts.person_ids[:1] if by_first_id else parts.person_ids, frame)
        if "party" in frame:
            new = [as_text(party) for party in persons["party"]]
            old = [as_text(party) for party in (parts.persons["party"] if parts.parties else [""] * len(new))]
            parties = tuple(dict.fromkeys([*parts.parties, *filter(None, new)]))
            changed = pd.Index(parties).get_indexer([a if a != b else "" for a, b in zip(new, old, strict=True)])
            party = np.where(changed[self.cells.person] < 0, self.cells.party, changed[self.cells.person])
            parts = replace(parts, cells=replace(self.cells, party=party.astype(np.int32)), parties=parties)
        terms = parts.terms.drop(columns=frame.columns.difference(parts.person_ids), errors="ignore")
        return type(self)(frames.show_party(replace(parts, persons=persons, terms=terms)))

    def with_items(self, frame: Source) -> Self:
        """Add columns to `items` from a table or file, matching rows by an id, an `item` column or the index."""
        parts = self._parts
        frame = details_from(frame, ["item", *parts.item_ids])
        return type(self)(replace(parts, items=join(parts.items, parts.item_ids, frame)))

    def with_periods(self, column: Hashable, freq: str | None = None) -> Self:
        """Give each item a period: from a column of `items` with numbers, or with dates and a `freq` like "Y"."""
        return type(self)(replace(self._parts, items=periods.with_periods(self._parts.items, column, freq)))

    def by_group(self, column: Hashable = "party") -> Self:
        """The same votes with each person replaced by their group, so that a fit gives each group one ideal point."""
        return type(self)(combining.by_group(self._parts, column))

    def with_party_lines(
        self, frame: pd.DataFrame | None = None, codes: Codes | None = None, *, leaders: Mapping | None = None
    ) -> Self:
        """Record what each party told its members to do: yea, nay, withhold or free.

        Give a `frame` with a row for each party and a column for each item, or `leaders={party: person}`.
        A party, item or cell left out is a free vote.
        """
        if frame is not None and leaders is None:
            line = party_lines.from_table(self._parts, frame, codes)
        elif frame is None and leaders:
            line = party_lines.from_leaders(self._parts, leaders)
        else:
            raise DataError("Give either a table of parties by items, or leaders={party: person}.")
        return type(self)(replace(self._parts, cells=replace(self.cells, line=line)))

    def __eq__(self, other: object) -> bool:
        """Whether both record the same votes and parties, in whatever order."""
        if not isinstance(other, Votes):
            return NotImplemented
        mine, theirs = (v.to_frame().sort_values(["person", "item", "vote"], ignore_index=True) for v in (self, other))
        return self.levels == other.levels and mine.equals(theirs)

    def __repr__(self) -> str:
        lines = [
            f"Votes: {self.shape[0]:,} persons, {self.shape[1]:,} items",
            "  " + ", ".join(f"{name} {count:,}" for name, count in self.counts().items()),
        ]
        if self._parts.parties:
            sizes = self._parts.persons["party"].value_counts()
            lines.append("  parties: " + listing((f"{name} {size}" for name, size in sizes.items()), 8))
        return "\n".join(lines)
