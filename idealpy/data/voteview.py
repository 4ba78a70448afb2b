"""Roll calls of the US Congress, as Voteview publishes them."""

from dataclasses import replace
from os import PathLike

import pandas as pd

from idealpy.data.files import read_table, typed
from idealpy.data.ids import as_text, column_list, unique_labels
from idealpy.data.votes import Votes
from idealpy.errors import DataError, check_option, listing

PARTY_NAMES = {"100": "D", "200": "R", "328": "I"}
ITEM_ID = ["congress", "chamber", "rollnumber"]
_PRESIDENTS_STATE = "USA"
_PRESIDENTS_IDS = range(99_800, 100_000)  # used only where no members file says who is who

type Source = str | PathLike[str] | pd.DataFrame


def read_voteview(
    votes: Source,
    members: Source | None = None,
    rollcalls: Source | None = None,
    *,
    presidents: bool = False,
    paired: str = "vote",
) -> Votes:
    """Read Voteview's votes file and, for names, parties and descriptions, its members and rollcalls files.

    Presidents' announced positions are left out unless `presidents=True`. Paired and announced
    positions count as votes unless `paired="absent"`.
    """
    frame = _columns(read_table(votes), [*ITEM_ID, "icpsr", "cast_code"], "votes")
    people = None if members is None else _members(read_table(members))
    data = from_casts(frame, people, presidents=presidents, paired=paired)
    if rollcalls is None:
        return data
    details = _columns(read_table(rollcalls), ITEM_ID, "rollcalls")
    labels = [_item_label(*key) for key in details[ITEM_ID].itertuples(index=False)]
    return data.with_items(typed(details.drop(columns=ITEM_ID)).assign(item=labels))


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
        people = people.assign(icpsr=people["icpsr"].map(as_text)).drop_duplicates("icpsr", keep="last")
        listed = ids.isin(people["icpsr"])
        if (~listed & ~is_president).mean() > 0.1:
            raise DataError(
                f"The members file lacks icpsr {listing(ids[~listed])}. Is it for the same Congress and chamber?"
            )
        data = data.with_persons(people)
        labels = _person_labels(data.persons)
        is_president = (data.persons["state"] == _PRESIDENTS_STATE).where(listed, is_president)
    items = data.items.astype({"congress": int, "rollnumber": int})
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
