"""Several sets of votes as one, and persons as their groups."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from idealpy.data.cells import Cells, renumber
from idealpy.data.frames import Parts, show_party
from idealpy.data.ids import column_list, encode, unique_labels
from idealpy.errors import DataError, listing


def concat(pieces: Sequence[Parts]) -> Parts:
    """Each piece's items after the last one's. A person is the same where their ids are; their latest details stand."""
    first = pieces[0]
    if len({piece.levels for piece in pieces}) > 1:
        raise DataError("These votes have different levels, so they cannot be joined.")
    shared_ids = [name for name in first.person_ids if all(name in piece.person_ids for piece in pieces)]
    by_id = bool(shared_ids) and all(piece.by_id for piece in pieces)
    keys = [piece.persons[shared_ids[0]] if by_id else piece.persons.index.to_series() for piece in pieces]
    stacked = pd.concat(
        [piece.persons.reset_index().set_axis(key.to_numpy()) for piece, key in zip(pieces, keys, strict=True)]
    )
    persons = stacked.groupby(level=0, sort=False).last()
    parties = pd.Index(list(dict.fromkeys(party for piece in pieces for party in piece.parties)))
    arrays, n_items = [], 0
    for piece, key in zip(pieces, keys, strict=True):
        cells = renumber(piece.cells, "person", persons.index.get_indexer(key))
        cells = renumber(cells, "party", parties.get_indexer(list(piece.parties)))
        arrays.append(replace(cells, item=cells.item + np.int32(n_items)).arrays())
        n_items += len(piece.items)
    cells = Cells(**{name: np.concatenate([each[name] for each in arrays]) for name in arrays[0]})
    items = pd.concat([piece.items for piece in pieces])
    if items.index.has_duplicates:
        items.index = pd.Index(
            [f"{k}:{label}" for k, piece in enumerate(pieces, 1) for label in piece.items.index], name="item"
        )
    labels = pd.Index(unique_labels(list(persons.pop("person"))), name="person")
    joined = replace(
        first,
        cells=cells.take(np.argsort(cells.keys(len(persons)), kind="stable")),
        persons=persons.set_axis(labels),
        items=items,
        parties=tuple(parties),
        person_ids=tuple(shared_ids),
        grouped=any(piece.grouped for piece in pieces),
    )
    return show_party(joined)


def by_group(parts: Parts, column: Hashable) -> Parts:
    (column,) = column_list(parts.persons, [column])
    cells = parts.cells
    if column == "party":  # each vote counts for the party that it was cast in
        group, names = cells.party, list(parts.parties)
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
    return show_party(replace(parts, cells=cells, persons=groups, person_ids=(), grouped=True, by_id=False))
