"""How near a fit comes to the truth that made its data."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import kendalltau

from idealpy.analysis.summaries import interval, vote_draws
from idealpy.inference.scale import matching, standard_scale


def recovery(fit: xr.DataTree, truth: xr.Dataset, prob: float = 0.9) -> pd.Series:
    """Kendall's τ, RMSE, mean interval width and coverage of the ideal points, with both sides standardised."""
    x, true = on_one_scale(fit, truth)
    _, lower, upper = interval(x, prob)
    estimate = x.mean(axis=0)
    return pd.Series(
        {
            "kendall_tau": np.mean([kendalltau(*pair).statistic for pair in zip(estimate.T, true.T, strict=True)]),
            "rmse": np.sqrt(np.mean((estimate - true) ** 2)),
            "interval_width": np.mean(upper - lower),
            "coverage": np.mean((lower <= true) & (true <= upper)),
        }
    )


def on_one_scale(fit: xr.DataTree, truth: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The standardised draws (draw, row, dimension) and the truth (row, dimension), turned to match them."""
    design, draws = vote_draws(fit)
    x = standard_scale(design, draws).points(draws["ideal_point"])
    true = design.unlabel_variable("ideal_point", truth["ideal_point"].expand_dims(["chain", "draw"]))
    return x, matching(design, true, x.mean(axis=0)).points(true)[0]
