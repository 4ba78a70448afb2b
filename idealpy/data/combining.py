"""Several sets of votes as one, and persons as their groups."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from idealpy.data.cells import Cells, main_party, renumber
from idealpy.data.congress import same_member
from idealpy.data.frames import Parts, show_party
from idealpy.data.ids import column_list, encode, unique_labels
from idealpy.errors import DataError, listing


def concat(pieces: Sequence[Parts]) -> Parts:
    """Each piece's items after the last one's. `persons` has the latest details, and `terms` each piece's."""
    first = pieces[0]
    if len({piece.levels for piece in pieces}) > 1:
        raise DataError("These votes have different levels, so they cannot be joined.")
    shared_ids = [name for name in first.person_ids if all(name in piece.person_ids for piece in pieces)]
    stacked = pd.concat([piece.persons.reset_index() for piece in pieces], ignore_index=True)
    person = _same_person(pieces, stacked) if shared_ids else pd.factorize(stacked["person"])[0]
    persons = stacked.groupby(person).last()
    parties = pd.Index(list(dict.fromkeys(party for piece in pieces for party in piece.parties)))
    terms = [
        piece.terms if len(piece.terms) else piece.persons.drop(columns="party", errors="ignore") for piece in pieces
    ]
    arrays, n_items, n_terms = [], 0, 0
    for piece, own, own_terms in zip(pieces, _by_piece(person, pieces), terms, strict=True):
        cells = piece.cells if len(piece.terms) else replace(piece.cells, term=piece.cells.person)
        cells = renumber(renumber(cells, "person", own), "party", parties.get_indexer(list(piece.parties)))
        arrays.append(replace(cells, item=cells.item + np.int32(n_items), term=cells.term + np.int32(n_terms)).arrays())
        n_items += len(piece.items)
        n_terms += len(own_terms)
    cells = Cells(**{name: np.concatenate([each[name] for each in arrays]) for name in arrays[0]})
    items = pd.concat([piece.items for piece in pieces])
    if items.index.has_duplicates:
        items.index = pd.Index(
            [f"{k}:{label}" for k, piece in enumerate(pieces, 1) for label in piece.items.index], name="item"
        )
    labels = pd.Index(unique_labels(list(persons.pop("person"))), name="person")
    all_terms = pd.concat(terms, ignore_index=True)
    joined = replace(
        first,
        cells=cells.take(np.argsort(cells.keys(len(persons)), kind="stable")),
        persons=persons.set_axis(labels),
        items=items,
        parties=tuple(parties),
        person_ids=tuple(shared_ids),
        grouped=any(piece.grouped for piece in pieces),
        terms=all_terms if all_terms.size else pd.DataFrame(),
    )
    return show_party(joined)


def _same_person(pieces: Sequence[Parts], stacked: pd.DataFrame) -> np.ndarray:
    """Members of Congress are matched by their ids, and others by their labels."""
    if not all(piece.by_id for piece in pieces):
        return pd.factorize(stacked["person"])[0]
    person = same_member(stacked)
    were_split = any(len(set(own)) < len(own) for own in _by_piece(person, pieces))
    return pd.factorize(stacked["icpsr"])[0] if were_split else person


def _by_piece(values: np.ndarray, pieces: Sequence[Parts]) -> list[np.ndarray]:
    return np.split(values, np.cumsum([len(piece.persons) for piece in pieces])[:-1])


def by_group(parts: Parts, column: Hashable) -> Parts:
    (column,) = column_list(parts.persons, [column])
    cells = parts.cells
    if column == "party" and parts.parties:  # each vote counts for the party that it was cast in, if that is recorded
        usual = main_party(cells, len(parts.persons), parts.parties)[cells.person]
        group, names = np.where(cells.party < 0, usual, cells.party), list(parts.parties)
    else:
        of_person, names = encode(parts.persons[column])
        group = of_person[cells.person]
    if (group < 0).any():
        nameless = parts.persons.index[np.unique(cells.person[group < 0])]
        raise DataError(f"These persons have no {column!r}: {listing(nameless)}. Give them one, or select the others.")
    used, group = np.unique(group, return_inverse=True)
    members = np.bincount(np.unique(group.astype(np.int64) * len(parts.persons) + cells.person) // len(parts.persons))
    groups = pd.DataFrame({"n_members": members}, pd.Index([names[k] for k in used], name="person"))
    cells = replace(cells, person=group.astype(np.int32))
    pooled = replace(parts, cells=cells, persons=groups, person_ids=(), terms=pd.DataFrame())
    return show_party(replace(pooled, grouped=True, by_id=False))
