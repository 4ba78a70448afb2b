"""A fit's layout: ArviZ groups that hold the draws, the data and the model, in plain types only."""

import io
import json
from dataclasses import fields
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.data.cells import Cells
from idealpy.data.frames import Parts
from idealpy.data.votes import Votes
from idealpy.errors import ModelError
from idealpy.models.base import Draws, Model, Problem, to_json
from idealpy.models.catalogue import from_json
from idealpy.models.design import Design

FORMAT = 1


def assemble(problem: Problem, draws: Draws, statistics: Draws, chains: int, **attributes: Any) -> xr.DataTree:
    """A fit from a problem's draws, and statistics of shape (chain, draw)."""
    groups = {
        "posterior": _numbered(problem.label(draws, chains)),
        "sample_stats": _numbered(xr.Dataset({name: (("chain", "draw"), v) for name, v in statistics.items()})),
        **_data_groups(problem.data),
    }
    fit = xr.DataTree.from_dict(groups)
    fit.attrs = {
        "idealpy_format": FORMAT,
        "idealpy_version": version("idealpy"),
        "model": to_json(problem.model),
        "notes": json.dumps(problem.notes),
        "dropped": json.dumps(problem.dropped),
        **attributes,
    }
    return fit


def with_draws(fit: xr.DataTree, problem: Problem, draws: Draws, **attributes: Any) -> xr.DataTree:
    """A new fit like this one, with other values for its draws."""
    old = fit["posterior"]
    new = fit.copy()
    new["posterior"] = problem.label(draws, old.sizes["chain"]).assign_coords(chain=old["chain"], draw=old["draw"])
    new.attrs.update(attributes)
    return new


def model_of(fit: xr.DataTree) -> Model:
    """The model of a fit, with its defaults resolved."""
    return from_json(_attribute(fit, "model"))


def data_of(fit: xr.DataTree) -> Votes:
    """The data that a fit was given, with whatever it dropped."""
    _attribute(fit, "model")
    stored = fit["constant_data"]
    arrays = {f.name: stored[f"cell_{f.name}"].to_numpy() for f in fields(Cells) if f.name != "state"}
    cells = Cells(state=fit["observed_data"]["vote"].to_numpy(), **arrays)
    about: dict[str, Any] = {
        key: tuple(v) if isinstance(v, list) else v for key, v in json.loads(stored.attrs["votes"]).items()
    }
    return Votes(Parts(cells, _unpack_table(stored["person_table"]), _unpack_table(stored["item_table"]), **about))


def dropped(fit: xr.DataTree) -> pd.DataFrame:
    """The persons and items that a fit left out, and why."""
    return pd.DataFrame(json.loads(_attribute(fit, "dropped")), columns=["kind", "label", "reason"])


def unpack(fit: xr.DataTree) -> tuple[Problem, Draws]:
    """The problem behind a fit, and its draws as bare arrays."""
    model, posterior = model_of(fit), fit["posterior"].to_dataset()
    if not {"chain", "draw"} <= set(posterior.dims):
        raise ModelError("Select chains and draws with lists, as in fit.sel(chain=[0]).")
    problem = model.bind(data_of(fit), posterior)
    return problem, problem.unlabel(posterior)


def unpack_votes(fit: xr.DataTree) -> tuple[Design, Draws]:
    problem, draws = unpack(fit)
    if not isinstance(problem, Design):
        raise ModelError("This needs a fit of a vote model.")
    return problem, draws


def _attribute(fit: xr.DataTree, name: str) -> Any:
    if not isinstance(fit, xr.DataTree) or name not in fit.attrs:
        raise ModelError(f"Expected a fit from ip.fit or ip.load, not {type(fit).__name__}.")
    return fit.attrs[name]


def _numbered(group: xr.Dataset) -> xr.Dataset:
    return group.assign_coords({dim: np.arange(group.sizes[dim]) for dim in ("chain", "draw")})


def _data_groups(votes: Votes) -> dict[str, xr.Dataset]:
    parts, arrays = votes.parts, votes.cells.arrays()
    about = {f.name: getattr(parts, f.name) for f in fields(parts) if f.name not in ("cells", "persons", "items")}
    observed = xr.Dataset({"vote": ("cell", arrays.pop("state"))})
    constant = {f"cell_{name}": ("cell", values) for name, values in arrays.items()}
    constant |= {
        "person_table": ("person_byte", _pack_table(parts.persons)),
        "item_table": ("item_byte", _pack_table(parts.items)),
    }
    return {
        "observed_data": observed,
        "constant_data": xr.Dataset(constant, attrs={"votes": json.dumps(about)}),
    }


def _pack_table(table: pd.DataFrame) -> np.ndarray:
    """A table as Parquet bytes, which keep the dates, categories and missing values that netCDF would not."""
    mixed = [
        c for c in table if pd.api.types.infer_dtype(table[c]) in ("mixed", "mixed-integer", "unknown-array", "complex")
    ]
    banded = [c for c in table if isinstance(getattr(table[c].dtype, "categories", None), pd.IntervalIndex)]
    table = table.astype(dict.fromkeys(mixed, str)).assign(**{c: table[c].cat.rename_categories(str) for c in banded})
    return np.frombuffer(table.to_parquet(), dtype=np.uint8)


def _unpack_table(packed: Any) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(packed.to_numpy().tobytes()))
