"""Dimensions, time and covariates: `python -m studies person_side[.CASE]`."""

import itertools
import warnings

import numpy as np
import pandas as pd

import idealpy as ip
from benchmarks import datasets
from idealpy.models.catalogue import VOTE_MODELS
from studies.calibration import usable
from studies.real_data import fitted

OPTIONS = {
    "dims=2": {"dims": 2},
    "covariates": {"covariates": "age", "item_covariates": "salience"},
    "random walk": {"dynamics": ip.RandomWalk()},
    "AR(1)": {"dynamics": ip.AR1()},
    "spline": {"dynamics": ip.Spline(df=3)},
}


def coverage(data_sets=8):
    """The share of true ideal points, drawn from the prior, within their 90% intervals."""
    table = {}
    for (option, settings), (name, kind) in itertools.product(OPTIONS.items(), VOTE_MODELS.items()):
        model = kind(**settings, **({"drop_unanimous": False} if name in ("binary", "ordinal") else {}))
        size = {"persons": 24, "items": 40, "periods": 4 if model.dynamics else 1}
        for k, simulation in enumerate(itertools.islice(usable(model, size), data_sets)):
            table[option, name, k] = simulation, model
    fits = ip.fit_many({key: (made.data, model) for key, (made, model) in table.items()}, chains=1, draws=250, seed=1)
    found = pd.Series({key: ip.recovery(fit, table[key][0].truth)["coverage"] for key, fit in fits.items()})
    means = found.groupby(level=[0, 1], sort=False).mean().unstack(sort=False)
    print(means.assign(all=means.mean(axis=1)).round(2).to_string())


def mean_points(fit):
    return fit.posterior["ideal_point"].mean(["chain", "draw"]).to_numpy()


def european_parliament():
    """One default fit, and two short ones, which are enough to place the axes."""
    votes, model = datasets.european_parliament(), ip.Binary(dims=2)
    first = mean_points(fitted(votes, model))
    for seed in (2, 3):
        with warnings.catch_warnings(action="ignore", category=ip.ConvergenceWarning):
            other = mean_points(ip.fit(votes, model, chains=2, draws=100, seed=seed, progress=False))
        print("    correlation of each axis with the first seed's:", np.corrcoef(first.T, other.T).diagonal(2).round(4))


def against_martin_and_quinn(dynamics, **options):
    fit = fitted(
        datasets.supreme_court(), ip.Binary(dynamics=dynamics), identify=ip.Polarity(high="Rehnquist"), **options
    )
    scores = pd.read_csv(datasets.DATA / "supreme_court/martin_quinn.csv")
    both = ip.ideal_points(fit).merge(scores, left_on=["person", "period"], right_on=["justice", "term"])
    for name, rows in (("without Douglas", both[both["person"] != "Douglas"]), ("all", both)):
        correlation = rows["estimate"].corr(rows["mq_mcmc"])
        print(f"    {name}: r {correlation:.3f} over {len(rows)} justice-terms")
    return correlation


def martin_and_quinn():
    """Their own form. A short run is enough for the means."""
    return against_martin_and_quinn(ip.RandomWalk(stationary=False), chains=2, draws=80) >= 0.98


def supreme_court():
    against_martin_and_quinn(ip.RandomWalk())


CASES = [coverage, european_parliament, martin_and_quinn, supreme_court]
