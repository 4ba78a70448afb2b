"""How near a fit comes to the truth that made its data."""

import numpy as np
import pandas as pd
import xarray as xr
from scipy.stats import kendalltau

from idealpy.analysis.marks import marked_table
from idealpy.analysis.sensitivity import with_truth
from idealpy.analysis.summaries import interval


@marked_table
def recovery(fit: xr.DataTree, truth: xr.Dataset, prob: float = 0.9) -> pd.Series:
    """Kendall's τ, RMSE, mean interval width and coverage of the ideal points, with both sides standardised."""
    x, true = with_truth(fit, truth)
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
