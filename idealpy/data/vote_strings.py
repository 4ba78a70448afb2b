"""Fixed-width text: a name, and then a character for each vote."""

import re
from collections.abc import Sequence

import pandas as pd

from idealpy.errors import DataError

_NAME_THEN_DIGITS = re.compile(r"([^\t;|]*[^\t;|,\d ] *)(\d{3,})")


def are_vote_strings(lines: Sequence[str]) -> bool:
    """Whether every line ends in a run of digits, and the lines, the names or the runs are of one length."""
    matches = [_NAME_THEN_DIGITS.fullmatch(line.rstrip()) for line in lines if line.strip()]
    found = [match for match in matches if match]
    lengths = ({len(match[group]) for match in found} for group in (0, 1, 2))
    return len(found) == len(matches) > 1 and min(map(len, lengths)) == 1


def parse_vote_strings(text: str, votes_from: int | None) -> pd.DataFrame:
    """The column "person", and one for each item, numbered from 1. `votes_from` counts characters from 1."""
    lines = {number: line.rstrip() for number, line in enumerate(text.splitlines(), 1) if line.strip(" \t\x1a")}
    if votes_from is not None:
        records = {number: (line[: votes_from - 1], line[votes_from - 1 :]) for number, line in lines.items()}
    else:
        records = {number: _name_and_digits(line) for number, line in lines.items()}
        _require_equal_lengths(records)
    table = pd.DataFrame([list(votes) for _, votes in records.values()], index=list(records))
    table.columns += 1
    table.insert(0, "person", [name for name, _ in records.values()])
    return table


def _name_and_digits(line: str) -> tuple[str, str]:
    name = line.rstrip("0123456789")
    return name, line[len(name) :]


def _require_equal_lengths(records: dict[int, tuple[str, str]]) -> None:
    _, votes = next(iter(records.values()))
    start = 1 + max(len(name) for name, _ in records.values())
    for number, (_, other) in records.items():
        if len(other) != len(votes):
            raise DataError(
                f"Line {number} ends in {len(other)} digits, and the first in {len(votes)}. "
                f"If the votes start at the same character in every line, say so: votes_from={start}."
            )
