"""Votes and elections as the ArviZ groups `observed_data` and `constant_data`."""

import io
import json
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.data.cells import Cells
from idealpy.data.elections import Elections
from idealpy.data.frames import Parts
from idealpy.data.votes import Votes

_TABLES = {"persons": "person", "items": "item", "terms": "term"}


def to_groups(data: Votes | Elections) -> dict[str, xr.Dataset]:
    if isinstance(data, Votes):
        return _vote_groups(data)
    observed = xr.Dataset({"share": (("observation", "part"), data.shares.to_numpy())}, {"part": data.parts})
    constant = xr.Dataset(
        {"table": ("byte", _pack_table(data.frame))}, attrs={"elections": json.dumps(data.id_columns)}
    )
    return {"observed_data": observed, "constant_data": constant}


def from_groups(fit: xr.DataTree) -> Votes | Elections:
    stored = fit["constant_data"]
    if "elections" in stored.attrs:
        shares = pd.DataFrame(fit["observed_data"]["share"].to_numpy(), columns=fit["observed_data"]["part"].to_numpy())
        return Elections.restore(_unpack_table(stored["table"]), shares=shares, **json.loads(stored.attrs["elections"]))
    arrays = {f.name: stored[f"cell_{f.name}"].to_numpy() for f in fields(Cells) if f"cell_{f.name}" in stored}
    if "state" not in arrays:  # as in format 1
        arrays["state"] = fit["observed_data"]["state"].to_numpy()
    tables = {
        field: _unpack_table(stored[f"{kind}_table"]) for field, kind in _TABLES.items() if f"{kind}_table" in stored
    }
    about: dict[str, Any] = {
        key: tuple(v) if isinstance(v, list) else v for key, v in json.loads(stored.attrs["votes"]).items()
    }
    return Votes(Parts(Cells(**arrays), **tables, **about))


def _vote_groups(votes: Votes) -> dict[str, xr.Dataset]:
    parts, arrays = votes.parts, votes.cells.arrays()
    about = {f.name: getattr(parts, f.name) for f in fields(parts) if f.name not in ("cells", *_TABLES)}
    constant = {f"cell_{name}": ("cell", values) for name, values in arrays.items()}
    for field, kind in _TABLES.items():
        if len(table := getattr(parts, field)):
            constant[f"{kind}_table"] = (f"{kind}_byte", _pack_table(table))
    return {"constant_data": xr.Dataset(constant, attrs={"votes": json.dumps(about)})}


def _pack_table(table: pd.DataFrame) -> np.ndarray:
    """A table as Arrow bytes, which keep the dates, categories and missing values that netCDF would not."""
    mixed = [
        c for c in table if pd.api.types.infer_dtype(table[c]) in ("mixed", "mixed-integer", "unknown-array", "complex")
    ]
    banded = [c for c in table if isinstance(getattr(table[c].dtype, "categories", None), pd.IntervalIndex)]
    table = table.astype(dict.fromkeys(mixed, str)).assign(**{c: table[c].cat.rename_categories(str) for c in banded})
    packed = io.BytesIO()
    table.to_feather(packed)
    return np.frombuffer(packed.getvalue(), dtype=np.uint8)


def _unpack_table(packed: Any) -> pd.DataFrame:
    return pd.read_feather(io.BytesIO(packed.to_numpy().tobytes()))
