import numpy as np
import pandas as pd
from scipy.stats import rankdata

import idealpy as ip


def test_ideal_points_summarise_the_draws(hurdle_fit, votes):
    table = ip.ideal_points(hurdle_fit, prob=0.8)
    x = hurdle_fit.posterior["ideal_point"].to_numpy().reshape(-1, 24)
    assert list(table) == [
        "person",
        "estimate",
        "sd",
        "lower",
        "upper",
        "rank_median",
        "rank_lower",
        "rank_upper",
        "n_votes",
        "n_absent",
        "party",
    ]
    np.testing.assert_allclose(table[["lower", "upper"]].T, np.quantile(x, [0.1, 0.9], axis=0))
    np.testing.assert_allclose(table["rank_median"], np.median(rankdata(x, axis=1), axis=0), atol=0.5)
    counts = pd.crosstab(*votes.to_frame()[["person", "vote"]].T.to_numpy())
    assert table["n_votes"].tolist() == (counts["yea"] + counts["nay"]).tolist()
    assert table["n_absent"].tolist() == counts["absent"].tolist()


def test_item_parameters(hurdle_fit, votes):
    table = ip.item_parameters(hurdle_fit)
    expected = hurdle_fit.posterior["absence_difficulty"].mean(["chain", "draw"])
    np.testing.assert_allclose(table["absence_difficulty"], expected)
    assert table["n_absent"].sum() == votes.counts()["absent"]
    assert not set(table) & set(dir(pd.DataFrame))
