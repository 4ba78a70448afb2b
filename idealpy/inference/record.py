"""A fit's layout: ArviZ groups that hold the draws, the data and the model, in plain types only."""

import json
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.data.elections import Elections
from idealpy.data.votes import Votes
from idealpy.errors import ModelError
from idealpy.inference import format_1
from idealpy.inference.stored_data import from_groups, to_groups
from idealpy.models.base import Draws, Model, Problem, to_json
from idealpy.models.catalogue import from_json
from idealpy.models.design import Design

FORMAT = 2


def assemble(problem: Problem, draws: Draws, statistics: Draws, chains: int, **attributes: Any) -> xr.DataTree:
    """A fit from a problem's draws, and statistics of shape (chain, draw)."""
    groups = {
        "posterior": numbered(problem.label(draws, chains)),
        "sample_stats": by_draw(statistics, chains),
        **data_groups(problem),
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


def by_draw(values: Draws, chains: int) -> xr.Dataset:
    """A group of variables that have one number a draw."""
    return numbered(xr.Dataset({name: (("chain", "draw"), v.reshape(chains, -1)) for name, v in values.items()}))


def data_groups(problem: Problem) -> dict[str, xr.Dataset]:
    """ArviZ takes every variable of `observed_data` for an outcome, so the votes as given are constant data."""
    groups = to_groups(problem.data)
    if isinstance(problem, Design):
        meanings = {"outcomes": json.dumps(problem.outcome_names())}
        groups["observed_data"] = xr.Dataset({"vote": ("observation", problem.outcome, meanings)})
    return groups


def migrated(fit: xr.DataTree) -> xr.DataTree:
    """A stored fit with its groups as they are laid out today."""
    fit, statistics = fit.copy(), fit.children.get("sample_stats", xr.DataTree())
    if "state" in fit.children.get("observed_data", ()):
        design = format_1.without_formulas(model_of(fit)).bind(data_of(fit), fit["posterior"].to_dataset())
        groups = data_groups(design)
        if "vote" in fit["observed_data"]:  # replicates were stored, in codes that these match
            groups["observed_data"] = fit["observed_data"].to_dataset().drop_vars("state")
        for name, group in groups.items():
            fit[name] = group
    if "tree_depth" in statistics and "reached_max_treedepth" not in statistics:
        fit["sample_stats/reached_max_treedepth"] = statistics["tree_depth"] >= format_1.MAX_DEPTH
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
    read = format_1.read_model if _attribute(fit, "idealpy_format") == 1 else from_json
    return read(_attribute(fit, "model"))


def outdated(fit: xr.DataTree) -> tuple[str, ...]:
    """How the defaults under which a fit was made may have misled it."""
    if _attribute(fit, "idealpy_format") > 1:
        return ()
    faults = format_1.faults(model_of(fit), data_of(fit), fit["posterior"].to_dataset())
    return tuple(faults if fit.attrs["method"] == "nuts" else [*faults, format_1.UNCHECKED])


def data_of(fit: xr.DataTree) -> Votes | Elections:
    """The data that a fit was given, with whatever it dropped."""
    _attribute(fit, "model")
    return from_groups(fit)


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


def numbered(group: xr.Dataset) -> xr.Dataset:
    return group.assign_coords({dim: np.arange(group.sizes[dim]) for dim in ("chain", "draw")})
