"""Roll calls of the US Congress, as Voteview publishes them."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.files import Source, file_kind, open_text, read_table, reading
from idealpy.data.ids import as_text, column_list, unique_labels
from idealpy.data.numbers import typed
from idealpy.data.poole import STATES, parse_ord, split_stata
from idealpy.data.votes import Votes
from idealpy.errors import DataError, check_option, listing

PARTY_NAMES = {"100": "D", "200": "R", "328": "I"}
ITEM_ID = ["congress", "chamber", "rollnumber"]
_PRESIDENTS_STATE = "USA"
_PRESIDENTS_IDS = range(99_800, 100_000)  # used only where no members file says who is who


def read_voteview(
    votes: Source,
    members: Source | None = None,
    rollcalls: Source | None = None,
    *,
    presidents: bool = False,
    paired: str = "vote",
) -> Votes:
    """Read Voteview's votes (CSV, .ord or Poole's .dta) and, for details, its members and rollcalls files.

    Presidents' announced positions are left out unless `presidents=True`. Paired and announced
    positions count as votes unless `paired="absent"`.
    """
    people = None if members is None else _members(read_table(members, ["icpsr"]))
    if not isinstance(votes, pd.DataFrame) and file_kind(votes) in (".ord", ".dta"):
        frame, own_people = from_poole(*_read_poole(Path(votes).expanduser()))
        people = own_people if people is None else pd.concat([own_people, people])
    else:
        frame = _columns(read_table(votes, ["icpsr"]), [*ITEM_ID, "icpsr", "cast_code"], "votes")
    data = from_casts(frame, people, presidents=presidents, paired=paired)
    if rollcalls is None:
        return data
    details = _columns(read_table(rollcalls, ITEM_ID), ITEM_ID, "rollcalls")
    labels = [_item_label(*key) for key in details[ITEM_ID].itertuples(index=False)]
    return data.with_items(typed(details.drop(columns=ITEM_ID)).assign(item=labels))


def is_voteview(path: Path) -> bool:
    """Whether a file is one for `read_voteview`."""
    kind = file_kind(path)
    if kind == ".dta":
        return {"cong", "id"} <= set(read_table(path).columns)
    if kind in (".csv", ".tsv", ".txt"):
        with reading(path), open_text(path) as file:
            return "cast_code" in file.handle.read(10_000).lower()
    return kind == ".ord"


def from_casts(
    frame: pd.DataFrame, people: pd.DataFrame | None, *, presidents: bool = False, paired: str = "vote"
) -> Votes:
    """From a long table of cast codes, and a table of people with icpsr, name, party and state."""
    check_option("paired", paired, ("vote", "absent"), DataError)
    codes = {"yea": [1], "nay": [6], "abstain": [7, 8], "absent": [9], "ineligible": [0]}
    codes["yea" if paired == "vote" else "absent"] += [2, 3]
    codes["nay" if paired == "vote" else "absent"] += [4, 5]
    data = Votes.from_long(frame, person="icpsr", item=ITEM_ID, vote="cast_code", codes=codes)
    ids = data.persons["icpsr"]
    labels = list(ids)
    is_president = pd.to_numeric(ids, errors="coerce").isin(_PRESIDENTS_IDS)
    if people is not None:
        people = people.assign(icpsr=people["icpsr"].astype(object).map(as_text)).drop_duplicates("icpsr", keep="last")
        listed = ids.isin(people["icpsr"])
        if (~listed & ~is_president).mean() > 0.1:
            raise DataError(
                f"The members file lacks icpsr {listing(ids[~listed])}. Is it for the same Congress and chamber?"
            )
        data = data.with_persons(people)
        labels = _person_labels(data.persons)
        is_president = (data.persons["state"] == _PRESIDENTS_STATE).where(listed, is_president)
    items = typed(data.items, ["congress", "rollnumber"])
    item_labels = [_item_label(*key) for key in items[ITEM_ID].itertuples(index=False)]
    parts = replace(
        data.parts,
        persons=data.persons.set_axis(pd.Index(labels, name="person")),
        items=items.set_axis(pd.Index(unique_labels(item_labels), name="item")),
        person_ids=("icpsr",) if people is None else ("icpsr", "name"),
        item_ids=("rollnumber", "congress", "chamber"),
        positive_party="R",
        by_id=True,
    )
    return Votes(parts).select(persons=None if presidents else ~is_president.to_numpy(dtype=bool))


def from_poole(casts: np.ndarray, table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One of Poole's matrices as the two tables that `from_casts` takes."""
    state = table["state"].map(STATES).fillna("?").astype(str)
    people = pd.DataFrame(
        {"icpsr": table["id"], "name": table["name"], "party": table["party"].map(party_name), "state": state}
    )
    chamber = "House" if table["dist"].any() else "Senate"
    return _long(casts, people).assign(
        congress=np.repeat(table["cong"].to_numpy(), casts.shape[1]), chamber=chamber
    ), people


