"""A value for each draw and observation, computed when asked for."""

import numpy as np
import xarray as xr

from idealpy.analysis.summaries import pooled_draws
from idealpy.errors import ModelError
from idealpy.models.base import Problem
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

    Votes are coded 0 nay, 1 abstain, 2 yea (or the position of a rating's level) and -1 for a non-response,
    unless the model counts only abstentions as such: they are then 1.
    """
    problem, draws = pooled_draws(fit)
    rng = np.random.default_rng(seed)
    _require_room(problem, problem.replicate(draws, slice(1), rng))
    outcomes = problem.replicate_all(draws, rng)
    values = problem.states(outcomes) if isinstance(problem, Design) else outcomes
    result = _with_group(fit, "posterior_predictive", problem, values)
    if isinstance(problem, Design):
        # ArviZ sets the replicates beside `observed_data`, which must then hold the same cells in the same codes.
        observed = problem.label_observations(problem.states(problem.outcome)[None, None]).squeeze(["chain", "draw"])
        result["observed_data"] = result["observed_data"].to_dataset().assign(observed)
    return result


def _require_room(problem: Problem, sample: np.ndarray) -> None:
    """`sample` holds the values of one observation."""
    needed = sample.nbytes * problem.n_observations
    if needed > MAX_BYTES:
        raise ModelError(
            f"This group would take {needed / 2**30:.1f} GB; the limit is {MAX_BYTES / 2**30:.0f}. Thin the fit first, "
            f"with fit.isel(draw=slice(None, None, {needed // MAX_BYTES + 1}))."
        )


def _with_group(fit: xr.DataTree, group: str, problem: Problem, values: np.ndarray) -> xr.DataTree:
    posterior = fit["posterior"]
    result = fit.copy()
    labelled = problem.label_observations(values.reshape(posterior.sizes["chain"], -1, *values.shape[1:]))
    result[group] = labelled.assign_coords(chain=posterior["chain"], draw=posterior["draw"])
    return result
