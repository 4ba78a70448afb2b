"""Why votes were missed, by the hurdle model."""

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_table
from idealpy.analysis.summaries import tidy, vote_draws
from idealpy.errors import ModelError, check_count
from idealpy.models.base import thinned
from idealpy.models.hurdle import Hurdle


@marked_table
def absence_reasons(fit: xr.DataTree, prob: float = 0.9, *, draws: int = 400) -> pd.DataFrame:
    """How ideological absence is, and how much of it each way of missing a vote explains.

    The row "away" is the share of the absences in which the person was away whatever the bill said, and "avoided" is
    the rest; both use `draws` evenly spaced draws. "absence_discrimination_sd" is the typical change in the odds of
    avoiding a bill, on the link's scale, for one unit of ideal point. Near zero, even avoidance is not ideological.
    "party_propensity_sd" says how much the parties' log hazards of being away differ on a typical item.
    """
    check_count("draws", draws, 2)
    design, values = vote_draws(fit)
    if not isinstance(design.model, Hurdle) or "absence_intercept" not in values:
        raise ModelError("This needs a fit of ip.Hurdle() with two ways to miss a vote, which is its default.")
    away = design.model.share_away(thinned(values, draws), design, np.flatnonzero(~design.voted))
    tables = [tidy(np.column_stack([away, 1 - away]), prob, quantity=["away", "avoided"])]
    if "absence_discrimination_sd" in values:
        dims = design.model.dims
        names = [f"absence_discrimination_sd{f'_{d + 1}' if dims > 1 else ''}" for d in range(dims)]
        tables.append(tidy(values["absence_discrimination_sd"], prob, quantity=names))
    if "party_propensity_sd" in values:
        tables.append(tidy(values["party_propensity_sd"][:, None], prob, quantity=["party_propensity_sd"]))
    return pd.concat(tables, ignore_index=True)
