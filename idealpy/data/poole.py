"""Poole and Rosenthal's matrices: fixed-width `.ord` text, and the same as tables, mostly in Stata's format."""

import re

import numpy as np
import pandas as pd

from idealpy.data.congress import STATES, party_name
from idealpy.data.ids import as_text, fold
from idealpy.errors import DataError, listing

# The header is 36 characters, not bytes: congress, id, state code, district, state, party, two flags and the name.
_LINE = re.compile(r"([ \d]{2}\d)([ \d]{4}\d)([ \d]\d)([ \d]{2}).{7}([ \d]{3}\d).{2}(.{11})(\d+)", re.ASCII)
_COLUMNS = ["cong", "id", "state", "dist", "party", "name"]
_OTHER_NAMES = {"congress": "cong", "idno": "id", "icpsr": "id", "district": "dist", "cd": "dist"}
_VOTE_COLUMN = re.compile(r"(v|var)(\d+)")
_MOST_ID_COLUMNS = 9
_MOST_SENATORS = 3.5  # for each state on average, with those who replaced others


def parse_ord(text: str) -> pd.DataFrame:
    """A table with the columns of Poole's Stata files."""
    rows: list[list[str]] = []
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        if not line.strip(" \t\x1a"):
            continue
        match = _LINE.fullmatch(line.rstrip())
        if not match or any(" " in field.strip() for field in match.groups()[:5]):
            raise DataError(f"Line {number} is not 36 characters of ids and name followed by digits: {line[:50]!r}.")
        if rows and len(match[7]) != len(rows[0][6]):
            raise DataError(f"Line {number} has {len(match[7])} votes, and the first has {len(rows[0][6])}.")
        rows.append([field.strip() for field in match.groups()])
    if not rows:
        raise DataError("The .ord file has no lines.")
    casts = np.frombuffer("".join(row[6] for row in rows).encode(), np.uint8).reshape(len(rows), -1) - ord("0")
    people = pd.DataFrame([[*(int(field or 0) for field in row[:5]), row[5]] for row in rows], columns=_COLUMNS)
    return people.join(pd.DataFrame(casts, columns=[f"V{k}" for k in range(1, casts.shape[1] + 1)]))


def is_pooles(frame: pd.DataFrame) -> bool:
    names = _plain_names(frame)
    return {"cong", "id"} <= set(names) and any(map(_VOTE_COLUMN.fullmatch, names))


def from_poole(frame: pd.DataFrame, chamber: str | None) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A matrix as a long table of cast codes with Voteview's columns, and a table of its people."""
    frame = frame.set_axis(_plain_names(frame), axis=1)
    if missing := [name for name in _COLUMNS if name not in frame and name != "dist"]:
        raise DataError(f"This looks like one of Poole's files, but lacks the columns {listing(missing)}.")
    numbers = _rollnumbers(list(frame.columns))
    people = pd.DataFrame(
        {
            "icpsr": frame["id"].astype(object).map(as_text),
            "name": frame["name"].astype(object).map(as_text),
            "party": frame["party"].astype(object).map(party_name),
            "state": _whole(frame["state"]).map(STATES).fillna("?").astype(str),
            "congress": _whole(frame["cong"]),
            "chamber": _chamber(frame, chamber),
        }
    )
    item, person = np.indices((len(numbers), len(frame))).reshape(2, -1)  # the order that cells are kept in
    casts = people[["congress", "chamber", "icpsr"]].astype("category").iloc[person]
    rollnumber = pd.Categorical([*numbers.values()]).take(item)
    return casts.assign(rollnumber=rollnumber, cast_code=frame[[*numbers]].to_numpy().ravel("F")), people


def _plain_names(frame: pd.DataFrame) -> list[str]:
    names = [fold(name) for name in frame.columns]
    return [name if _OTHER_NAMES.get(name) in names else _OTHER_NAMES.get(name, name) for name in names]


def _whole(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column.astype(object), errors="coerce").fillna(0).astype(int)


def _rollnumbers(names: list[str]) -> dict[str, int]:
    """V5 is the fifth roll call. Stata's own names, such as var10, count the columns of ids too."""
    matches = [match for match in map(_VOTE_COLUMN.fullmatch, names) if match]
    if by_roll_call := {match[0]: int(match[2]) for match in matches if match[1] == "v"}:
        return by_roll_call
    first = min(int(match[2]) for match in matches)
    ids = first - 1 if first <= _MOST_ID_COLUMNS + 1 else names.index(matches[0][0])
    return {match[0]: int(match[2]) - ids for match in matches}


def _chamber(frame: pd.DataFrame, given: str | None) -> str:
    """Senators have no district. With no such column, the user's word counts, or else the size of the delegations."""
    if "dist" in frame:
        return "House" if _whole(frame["dist"]).any() else "Senate"
    return given or (
        "House" if frame.groupby(["cong", "state"], observed=True).size().mean() > _MOST_SENATORS else "Senate"
    )
