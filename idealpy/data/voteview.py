"""Roll calls of the US Congress, as Voteview publishes them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.congress import party_name
from idealpy.data.files import Layout, Source, read_table
from idealpy.data.ids import as_text, column_list, encode, fold, unique_labels
from idealpy.data.members import SITTING, with_members
from idealpy.data.numbers import typed
from idealpy.data.poole import from_poole, is_pooles
from idealpy.data.sources import TEXT_TABLES, files_at, reading
from idealpy.data.votes import Votes
from idealpy.errors import DataError, check_option, listing

ITEM_ID = [*SITTING, "rollnumber"]
_VOTES = [*ITEM_ID, "icpsr", "cast_code"]
_MEMBERS = ["icpsr", "bioname", "party_code", "state_abbrev"]
_IDS = [*ITEM_ID, "icpsr", "party_code"]
_CHAMBERS = ("Senate", "House")
_AS_NUMBERS = Layout(labelled=())


def read_voteview(
    votes: Source,
    members: Source | None = None,
    rollcalls: Source | None = None,
    *,
    congress: int | Iterable[int] | None = None,
    chamber: str | None = None,
    presidents: bool = False,
    paired: str = "vote",
    switchers: str = "merge",
) -> Votes:
    """Read Voteview's votes, or one of Poole's matrices (.ord or .dta), and for details the members and rollcalls.

    `congress`, one or several, and `chamber` pick from files that hold more. Presidents' announced positions are left
    out unless `presidents=True`. Paired and announced positions count as votes unless `paired="absent"`. Someone who
    changed party is one person, unless `switchers="split"` keeps their ids apart.
    """
    chamber = chamber and str(chamber).title()
    check_option("chamber", chamber, (None, *_CHAMBERS), DataError)
    frame, people = read_table(votes, _VOTES, _AS_NUMBERS), []
    if is_pooles(frame):
        frame, own_people = from_poole(frame, chamber)
        people.append(own_people)
    frame = _chosen(_columns(frame, _VOTES, "votes"), congress, chamber)
    if members is not None:
        people.append(_members(read_table(members, _MEMBERS, _AS_NUMBERS), frame["congress"].dropna().unique()))
    all_people = pd.concat(people) if people else None
    data = with_members(_from_casts(frame, paired), all_people, presidents=presidents, switchers=switchers)
    return data if rollcalls is None else data.with_items(_rollcalls(rollcalls, data))


def is_voteview(path: Path) -> bool:
    """Whether a file is one for `read_voteview`."""
    file = files_at(path)[0]
    if file.kind in TEXT_TABLES:
        with reading(file), file.open_text() as text:
            return "cast_code" in text.read(10_000).lower()
    return file.kind == ".ord" or (file.kind == ".dta" and is_pooles(read_table(path, (), _AS_NUMBERS)))


def from_matrix(casts: np.ndarray, people: pd.DataFrame, details: pd.DataFrame, **sitting: Any) -> Votes:
    """From a matrix of cast codes, whose items are numbered from 1, and the details of its people and items."""
    person, item = np.indices(casts.shape).reshape(2, -1)
    ids = people["icpsr"].map(as_text)
    frame = pd.DataFrame({"icpsr": ids.to_numpy()[person], "rollnumber": item + 1, "cast_code": casts.ravel()})
    votes = _from_casts(frame.assign(**sitting), "vote")
    votes = with_members(votes, people.assign(icpsr=ids), presidents=False, switchers="merge")
    return votes.with_items(details.set_axis(votes.items.index))


def _from_casts(frame: pd.DataFrame, paired: str) -> Votes:
    check_option("paired", paired, ("vote", "absent"), DataError)
    codes = {"yea": [1], "nay": [6], "abstain": [7, 8], "absent": [9], "ineligible": [0]}
    codes["yea" if paired == "vote" else "absent"] += [2, 3]
    codes["nay" if paired == "vote" else "absent"] += [4, 5]
    for name in ITEM_ID:
        if (lacking := frame[name].isna() & frame["cast_code"].notna()).any():
            raise DataError(f"These rows have a cast code but no {name}: {listing(frame.index[lacking])}.")
    try:
        data = Votes.from_long(frame, person="icpsr", item=ITEM_ID, vote="cast_code", codes=codes)
    except DataError as error:
        cause = str(error).splitlines()[0]  # without the advice, which is about the options of other readers
        raise DataError(f"{cause} Voteview has one cast code, from 0 to 9, for each icpsr and roll call.") from None
    items = typed(data.items, ["congress", "rollnumber"])
    items = items.set_axis(pd.Index(unique_labels(_item_labels(items)), name="item"))
    return Votes(replace(data.parts, items=items, item_ids=("rollnumber", *SITTING)))


def _columns(frame: pd.DataFrame, needed: list[str], kind: str) -> pd.DataFrame:
    """The table with Voteview's spelling of its names and its ids."""
    try:
        found = column_list(frame, needed)
    except DataError as error:
        raise DataError(f"This is not a Voteview {kind} file. {error}") from None
    names = {name: as_text(name).lower().replace(" ", "_") for name in frame} | dict(zip(found, needed, strict=True))
    frame = frame.rename(columns=names)
    return frame.assign(**{name: _in_one_spelling(frame[name]) for name in _IDS if name in frame})