def from_matrix(
    casts: np.ndarray, people: pd.DataFrame, labels: Sequence[str], details: pd.DataFrame, **options: Any
) -> Votes:
    """From a matrix of cast codes, with its own labels and details for the items."""
    votes = from_casts(_long(casts, people).assign(congress=0, chamber="?"), people, **options)
    items = details.assign(rollnumber=range(1, len(labels) + 1)).set_axis(pd.Index(unique_labels(labels), name="item"))
    return Votes(
        replace(votes.parts, items=items, item_ids=tuple(name for name in votes.parts.item_ids if name in items))
    )


def _long(casts: np.ndarray, people: pd.DataFrame) -> pd.DataFrame:
    person, item = np.indices(casts.shape).reshape(2, -1)
    return pd.DataFrame(
        {"icpsr": people["icpsr"].to_numpy()[person], "rollnumber": item + 1, "cast_code": casts.ravel()}
    )


def _read_poole(path: Path) -> tuple[np.ndarray, pd.DataFrame]:
    if file_kind(path) == ".dta":
        return split_stata(read_table(path))
    with reading(path), open_text(path) as file:
        text = file.handle.read()
    return parse_ord(text)


def party_name(code: object) -> str:
    return PARTY_NAMES.get(as_text(code), as_text(code))


def _columns(frame: pd.DataFrame, needed: list[str], kind: str) -> pd.DataFrame:
    try:
        column_list(frame, needed)
    except DataError as error:
        raise DataError(f"This is not a Voteview {kind} file. {error}") from None
    return frame.rename(columns=lambda name: as_text(name).lower())


def _members(frame: pd.DataFrame) -> pd.DataFrame:
    frame = _columns(frame, ["icpsr", "bioname", "party_code", "state_abbrev"], "members")
    first = pd.DataFrame(
        {
            "icpsr": frame["icpsr"].astype(str),
            "name": frame["bioname"].astype(str),
            "party": [party_name(code) for code in frame["party_code"]],
            "state": frame["state_abbrev"].astype(str).str.strip().str.upper(),
        }
    )
    rest = frame.drop(columns=["icpsr", "bioname", "state_abbrev", "congress", "chamber"], errors="ignore")
    return first.join(typed(rest))


def _person_labels(persons: pd.DataFrame) -> list[str]:
    """Labels like "CRUZ (R TX)", with the first name, and then the id, where two would be the same."""
    name = persons["name"].fillna("")
    tag = " (" + persons["party"].fillna("?") + " " + persons["state"].fillna("?") + ")"
    labels = (name.str.split(",").str[0].str.strip() + tag).where(name != "", persons["icpsr"])
    for longer in (
        name.str.replace(r"(, \S+).*", r"\1", regex=True) + tag,
        name + " " + persons["icpsr"] + tag,
    ):
        labels = labels.where(~labels.duplicated(keep=False), longer)
    return list(labels)


def _item_label(congress: object, chamber: object, rollnumber: object) -> str:
    return f"{as_text(chamber)[:1].upper()}{as_text(congress)}-{as_text(rollnumber)}"
