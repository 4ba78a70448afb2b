"""A value for each draw and observation, computed when asked for."""

from collections.abc import Callable

import numpy as np
import xarray as xr

from idealpy.analysis.summaries import pooled_draws
from idealpy.errors import ModelError
from idealpy.models.base import Draws, Problem
from idealpy.models.design import Design

MAX_BYTES = 4 * 2**30


def log_likelihood(fit: xr.DataTree) -> xr.DataTree:
    """A copy of the fit with ArviZ's `log_likelihood` group: a value for each draw and modelled observation."""
    problem, draws = pooled_draws(fit)
    return _with_group(fit, "log_likelihood", problem, draws, lambda where: problem.log_likelihood(draws, where))


def posterior_predictive(fit: xr.DataTree, *, seed: int = 0) -> xr.DataTree:
    """A copy of the fit with ArviZ's `posterior_predictive` group: new shares, or new votes, for each draw.

    Votes are coded 0 nay, 1 abstain, 2 yea (or the position of a rating's level) and -1 for a non-response,
    unless the model counts only abstentions as such: they are then 1.
    """
    problem, draws = pooled_draws(fit)
    rng = np.random.default_rng(seed)

    def replicate(where: slice) -> np.ndarray:
        outcomes = problem.replicate(draws, where, rng)
        return problem.states(outcomes) if isinstance(problem, Design) else outcomes

    result = _with_group(fit, "posterior_predictive", problem, draws, replicate)
    if isinstance(problem, Design):
        # ArviZ sets the replicates beside `observed_data`, which must then hold the same cells in the same codes.
        observed = problem.label_observations(problem.states(problem.outcome)[None, None]).squeeze(["chain", "draw"])
        result["observed_data"] = result["observed_data"].to_dataset().assign(observed)
    return result


def _with_group(
    fit: xr.DataTree, group: str, problem: Problem, draws: Draws, compute: Callable[[slice], np.ndarray]
) -> xr.DataTree:
    sample = compute(slice(1))
    shape = (len(sample), problem.n_observations, *sample.shape[2:])
    needed = sample.nbytes * problem.n_observations
    if needed > MAX_BYTES:
        raise ModelError(
            f"This group would take {needed / 2**30:.1f} GB; the limit is {MAX_BYTES / 2**30:.0f}. Thin the fit first, "
            f"with fit.isel(draw=slice(None, None, {needed // MAX_BYTES + 1}))."
        )
    values = np.empty(shape, sample.dtype)
    for where in problem.chunks(draws):
        values[:, where] = compute(where)
    posterior = fit["posterior"]
    result = fit.copy()
    labelled = problem.label_observations(values.reshape(posterior.sizes["chain"], -1, *shape[1:]))
    result[group] = labelled.assign_coords(chain=posterior["chain"], draw=posterior["draw"])
    return result
