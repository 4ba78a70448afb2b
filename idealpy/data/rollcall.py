"""The `rollcall` objects of R's pscl."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.codes import Codes
from idealpy.data.congress import party_name
from idealpy.data.ids import as_text, column_list, fold, unique_labels
from idealpy.data.members import with_members
from idealpy.data.r_objects import Rollcall
from idealpy.data.votes import Votes
from idealpy.errors import DataError

_STATES = {"yea": "yea", "nay": "nay", "missing": "absent", "notInLegis": "ineligible"}
_OF_CONGRESS = {"icpsrLegis", "partyCode", "state"}  # as pscl's readKH gives them


def from_rollcalls(rollcalls: Sequence[Rollcall], *, person: Any = None, **options: Any) -> Votes:
    """Their own codes apply, with pscl's "missing" as absent. `codes` reassigns some, as in {"abstain": [3]}."""
    are_named = person is not None or all(rollcall.has_names for rollcall in rollcalls)
    if not are_named and len({len(rollcall.votes) for rollcall in rollcalls}) > 1:
        raise DataError("These rollcalls differ in size and name nobody, so their persons cannot be matched.")
    pieces = [_from_rollcall(rollcall, person=person, **options) for rollcall in rollcalls]
    return pieces[0] if len(pieces) == 1 else Votes.concat(pieces)


def _from_rollcall(
    rollcall: Rollcall,
    *,
    person: Any,
    party: Any = None,
    codes: Codes | None = None,
    presidents: bool = False,
    **options: Any,
) -> Votes:
    people, matrix = rollcall.persons, rollcall.votes
    meanings = _meanings(rollcall, codes)
    options.setdefault("blank", "absent" if meanings.get("") == "absent" else None)
    options["codes"] = {
        state: [value for value in meanings if value and meanings[value] == state] for state in set(meanings.values())
    }
    matrix = matrix.set_axis(unique_labels(list(matrix.columns)), axis=1).reset_index(drop=True)
    if set(people) >= _OF_CONGRESS:
        votes = _of_congress(rollcall, matrix, person, party, presidents, options)
    else:
        party = party or next((name for name in people if fold(name) == "party"), None)
        frame = pd.concat([people, matrix], axis=1).set_axis(unique_labels(list(rollcall.votes.index)))
        info = [name for name in people if name not in column_list(people, party) + column_list(people, person)]
        votes = Votes.from_wide(frame, person=person, party=party, info=info, **options)
    return votes.with_items(rollcall.items.set_axis(votes.items.index)) if len(rollcall.items.columns) else votes


def _meanings(rollcall: Rollcall, codes: Codes | None) -> dict[str, str]:
    """The state that each value stands for. The empty text stands for NA."""
    own = {state: rollcall.codes.get(name) for name, state in _STATES.items()}
    return {
        as_text(value): state
        for given in (own, codes or {})
        for state, values in given.items()
        if values is not None
        for value in np.ma.array(values).ravel().tolist()
    }


def _of_congress(
    rollcall: Rollcall, matrix: pd.DataFrame, person: Any, party: Any, presidents: bool, options: dict[str, Any]
) -> Votes:
    people, switchers = rollcall.persons, options.pop("switchers", "merge")
    (party,) = column_list(people, party or "partyCode")
    members = pd.DataFrame(
        {
            "icpsr": people["icpsrLegis"].map(as_text),
            "name": [row.rpartition(" (")[0] or row for row in rollcall.votes.index],
            "party": people["partyCode"].map(party_name) if party in ("party", "partyCode") else people[party],
            "state": people["state"].astype(str),
        }
    )
    votes = Votes.from_wide(matrix.assign(icpsr=members["icpsr"]), person="icpsr", **options)
    numbered = replace(
        votes.parts, items=votes.items.assign(rollnumber=range(1, matrix.shape[1] + 1)), item_ids=("rollnumber",)
    )
    votes = with_members(Votes(numbered), members, presidents=presidents, switchers=switchers)
    if person is None:
        return votes
    labels = people[column_list(people, person)].map(as_text).agg(" ".join, axis=1).set_axis(members["icpsr"])
    return votes.rename(persons=labels[labels.index.isin(votes.persons["icpsr"])].to_dict())
