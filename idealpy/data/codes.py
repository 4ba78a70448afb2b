"""What the values in a vote column mean."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from idealpy.data.ids import as_text, fold, name_list
from idealpy.errors import DataError, check_option, listing

# A response is its position among the ordered levels. The other states are negative.
ROLL_CALL = ("nay", "abstain", "yea")
NAY, ABSTAIN, YEA = range(3)
ABSENT, INELIGIBLE, BLANK, UNKNOWN = -1, -2, -3, -4
MAX_LEVELS = 25

type Codes = Mapping[str, object]

# Only words with one meaning, in English, Portuguese, Spanish, French, German and Italian.
WORDS = {
    "yea": "yea, yes, aye, yay, y, for, in favor, in favour, paired yea, announced yea, paired for, "
    "sim, a favor, sí, afirmativo, pour, oui, ja, dafür, favorevole",
    "nay": "nay, no, noe, against, n, paired nay, announced nay, paired against, "
    "não, contra, en contra, negativo, contre, non, nein, dagegen, contrario",
    "abstain": "abstain, abstained, abstention, present, abstenção, abstención, abstenu, abstenue, "
    "Enthaltung, enthalten, astenuto, astenuta, astensione",
    "absent": "absent, absence, not voting, did not vote, nv, excused, ausente, ausência, faltou, não votou, "
    "no votó, absente, non votant, excusé, abwesend, nicht abgegeben, entschuldigt, "
    "hat nicht teilgenommen, assente, non ha votato",
    "ineligible": "ineligible, not a member, not in office",
}
# "Présent" in French can mean only that the person was in the room.
_AMBIGUOUS_WHEN_ACCENTED = "présent"
EMPTY = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "."})


def level_names(levels: Iterable[object] | None) -> tuple[str, ...]:
    if levels is None:
        return ROLL_CALL
    names = tuple(as_text(level) for level in levels)
    if not 2 <= len(names) <= MAX_LEVELS or len(set(map(fold, names))) < len(names):
        raise DataError(f"levels= takes 2 to {MAX_LEVELS} distinct values, lowest first, not {listing(names)}.")
    if {"absent", "ineligible"} & set(names):
        raise DataError("'absent' and 'ineligible' are not levels. Name their values in codes=.")
    return names


def codebook(codes: Codes | None, states: Mapping[str, int]) -> dict[str, int]:
    """The user's `codes` as a map from folded value to state."""
    book: dict[str, int] = {}
    for name, values in (codes or {}).items():
        check_option("A key of codes", name, states, DataError)
        for value in values if pd.api.types.is_list_like(values) else [values]:  # type: ignore[attr-defined]
            if book.setdefault(fold(value), states[name]) != states[name]:
                raise DataError(f"codes= gives {value!r} two meanings.")
    return book


def meanings(values: Sequence[object], codes: Codes | None, levels: Sequence[str]) -> np.ndarray:
    """The state that each distinct value stands for, or UNKNOWN."""
    states = {"absent": ABSENT, "ineligible": INELIGIBLE}
    book = dict.fromkeys(EMPTY, BLANK)
    if levels == ROLL_CALL:
        states |= {name: state for state, name in enumerate(levels)}
    book |= {word: state for name, state in states.items() for word in _usual_words(name, codes or {})}
    book |= {fold(name): state for state, name in enumerate(levels)}
    given = codebook(codes, states)
    if "" in given:
        raise DataError('codes= cannot say what an empty cell is. For absences use blank="absent".')
    keys = [fold(value) for value in values]
    are_words = any((book | given).get(key) in (YEA, NAY) for key in keys)
    if levels == ROLL_CALL and not are_words and not any(map(is_number, given)):
        truth = {"0": NAY, "1": YEA, "false": NAY, "true": YEA}
        if set(keys) - EMPTY <= truth.keys() or set(filter(is_number, keys)) == {"0", "1"}:
            book |= truth
    book |= given
    found = [
        UNKNOWN
        if as_text(value).casefold() == _AMBIGUOUS_WHEN_ACCENTED and key not in given
        else book.get(key, UNKNOWN)
        for value, key in zip(values, keys, strict=True)
    ]
    return np.array(found, dtype=np.int8)


def _usual_words(state: str, codes: Codes) -> list[str]:
    """A user's own yea and nay displace the usual ones. One of the two displaces the letter: N is not always a nay."""
    words = [fold(word) for word in WORDS[state].split(",")]
    if state not in ("yea", "nay") or state not in codes:
        return words
    return [] if {"yea", "nay"} <= codes.keys() else [word for word in words if len(word) > 1]


def unknown_values(where: str, counts: Mapping[str, int], levels: Sequence[str], codes: Codes | None) -> DataError:
    worst = sorted(counts, key=lambda value: -counts[value])
    shown = listing((f"{value} ({counts[value]:,} cells)" for value in worst), 10)
    example = {state: name_list(values) for state, values in (codes or {}).items()}
    example["absent"] = [*example.get("absent", ()), *worst[:10]]
    advice = f"Say what each means. If they were all absences, that would be codes={example}."
    if levels != ROLL_CALL:
        advice += " If they are ratings, add them to levels=."
    elif all(map(is_number, worst)) and not codes:
        advice = (
            'Say what they are, for example codes={"yea": [1], "nay": [2], "absent": [4], "ineligible": [5]}; '
            "or, for ratings, levels=[1, 2, 3, 4, 5]."
        )
    return DataError(f"{where} has values with no known meaning: {shown}.\n{advice}")


def is_number(text: str) -> bool:
    return bool(re.fullmatch(r"-?\d+(\.\d+)?", text))
