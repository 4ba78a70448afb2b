"""Tables of persons."""

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.summaries import interval, summarise, vote_draws, with_details
from idealpy.data.codes import ABSENT
from idealpy.models.design import Design


def ideal_points(fit: xr.DataTree, prob: float = 0.9) -> pd.DataFrame:
    """A row for each person: the posterior mean, sd and equal-tailed interval, ranks, and counts of votes.

    Rank 1 is the lowest ideal point. `n_votes` counts yeas and nays, or ratings.
    """
    design, draws = vote_draws(fit)
    x = draws["ideal_point"]
    ranks = zip(
        ("rank_median", "rank_lower", "rank_upper"),
        interval(rank_draws(design, x), prob, "nearest"),
        strict=True,
    )
    counts = {"n_votes": design.votes.is_vote(), "n_absent": design.votes.cells.state == ABSENT}
    table = pd.DataFrame({"person": design.votes.persons.index}).assign(
        **summarise(x, prob),
        **{name: values.ravel().astype(int) for name, values in ranks},
        **{name: np.bincount(design.side.cell_row[which], minlength=x.shape[1]) for name, which in counts.items()},
    )
    return with_details(table, design.votes.persons)


def rank_draws(design: Design, x: np.ndarray) -> np.ndarray:
    """Each ideal point's rank in each draw."""
    ranks = np.empty(x.shape, dtype=np.int32)
    np.put_along_axis(ranks, x.argsort(axis=1), np.arange(1, x.shape[1] + 1)[:, None], axis=1)
    return ranks