def _in_one_spelling(column: pd.Series) -> pd.Categorical:
    """Whatever the case, and without the marks that a spreadsheet may have put in."""
    codes, spellings = encode(column)
    plain = pd.Index([*map(fold, spellings)], dtype=str).str.replace(r"[\W_]|^0+(?=.)", "", regex=True).str.title()
    if column.name == "chamber" and (unknown := ~plain.isin([*_CHAMBERS, "President", ""])).any():
        raise DataError(f"A chamber is Senate, House or President, not {spellings[unknown.argmax()]!r}.")
    position, names = pd.factorize(plain.where(plain != ""))
    return pd.Categorical.from_codes(np.append(position, -1).astype(np.int32)[codes], names)


def _chosen(frame: pd.DataFrame, congress: int | Iterable[int] | None, chamber: str | None) -> pd.DataFrame:
    for name, wanted in (("congress", congress), ("chamber", chamber)):
        if wanted is None:
            continue
        values = [as_text(value) for value in (wanted if pd.api.types.is_list_like(wanted) else [wanted])]  # type: ignore[union-attr]
        present = list(frame[name].dropna().unique())
        if missing := [value for value in values if value not in present]:
            raise DataError(f"The votes have no {name} {listing(missing)}. They have {listing(present, 12)}.")
        frame = frame[frame[name].isin(values)]
    return frame


def _members(frame: pd.DataFrame, congresses: Sequence[str]) -> pd.DataFrame:
    frame = _columns(frame, _MEMBERS, "members")
    if "congress" in frame:
        if missing := [number for number in congresses if number not in frame["congress"].cat.categories]:
            raise DataError(f"The members file lacks Congress {listing(missing)}. Give the one of the same Congress.")
        frame = frame[frame["congress"].isin(congresses)]
    first = pd.DataFrame(
        {
            "icpsr": frame["icpsr"].astype(object).map(as_text),
            "name": frame["bioname"].astype(object).map(as_text),
            "party": frame["party_code"].astype(object).map(party_name),
            "state": frame["state_abbrev"].astype(str).str.strip().str.upper(),
        }
    )
    rest = frame.drop(columns=["icpsr", "bioname", "state_abbrev"])
    rest = rest.astype({name: str for name in _IDS if name in rest})
    return first.join(typed(rest, decimal="."))


def _rollcalls(source: Source, votes: Votes) -> pd.DataFrame:
    details = _columns(read_table(source, [*ITEM_ID, "date"], _AS_NUMBERS), ITEM_ID, "rollcalls")
    details = details.assign(item=_item_labels(details)).drop(columns=ITEM_ID)
    details = details[details["item"].isin(votes.items.index)]
    if details.empty:
        raise DataError(f"The rollcalls file has none of these roll calls, such as {votes.items.index[0]}.")
    return typed(details, details.columns.drop("item"), decimal=".")


def _item_labels(items: pd.DataFrame) -> list[str]:
    keys = zip(*(items[name].tolist() for name in ITEM_ID), strict=True)
    return [f"{str(chamber)[:1]}{congress}-{rollnumber}" for congress, chamber, rollnumber in keys]
