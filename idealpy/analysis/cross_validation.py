"""Leave-one-out cross-validation by Pareto-smoothed importance sampling, a chunk of observations at a time."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import logsumexp

from idealpy.analysis.marks import marks_of
from idealpy.analysis.notes import with_notes, with_notes_beneath
from idealpy.analysis.summaries import pooled_draws
from idealpy.errors import ModelError
from idealpy.inference.mixing import mean_ess
from idealpy.inference.record import outdated
from idealpy.models.base import Draws


@dataclass(frozen=True, eq=False)
class Loo:
    """`pointwise` has each observation's `elpd`, `p` and Pareto `k`, above `good_k` of which it is unreliable."""

    pointwise: pd.DataFrame
    good_k: float

    @property
    def elpd(self) -> float:
        return float(self.pointwise["elpd"].sum())

    @property
    def se(self) -> float:
        return float(np.sqrt(len(self.pointwise)) * self.pointwise["elpd"].std())

    @property
    def p(self) -> float:
        """The effective number of parameters."""
        return float(self.pointwise["p"].sum())

    @property
    def n_unreliable(self) -> int:
        return int((self.pointwise["k"] > self.good_k).sum())

    def __repr__(self) -> str:
        summary = (
            f"elpd {self.elpd:,.1f} (se {self.se:,.1f}), effective parameters {self.p:,.1f}. "
            f"{self.n_unreliable:,} of {len(self.pointwise):,} observations have Pareto k over {self.good_k:.2f}."
        )
        return with_notes_beneath(summary, self.pointwise)


def loo(fit: xr.DataTree) -> Loo:
    """The expected log predictive density of the observations that the model explains, in bounded memory."""
    problem, draws = pooled_draws(fit)
    result = loo_of(fit, draws, lambda where: (problem.log_likelihood(draws, where), None), problem.chunks(draws))
    return Loo(with_notes(problem.observations().join(result.pointwise), marks_of(fit)), result.good_k)


def loo_of(
    fit: xr.DataTree,
    draws: Draws,
    densities: Callable[[slice], tuple[np.ndarray, np.ndarray | None]],
    chunks: Iterable[slice],
) -> Loo:
    """`densities` gives a chunk's log-likelihood and, if something else is to be predicted, the log density of that."""
    if fit.attrs["method"] != "nuts" and not outdated(fit):  # a stored fit gives its old answers, and says so
        raise ModelError(
            f"Cross-validation needs draws from the posterior itself, and these are from {fit.attrs['method']}, "
            'whose errors can outweigh the difference between two models. Fit with method="nuts".'
        )
    efficiency = relative_efficiency(fit, draws)
    tables = [_smoothed(*densities(where), efficiency) for where in chunks]
    return Loo(pd.concat(tables, ignore_index=True), min(1 - 1 / np.log10(len(next(iter(draws.values())))), 0.7))


def relative_efficiency(fit: xr.DataTree, draws: Draws) -> float:
    """The mean ESS of the parameters over the number of draws, which sets the length of the smoothed tail."""
    chains = fit["posterior"].sizes["chain"]
    if chains == 1:
        return 1.0
    ess = [mean_ess(values.reshape(chains, len(values) // chains, -1)) for values in draws.values()]
    return float(np.nanmean(np.concatenate(ess)) / len(next(iter(draws.values()))))


def _smoothed(log_likelihood: np.ndarray, predicted: np.ndarray | None, efficiency: float) -> pd.DataFrame:
    """PSIS (Vehtari et al. 2024) for arrays (draw, observation). ArviZ does the same one observation at a time."""
    count = len(log_likelihood)
    tail = int(min(3 * np.sqrt(count / efficiency), count / 5))
    weight = np.exp(np.ascontiguousarray((log_likelihood.min(axis=0) - log_likelihood).T))
    rows, top = np.arange(len(weight))[:, None], weight.argpartition(count - tail - 1, axis=1)[:, -tail - 1 :]
    top = top[rows, weight[rows, top].argsort(axis=1)]
    cutoff, largest = weight[rows, top[:, :1]], weight[rows, top[:, 1:]]
    with np.errstate(all="ignore"):
        k, scale = _pareto_fit(largest - cutoff)
        quantiles = scale * np.expm1(-k * np.log1p(-(np.arange(tail) + 0.5) / tail)) / k
    weight[rows, top[:, 1:]] = np.where(np.isfinite(quantiles), np.minimum(cutoff + quantiles, 1), largest)
    predicted = log_likelihood if predicted is None else predicted
    peak = predicted.max(axis=0)
    density = np.exp(predicted - peak)
    elpd = np.log(np.einsum("ns,sn->n", weight, density) / weight.sum(axis=1)) + peak
    return pd.DataFrame({"elpd": elpd, "p": np.log(density.mean(axis=0)) + peak - elpd, "k": k[:, 0]})


def _pareto_fit(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shape and scale of a generalised Pareto law for each sorted row (Zhang and Stephens 2009)."""
    size = excess.shape[1]
    points = 30 + int(np.sqrt(size))
    grid = (1 - np.sqrt(points / (np.arange(points) + 0.5))) / (3 * excess[:, int(size / 4 + 0.5) - 1, None])
    grid += 1 / excess[:, -1:]
    shape = np.column_stack([np.log1p(-rate[:, None] * excess).mean(axis=1) for rate in grid.T])
    profile = size * (np.log(-grid / shape) - shape - 1)
    rate = (grid * np.exp(profile - logsumexp(profile, axis=1, keepdims=True))).sum(axis=1, keepdims=True)
    k = np.log1p(-rate * excess).mean(axis=1, keepdims=True)
    return (size * k + 5) / (size + 10), -k / rate
