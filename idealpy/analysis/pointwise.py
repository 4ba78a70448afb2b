"""ArviZ's groups with a value for each draw and observation, computed when asked for."""

from typing import Any

import numpy as np
import xarray as xr

from idealpy.analysis.summaries import pooled_draws
from idealpy.errors import ModelError, check_count
from idealpy.inference.record import data_groups, numbered, unpack
from idealpy.inference.scale import whitening
from idealpy.models.base import Draws, Model, Problem
from idealpy.models.catalogue import as_model
from idealpy.models.design import Design

MAX_BYTES = 4 * 2**30


def log_likelihood(fit: xr.DataTree) -> xr.DataTree:
    """A copy of the fit with ArviZ's `log_likelihood` group: a value for each draw and modelled observation."""
    problem, draws = pooled_draws(fit)
    sample = problem.log_likelihood(draws, slice(1))
    _require_room(problem, sample)
    values = np.empty((len(sample), problem.n_observations))
    for where in problem.chunks(draws):
        values[:, where] = problem.log_likelihood(draws, where)
    return _with_group(fit, "log_likelihood", problem, values)


def posterior_predictive(fit: xr.DataTree, *, seed: int = 0) -> xr.DataTree:
    """A copy of the fit with ArviZ's `posterior_predictive` group: new shares, or new votes, for each draw.

    Votes count up from 0 over the model's outcomes: 0 nay and 1 yea, or nay, abstain and yea, or a rating's levels.
    Any non-response comes last. `fit.observed_data["vote"].attrs["outcomes"]` names them.
    """
    problem, draws = pooled_draws(fit)
    return _with_group(fit, "posterior_predictive", problem, _replicates(problem, draws, np.random.default_rng(seed)))


def prior_predictive(data: Any, model: Model | str | None = None, *, draws: int = 500, seed: int = 0) -> xr.DataTree:
    """What a model expects before it sees the outcomes, as ArviZ's groups `prior` and `prior_predictive`.

    Give data and a model; or a fit alone, to get a copy of it with those groups. Ideal points are standardised in each
    draw, as a posterior's are. Votes are coded as in `posterior_predictive`.
    """
    check_count("draws", draws, 1)
    if isinstance(data, xr.DataTree) != (model is None):
        raise ModelError("Give data and a model, or a fit alone.")
    problem = unpack(data)[0] if model is None else as_model(model).bind(data)
    rng = np.random.default_rng(seed)
    first = problem.draw_prior(rng)
    _require_room(problem, problem.replicate(first, slice(1), rng).repeat(draws, axis=0))
    drawn = [first, *(problem.draw_prior(rng) for _ in range(draws - 1))]
    prior = {name: np.concatenate([each[name] for each in drawn]) for name in first}
    if isinstance(problem, Design):
        prior = problem.model.rescale(prior, whitening(prior["ideal_point"][:, problem.side.served]), problem)
    result = _with_data(data if model is None else xr.DataTree(), problem)
    result["prior"] = numbered(problem.label(prior, 1))
    result["prior_predictive"] = numbered(problem.label_observations(problem.replicate_all(prior, rng)[None]))
    return result


def _replicates(problem: Problem, draws: Draws, rng: np.random.Generator) -> np.ndarray:
    _require_room(problem, problem.replicate(draws, slice(1), rng))
    return problem.replicate_all(draws, rng)


def _require_room(problem: Problem, sample: np.ndarray) -> None:
    """`sample` holds the values of one observation."""
    needed = sample.nbytes * problem.n_observations
    if needed > MAX_BYTES:
        raise ModelError(
            f"This group would take {needed / 2**30:.1f} GB; the limit is {MAX_BYTES / 2**30:.0f}. Take fewer draws, "
            f"as with fit.isel(draw=slice(None, None, {needed // MAX_BYTES + 1}))."
        )


def _with_group(fit: xr.DataTree, group: str, problem: Problem, values: np.ndarray) -> xr.DataTree:
    posterior, result = fit["posterior"], _with_data(fit, problem)
    labelled = problem.label_observations(values.reshape(posterior.sizes["chain"], -1, *values.shape[1:]))
    result[group] = labelled.assign_coords(chain=posterior["chain"], draw=posterior["draw"])
    return result


def _with_data(fit: xr.DataTree, problem: Problem) -> xr.DataTree:
    """A copy whose observations are the problem's, which are fewer if some persons or items were selected."""
    result = fit.copy()
    for name, group in data_groups(problem).items():
        result[name] = group
    labels = {name: ("observation", column.to_numpy(object)) for name, column in problem.observations().items()}
    result["observed_data"] = result["observed_data"].to_dataset().assign_coords(labels)
    return result
