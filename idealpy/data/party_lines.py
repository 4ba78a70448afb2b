"""The instruction that a person's party gave on an item. Each function returns one for every cell."""

from collections.abc import Mapping, Sequence
from hashlib import sha256
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.codes import EMPTY, NAY, WORDS, YEA, Codes, codebook
from idealpy.data.frames import Parts
from idealpy.data.ids import as_text, fold, locate_all
from idealpy.errors import DataError, check_known, listing

UNRECORDED, FREE, NAY_LINE, YEA_LINE, WITHHOLD = range(5)
LINES = {"free": FREE, "nay": NAY_LINE, "yea": YEA_LINE, "withhold": WITHHOLD}
_CLEAR_LEAD = 2  # votes; one member's vote is not a line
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
    cells = parts.cells
    line = np.full(len(cells), FREE, dtype=np.int8)
    for party, names in zip(_party_positions(parts, list(leaders)), leaders.values(), strict=True):
        names = list(names) if pd.api.types.is_list_like(names) else [names]
        in_party, by_item = cells.party == party, np.full(len(parts.items), FREE, dtype=np.int8)
        followers = in_party.copy()
        for leader in dict.fromkeys(locate_all(parts.persons, parts.person_ids, names)):
            # A leader is under the line of those listed before them alone, whether they vote or not.
            own = cells.person == leader
            line[own & in_party] = by_item[cells.item[own & in_party]]
            followers &= ~own
            sets_line = own & np.isin(cells.state, (YEA, NAY)) & (by_item[cells.item] == FREE)
            by_item[cells.item[sets_line]] = np.where(cells.state[sets_line] == YEA, YEA_LINE, NAY_LINE)
        line[followers] = by_item[cells.item[followers]]
    return line


def from_majorities(parts: Parts) -> np.ndarray:
    """On each item a party's members are called in turn. Each one's line is the side that clearly leads so far.

    Counting a person's own vote would make those who turn out seem loyal. Counting all the others would use each pair
    of votes twice, once for each member's line, and give intervals that are too narrow.
    """
    cells = parts.cells
    order = np.argsort(_turns(parts), kind="stable")
    side = pd.Series(((cells.state == YEA).astype(int) - (cells.state == NAY))[order])
    lead = np.empty(len(cells), dtype=int)
    lead[order] = side.groupby(party_and_item(parts)[order]).cumsum() - side
    return lines_where(parts, yea=lead >= _CLEAR_LEAD, nay=lead <= -_CLEAR_LEAD)


def _turns(parts: Parts) -> np.ndarray:
    """Numbers that shuffle the persons anew on each item. They depend on the labels alone, and stored fits on them."""
    person, item = (
        np.array([int.from_bytes(sha256(label.encode()).digest()[:8]) | 1 for label in table.index], dtype=np.uint64)
        for table in (parts.persons, parts.items)
    )
    return person[parts.cells.person] * item[parts.cells.item]  # modulo 2**64


def party_and_item(parts: Parts) -> np.ndarray:
    """For each cell, a number that it shares with its party's other cells on its item."""
    return (parts.cells.party.astype(np.int64) + 1) * len(parts.items) + parts.cells.item


def lines_where(parts: Parts, *, yea: np.ndarray, nay: np.ndarray) -> np.ndarray:
    """Each cell's line, from two masks. Those with no party, and independents, have none."""
    unwhipped = np.isin(parts.cells.party, [-1, *map(parts.parties.index, independents(parts.parties))])
    return np.select([unwhipped, yea, nay], [FREE, YEA_LINE, NAY_LINE], FREE).astype(np.int8)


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
