"""Tables from a fit of the compositional model: its parameters and its outliers."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from idealpy.analysis.marks import marked_table
from idealpy.analysis.summaries import panel_draws, summarise, tidy
from idealpy.errors import check_option
from idealpy.models.panel import mahalanobis

OUTLIER_CHANCE = 2 * stats.norm.cdf(-3)  # that of a normal residual beyond 3


@marked_table
def covariances(fit: xr.DataTree, prob: float = 0.9) -> pd.DataFrame:
    """The variances and covariances at each level. With Student-t laws these are the scale matrices."""
    return _matrices(fit, prob, correlations=False)


@marked_table
def correlations(fit: xr.DataTree, prob: float = 0.9) -> pd.DataFrame:
    """The correlations at each level."""
    return _matrices(fit, prob, correlations=True)


@marked_table
def intraclass_correlations(fit: xr.DataTree, prob: float = 0.9) -> pd.DataFrame:
    """Each level's share of the unexplained variance of each log-ratio, averaging any slopes over the rows."""
    panel, draws = panel_draws(fit)
    variance = {"error": draws["error_covariance"].diagonal(axis1=1, axis2=2)}
    for level in panel.levels:
        blocks = draws[f"{level.name}_covariance"].reshape(-1, *(panel.n_ratios, level.width) * 2)
        moments = level.terms.matrix.T @ level.terms.matrix / len(panel.y)
        variance[level.name] = np.einsum("scqcr,qr->sc", blocks, moments)
    stacked = np.stack(list(variance.values()), axis=1)
    return tidy(stacked / stacked.sum(axis=1, keepdims=True), prob, level=list(variance), part=panel.data.parts[1:])


@marked_table
def outliers(fit: xr.DataTree, level: str = "row") -> pd.DataFrame:
    """How far each row, or each "election" or "district", lies from what the model expects, farthest first.

    `distance` is the mean squared Mahalanobis distance, and `outlier` says whether it passes `threshold`, which has
    the chance of a normal residual beyond 3. Rows also get each part's standardised residual and, with Student-t
    errors, their weight and the chance that it is at least 1.
    """
    panel, draws = panel_draws(fit)
    groups = {each.name: each for each in panel.levels}
    check_option("level", level, ("row", *groups))
    if level == "row":
        table, size, nu = panel.data.rows, panel.n_ratios, draws.get("nu")
        sd = np.sqrt(draws["error_covariance"].diagonal(axis1=1, axis2=2))[:, None]
        residual = np.concatenate([(panel.residuals(draws, where) / sd).mean(axis=0) for where in panel.chunks(draws)])
        table[[f"residual_{part}" for part in panel.data.parts[1:]]] = residual
        if nu is not None:
            table = table.assign(
                weight=draws["weight"].mean(axis=0), p_weight_at_least_1=(draws["weight"] >= 1).mean(axis=0)
            )
        table["distance"] = np.concatenate(
            [panel.distances(draws, where).mean(axis=0) for where in panel.chunks(draws)]
        )
    else:
        effects, nu = draws[f"{level}_effect"].mT, draws.get(f"{level}_nu")
        effects = effects.reshape(*effects.shape[:2], -1)
        distance, size = mahalanobis(effects, draws[f"{level}_covariance"]).mean(axis=0), effects.shape[2]
        table = pd.DataFrame({level: groups[level].labels, "distance": distance})
    threshold = (
        stats.chi2.isf(OUTLIER_CHANCE, size) if nu is None else size * stats.f.isf(OUTLIER_CHANCE, size, np.median(nu))
    )
    return table.assign(threshold=threshold, outlier=table["distance"] > threshold).sort_values(
        "distance", ascending=False
    )


def _matrices(fit: xr.DataTree, prob: float, correlations: bool) -> pd.DataFrame:
    panel, draws = panel_draws(fit)
    tables = []
    for level in ("error", *(each.name for each in panel.levels)):
        matrix = draws[f"{level}_covariance"]
        labels = fit["posterior"]["part" if level == "error" else f"{level}_component"].to_numpy()
        if correlations:
            sd = np.sqrt(matrix.diagonal(axis1=1, axis2=2))
            matrix = matrix / sd[:, None] / sd[..., None]
        row, column = np.tril_indices(len(labels), -1 if correlations else 0)
        names = {"level": level, "component": labels[row], "other_component": labels[column]}
        tables.append(pd.DataFrame(names | summarise(matrix[:, row, column], prob)))
    return pd.concat(tables, ignore_index=True)
