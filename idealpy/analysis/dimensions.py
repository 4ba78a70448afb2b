"""An aid to choosing the number of dimensions, before any fit."""

import pandas as pd

from idealpy.data.structure import principal_scores
from idealpy.data.votes import Votes
from idealpy.errors import check_count


def scree(votes: Votes, count: int = 8) -> pd.DataFrame:
    """The share of the variance in the votes cast along each principal component. Keep those before the elbow."""
    check_count("count", count, 1)
    share = principal_scores(votes, min(count, *votes.shape))[1]
    return pd.DataFrame({"dimension": range(1, len(share) + 1), "share": share, "cumulative": share.cumsum()})
