"""Facts of the US Congress, as Voteview codes them: parties, states, and which way its scale runs."""

import numpy as np
import pandas as pd

from idealpy.data.ids import as_text

PRESIDENTS_STATE = "USA"
PARTIES = {
    1: "Federalist",
    13: "Democratic-Republican",
    22: "Adams",
    26: "Anti-Masonic",
    29: "Whig",
    37: "Constitutional Unionist",
    44: "Nullifier",
    46: "States' Rights",
    100: "D",
    108: "Anti-Lecompton Democrat",
    112: "Conservative",
    114: "Readjuster",
    117: "Readjuster Democrat",
    200: "R",
    203: "Unconditional Unionist",
    206: "Unionist",
    208: "Liberal Republican",
    213: "Progressive Republican",
    300: "Free Soil",
    310: "American",
    326: "National Greenbacker",
    328: "I",
    329: "Independent Democrat",
    331: "Independent Republican",
    340: "Populist",
    347: "Prohibitionist",
    354: "Silver Republican",
    355: "Union Labor",
    356: "Union Labor",
    370: "Progressive",
    380: "Socialist",
    402: "Liberal",
    403: "Law and Order",
    522: "American Labor",
    523: "American Labor (La Guardia)",
    537: "Farmer-Labor",
    555: "Jackson",
    603: "Independent Whig",
    1060: "Silver",
    1111: "Liberty",
    1116: "Conservative Republican",
    1275: "Anti-Jackson",
    1346: "Jackson Republican",
    3333: "Opposition",
    3334: "Opposition (36th)",
    4000: "Anti-Administration",
    4444: "Union",
    5000: "Pro-Administration",
    6000: "Crawford Federalist",
    7000: "Jackson Federalist",
    7777: "Crawford Republican",
    8000: "Adams-Clay Federalist",
    8888: "Adams-Clay Republican",
}
# The main parties on each side of NOMINATE's first dimension.
_HIGH, _LOW = (1, 22, 26, 29, 200, 1275, 3333, 5000, 8000, 8888), (13, 44, 100, 555, 1346, 4000, 7777)
_SIDES = {PARTIES[code]: side for side, codes in ((1.0, _HIGH), (-1.0, _LOW)) for code in codes}
_BY_REGION = {
    1: "CT ME MA NH RI VT",
    11: "DE NJ NY PA",
    21: "IL IN MI OH WI",
    31: "IA KS MN MO NE ND SD",
    40: "VA AL AR FL GA LA MS NC SC TX",
    51: "KY MD OK TN DC WV",
    61: "AZ CO ID MT NV NM UT WY",
    71: "CA OR WA",
    81: "AK HI",
    99: PRESIDENTS_STATE,
}
STATES = {code: state for first, states in _BY_REGION.items() for code, state in enumerate(states.split(), first)}


def party_name(code: object) -> str:
    text = as_text(code)
    return PARTIES.get(int(text), text) if text.isdecimal() else text


def conventional_lean(persons: pd.DataFrame) -> np.ndarray | None:
    """Each member's distance from the others' mean, by NOMINATE or else by party; None if neither tells any apart."""
    scores = pd.to_numeric(persons.get("nominate_dim1", pd.Series(np.nan, persons.index)), errors="coerce")
    if scores.count() < len(persons) / 2 and "party" in persons:
        scores = persons["party"].map(_SIDES).astype(float)
    return (scores - scores.mean()).fillna(0).to_numpy() if scores.nunique() > 1 else None


def same_member(members: pd.DataFrame) -> np.ndarray:
    """For rows with an icpsr, a number that is the same for the same person, in order of appearance.

    Someone who changes party gets a new icpsr. They keep their bioguide id, and the icpsr's last four digits.
    """
    members = members.reset_index(drop=True)
    keys = [members["icpsr"]]
    if "state" in members:
        in_congress = members["state"] != PRESIDENTS_STATE  # a president who sat before is left apart
        surname = members["name"].str.upper().str.extract(r"(\w+)")[0]
        keys.append((surname + " " + members["state"] + " " + members["icpsr"].str[-4:]).where(in_congress))
        keys += [members["bioguide_id"].where(in_congress)] if "bioguide_id" in members else []
    first, before = members.index.to_series(), pd.Series()
    while not first.equals(before):
        before = first
        for key in keys:
            first = first.groupby(key).transform("min").fillna(first).astype(int)
    return pd.factorize(first)[0]
