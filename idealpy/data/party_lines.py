"""The instruction that a person's party gave on an item. Each function returns one for every cell."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.codes import EMPTY, NAY, WORDS, YEA, Codes, codebook
from idealpy.data.frames import Parts
from idealpy.data.ids import as_text, fold, locate_all
from idealpy.errors import DataError, check_known, listing

UNRECORDED, FREE, NAY_LINE, YEA_LINE, WITHHOLD = range(5)
LINES = {"free": FREE, "nay": NAY_LINE, "yea": YEA_LINE, "withhold": WITHHOLD}
_WORDS = WORDS | {"free": "free, free vote, liberado, libre, frei, libero", "withhold": "withhold"}
_INDEPENDENT = (
    "I, Ind, Indep, Independent, Independents, Independente, Independiente, Indépendant, Indipendente, unaffiliated, "
    "no party, none, crossbench, fraktionslos, parteilos, NI, non-inscrit, non-inscrits, non-attached, aucun bloc, "
    "sem partido, S.Part., sin partido, misto"
)


def independents(parties: Sequence[str]) -> list[str]:
    """Those of the party names that stand for having no party."""
    names = {fold(name) for name in _INDEPENDENT.split(",")}
    return [party for party in parties if fold(party) in names]


def from_table(parts: Parts, frame: pd.DataFrame, codes: Codes | None) -> np.ndarray:
    """From a table with a row for each party and a column for each item. An empty cell is a free vote."""
    frame = frame.set_index("party") if "party" in frame else frame
    parties = _party_positions(parts, list(frame.index))
    items = locate_all(parts.items, parts.item_ids, list(frame.columns))
    book = dict.fromkeys(EMPTY, FREE) | {
        fold(word): line for name, line in LINES.items() for word in _WORDS[name].split(",")
    }
    book |= codebook(codes, LINES)
    values = frame.to_numpy(dtype=object)
    if unknown := sorted({as_text(value) for value in values.flat if fold(value) not in book}):
        raise DataError(
            f"These party lines have no known meaning: {listing(unknown)}.\n"
            'Say what they are, for example codes={"yea": [1], "nay": [2], "withhold": [5], "free": [3, 4]}.'
        )
    table = _all_free(parts)
    table[np.ix_(parties, items)] = [[book[fold(value)] for value in row] for row in values]
    return table[parts.cells.party, parts.cells.item]


def from_leaders(parts: Parts, leaders: Mapping[Any, Any]) -> np.ndarray:
    """From the vote of each party's leader, or of the first in a list of leaders who cast one."""
    cells, table = parts.cells, _all_free(parts)
    setter = np.full(table.shape, -1)
    for party, names in zip(_party_positions(parts, list(leaders)), leaders.values(), strict=True):
        names = list(names) if pd.api.types.is_list_like(names) else [names]
        for leader in locate_all(parts.persons, parts.person_ids, names)[::-1]:
            for state, line in ((YEA, YEA_LINE), (NAY, NAY_LINE)):
                items = cells.item[(cells.person == leader) & (cells.state == state)]
                table[party, items], setter[party, items] = line, leader
    # A leader cannot disagree with the line that they set, so their own vote says nothing of agreement.
    own = setter[cells.party, cells.item] == cells.person
    return np.where(own, np.int8(FREE), table[cells.party, cells.item])


def from_majorities(parts: Parts) -> np.ndarray:
    """The side that more than half of a party's sitting members took. One person alone has no line."""
    cells, table = parts.cells, _all_free(parts)
    place = cells.party.astype(np.int64) % len(table) * table.shape[1] + cells.item
    sitting = np.bincount(place, minlength=table.size)
    for state, line in ((YEA, YEA_LINE), (NAY, NAY_LINE)):
        np.putmask(table, (np.bincount(place, cells.state == state, table.size) > sitting / 2) & (sitting > 1), line)
    table[[-1, *(parts.parties.index(name) for name in independents(parts.parties))]] = FREE
    return table.flat[place]


def _all_free(parts: Parts) -> np.ndarray:
    """Parties by items. The last row is for those with no party."""
    return np.full((len(parts.parties) + 1, len(parts.items)), FREE, dtype=np.int8)


def _party_positions(parts: Parts, names: Sequence[object]) -> list[int]:
    if not parts.parties:
        raise DataError("Party lines need parties. Read the data with party=.")
    texts = [as_text(name) for name in names]
    check_known("party", texts, parts.parties)
    for name in texts:
        if texts.count(name) > 1:
            raise DataError(f"Party {name!r} is given more than once.")
    return [parts.parties.index(name) for name in texts]
