"""The `rollcall` objects of R's pscl."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.codes import Codes
from idealpy.data.files import file_kind, reading
from idealpy.data.ids import as_text, unique_labels
from idealpy.data.votes import Votes
from idealpy.data.voteview import from_matrix, party_name
from idealpy.errors import DataError, listing

_STATES = {"yea": "yea", "nay": "nay", "missing": "absent", "notInLegis": "ineligible"}


def read_rollcall(
    source: str | PathLike[str], *, person: Any = None, party: Any = None, codes: Codes | None = None, **options: Any
) -> Votes:
    """Its own codes apply, with pscl's "missing" as absent. `codes` reassigns some, as in {"abstain": [3]}."""
    path = Path(source).expanduser()
    with reading(path):
        rollcall = _only_rollcall(path)
        matrix = pd.DataFrame(np.asarray(rollcall["votes"]))
        rows, columns = (
            [as_text(name) for name in rollcall["votes"][dim].to_numpy()] for dim in rollcall["votes"].dims
        )
        people, details = (
            _table(rollcall.get(name), size)
            for name, size in zip(("legis.data", "vote.data"), matrix.shape, strict=True)
        )
        own = {as_text(v): state for name, state in _STATES.items() for v in np.ravel(rollcall["codes"].get(name, []))}
    if {"icpsrLegis", "partyCode", "state"} <= set(people) and not (codes or person or party):
        names = [row.rpartition(" (")[0] or row for row in rows]
        table = {
            "icpsr": people["icpsrLegis"],
            "name": names,
            "party": people["partyCode"].map(party_name),
            "state": people["state"].astype(str),
        }
        return from_matrix(matrix.to_numpy(), pd.DataFrame(table), columns, details, **options)
    own |= {
        as_text(value): state for state, values in (codes or {}).items() for value in np.atleast_1d(np.asarray(values))
    }
    party = party or ("party" if "party" in people else None)
    frame = pd.concat([people, matrix.set_axis(unique_labels(columns), axis=1)], axis=1).set_axis(unique_labels(rows))
    by_state = {state: [value for value in own if own[value] == state and value] for state in set(own.values())}
    info = [name for name in people if name not in (party, person)]
    options.setdefault("blank", "absent" if own.get("") == "absent" else None)
    votes = Votes.from_wide(frame, person=person, party=party, info=info, codes=by_state, **options)
    return votes.with_items(details.set_axis(votes.items.index)) if len(details.columns) else votes


def _only_rollcall(path: Path) -> dict[str, Any]:
    import rdata

    with warnings.catch_warnings(action="ignore"):  # it warns that it has no class for a rollcall
        found = {path.stem: rdata.read_rds(path)} if file_kind(path) == ".rds" else rdata.read_rda(path)
    rollcalls = {
        name: value for name, value in found.items() if isinstance(value, dict) and {"votes", "codes"} <= set(value)
    }
    if len(rollcalls) != 1:
        raise DataError(
            f"{path} must hold one pscl rollcall, and has {len(rollcalls)} among its objects: {listing(found)}."
        )
    return next(iter(rollcalls.values()))


def _table(stored: Any, size: int) -> pd.DataFrame:
    table = stored if isinstance(stored, pd.DataFrame) else pd.DataFrame(index=range(size))
    if "date" in table and table["date"].dtype.kind == "f":  # R counts days from 1970
        table = table.assign(date=pd.to_datetime(table["date"], unit="D"))
    return table.reset_index(drop=True).rename(columns=str)
