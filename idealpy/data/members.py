"""Members of Congress. Their details belong to a term: one Congress, in one chamber, under one icpsr."""

from dataclasses import replace

import numpy as np
import pandas as pd

from idealpy.data.cells import Cells
from idealpy.data.codes import ABSENT
from idealpy.data.congress import PRESIDENTS_STATE, same_member
from idealpy.data.frames import Parts, settle
from idealpy.data.ids import encode
from idealpy.data.votes import Votes
from idealpy.errors import DataError, check_option, listing

SITTING = ["congress", "chamber"]
_PRESIDENTS_IDS = (99_800, 99_999)  # used only where no members file says who is who
_MOST_UNLISTED = 0.1


def with_members(votes: Votes, members: pd.DataFrame | None, *, presidents: bool, switchers: str) -> Votes:
    """Votes whose persons are icpsr numbers, with their members' labels, details and parties.

    `members` has icpsr, name, party and state, and may have congress and chamber. Of rows that match, the last counts.
    """
    check_option("switchers", switchers, ("merge", "split"), DataError)
    parts = replace(votes.parts, positive_party="R", by_id=True)
    if members is not None:
        parts = _with_terms(parts, members, merge=switchers == "merge")
    is_president = _are_presidents(parts.persons)
    return Votes(parts).select(persons=None if presidents else ~is_president)


def _with_terms(parts: Parts, members: pd.DataFrame, merge: bool) -> Parts:
    term, terms = _terms(parts)
    terms = _described(terms, members)
    person = same_member(terms) if merge else pd.factorize(terms["icpsr"])[0]
    in_time = np.lexsort((terms["last_item"], terms["congress"]))
    details = terms.drop(columns=[*SITTING, "last_item"])
    persons = details.iloc[in_time].groupby(person[in_time]).last()
    party, parties = encode(terms["party"])
    cells = replace(parts.cells, person=person[term].astype(np.int32), party=party[term], term=term)
    persons = persons.set_axis(pd.Index(_labels(persons), name="person"))
    return settle(
        replace(
            parts,
            cells=_without_absences_under_another_id(cells) if len(persons) < len(parts.persons) else cells,
            persons=persons,
            parties=tuple(parties),
            person_ids=("icpsr", "name"),
            terms=details.drop(columns="party") if len(terms) > len(persons) else pd.DataFrame(),
        )
    )


def _terms(parts: Parts) -> tuple[np.ndarray, pd.DataFrame]:
    """Each cell's term; and the terms' icpsr, congress, chamber and last item. Someone with no cells has one too."""
    sittings = parts.items.reindex(columns=SITTING).reset_index(drop=True)
    sitting = sittings.groupby(SITTING, sort=False, dropna=False).ngroup().to_numpy()
    sittings = sittings.drop_duplicates()
    served = np.zeros((len(parts.persons), len(sittings)), dtype=bool)
    served[parts.cells.person, sitting[parts.cells.item]] = True
    served[:, -1] |= ~served.any(axis=1)
    person, when = np.nonzero(served)
    term = (served.cumsum(dtype=np.int32) - 1).reshape(served.shape)[parts.cells.person, sitting[parts.cells.item]]
    last_item = np.zeros(len(person), dtype=int)
    last_item[term] = parts.cells.item  # cells are in order of item
    terms = sittings.iloc[when].assign(icpsr=parts.persons["icpsr"].to_numpy()[person], last_item=last_item)
    return term, terms.reset_index(drop=True)


def _described(terms: pd.DataFrame, members: pd.DataFrame) -> pd.DataFrame:
    """A president's row has a chamber of its own, so a row of the same Congress will do."""
    members = members.reset_index(drop=True)
    shared = [name for name in SITTING if name in members and terms[name].notna().all()]
    row = np.full(len(terms), -1)
    for keys in (["icpsr", *shared], ["icpsr", *(name for name in shared if name != "chamber")]):
        latest = members.drop_duplicates(keys, keep="last")
        found = pd.MultiIndex.from_frame(latest[keys]).get_indexer(pd.MultiIndex.from_frame(terms[keys]))
        row = np.where(row < 0, np.append(latest.index, -1)[found], row)
    unlisted = (row < 0) & ~_are_presidents(terms)
    if unlisted.mean() > _MOST_UNLISTED:
        raise DataError(
            f"The members file lacks icpsr {listing(terms['icpsr'][unlisted].unique())}. "
            "Is it for the same Congress and chamber?"
        )
    details = members.drop(columns=["icpsr", *SITTING], errors="ignore").reindex(row)
    return terms.join(details.set_axis(terms.index))


def _without_absences_under_another_id(cells: Cells) -> Cells:
    """A switcher can be recorded as not voting under one id, on an item on which they voted under the other."""
    keys = cells.keys(cells.person.max() + 1)
    has_twin = pd.Index(keys).duplicated(keep=False)
    is_spurious = has_twin & (cells.state == ABSENT)
    is_spurious[is_spurious] = np.isin(keys[is_spurious], keys[has_twin & (cells.state > ABSENT)])
    return cells.take(~is_spurious)


def _are_presidents(persons: pd.DataFrame) -> np.ndarray:
    by_id = pd.to_numeric(persons["icpsr"], errors="coerce").between(*_PRESIDENTS_IDS)
    if "state" not in persons:
        return by_id.to_numpy(bool)
    return (persons["state"] == PRESIDENTS_STATE).where(persons["state"].notna(), by_id).to_numpy(bool)


def _labels(persons: pd.DataFrame) -> list[str]:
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
