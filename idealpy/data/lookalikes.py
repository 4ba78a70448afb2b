"""Persons and parties that may be one, spelt two ways."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, combinations, islice

import numpy as np
import pandas as pd

from idealpy.data.frames import Parts
from idealpy.data.ids import fold

_TITLES = {"dr", "prof", "mr", "mrs", "ms", "hon", "sir"}
_MOST = 200


def lookalikes(parts: Parts) -> pd.DataFrame:
    """Parties that differ only in case, accents or punctuation; and persons with like names who share no item."""
    parties = (("party", *pair) for pair in _pairs(parts.parties, lambda name: "".join(_words(name))))
    # Where labels come from ids, or were made for the spells of one person, likeness means nothing.
    distinct = not (parts.person_ids and parts.persons.duplicated(list(parts.person_ids)).any())
    persons = _persons(parts) if distinct and not (parts.by_id or parts.grouped) else ()
    return pd.DataFrame([*parties, *persons], columns=["kind", "name", "other"])


def _persons(parts: Parts) -> Iterator[tuple[str, str, str]]:
    labels, cells = parts.persons.index, parts.cells
    alike = _pairs(labels[labels.str.contains(r"[^\W\d]{2}")], _first_and_last)
    for name, other in dict.fromkeys(islice(chain(_with_part_of_an_id(parts), alike), _MOST)):
        items = [cells.item[cells.person == labels.get_loc(each)] for each in (name, other)]
        if not np.isin(*items).any():
            yield "person", name, other


def _with_part_of_an_id(parts: Parts) -> Iterator[tuple[str, str]]:
    """Someone whose id lacks one of its columns, and whoever has the same in the others."""
    ids = parts.persons[list(parts.person_ids)]
    for label, own in islice(ids[(ids == "").any(axis=1)].iterrows(), _MOST):
        agrees = ((ids == own) | (own == "")).all(axis=1)
        yield from ((other, label) for other in ids.index[agrees] if other != label)


def _pairs(names: Iterable[str], key: Callable[[str], object]) -> Iterator[tuple[str, str]]:
    groups = defaultdict(list)
    for name in names:
        groups[key(name)].append(name)
    return (pair for shared, group in groups.items() if shared for pair in combinations(group, 2))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", "/".join(map(fold, name.split())))


def _first_and_last(name: str) -> tuple[str, ...]:
    words = [word for word in _words(re.sub(r"\(.*?\)", "", name)) if word not in _TITLES]
    return tuple(sorted({*words[:1], *words[-1:], *filter(str.isdigit, words)}))
