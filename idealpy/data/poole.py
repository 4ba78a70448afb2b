"""Poole and Rosenthal's matrices: fixed-width `.ord` text, and the same in Stata's format."""

import re

import numpy as np
import pandas as pd

from idealpy.errors import DataError

# The header is 36 characters, not bytes: congress, id, state code, district, state, party, two flags and the name.
_LINE = re.compile(r"([ \d]{2}\d)([ \d]{4}\d)([ \d]\d)([ \d]{2}).{7}([ \d]{3}\d).{2}(.{11})(\d+)", re.ASCII)
_COLUMNS = ["cong", "id", "state", "dist", "party", "name"]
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
    99: "USA",
}
STATES = {code: state for first, states in _BY_REGION.items() for code, state in enumerate(states.split(), first)}


def parse_ord(text: str) -> tuple[np.ndarray, pd.DataFrame]:
    """The cast codes, and a table of people with the columns of Poole's Stata files."""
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
    return casts, people


def split_stata(frame: pd.DataFrame) -> tuple[np.ndarray, pd.DataFrame]:
    frame = frame.rename(columns=str.lower)
    casts = frame.filter(regex=r"^v\d+$")
    if casts.empty or not set(_COLUMNS) <= set(frame):
        raise DataError(
            f"This is not one of Poole's files, which have the columns {', '.join(_COLUMNS)}, V1, V2 and so on."
        )
    return casts.to_numpy(), frame[_COLUMNS]
