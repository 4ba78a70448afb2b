"""Simulation-based calibration (Talts et al. 2018): the truth's rank among the draws is uniform if all is right."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import chisquare

from idealpy.inference.record import unpack
from idealpy.inference.scale import matching
from idealpy.models.base import Draws, Problem, thinned
from idealpy.models.design import Design

THINNED = 99  # draws, so that ranks run from 0 to 99


def calibration_ranks(fit: xr.DataTree, truth: xr.Dataset) -> pd.Series:
    """The truth's rank for the log-likelihood, and for the first and last element of every variable."""
    problem, draws = unpack(fit)
    drawn = _quantities(problem, thinned(draws, THINNED))
    true = _quantities(problem, problem.unlabel(truth.expand_dims(["chain", "draw"])))
    return (drawn[true.columns] < true.iloc[0]).sum()


def uniformity(ranks: pd.DataFrame, bins: int = 10) -> pd.Series:
    """For each column of ranks, the p-value of a chi-squared test that they are uniform."""
    edges = np.linspace(0, THINNED + 1, bins + 1)
    return ranks.apply(lambda column: chisquare(np.histogram(column.dropna(), edges)[0]).pvalue)


def _quantities(problem: Problem, draws: Draws) -> pd.DataFrame:
    if isinstance(problem, Design):
        # The target depends on the data alone, so that truth and draws are normalised by the same function.
        change = matching(problem, draws["ideal_point"], problem.scores[problem.side.row_person])
        draws = problem.model.rescale(draws, change, problem)
    quantities = {"log_likelihood": problem.log_likelihood(draws, slice(None)).sum(axis=1)}
    for name, values in draws.items():
        flat = values.reshape(len(values), -1)
        quantities |= {name: flat[:, 0]} | ({f"{name} (last)": flat[:, -1]} if flat.shape[1] > 1 else {})
    return pd.DataFrame(quantities)
