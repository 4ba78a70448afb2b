"""Is an approximation that passes its check near the posterior? `python -m studies approximations[.CASE]`.

Every model, person side and method. A case fails if a fit is ok and yet far from a longer, separate run of NUTS.
"""

import itertools

import numpy as np
import pandas as pd

import idealpy as ip
from benchmarks import datasets
from idealpy.inference.record import unpack
from idealpy.inference.scale import aligned
from idealpy.models.catalogue import VOTE_MODELS
from studies import chambers

METHODS = {
    "ADVI": {"method": "advi"},
    "full rank": {"method": "advi", "full_rank": True},
    "Pathfinder": {"method": "pathfinder"},
    "Laplace": {"method": "laplace"},
}
SIDES = {
    "static": {},
    "dims=2": {"dims": 2},
    "covariates": {"covariates": "party"},
    "walk": {"dynamics": ip.RandomWalk()},
    "AR(1)": {"dynamics": ip.AR1()},
    "spline": {"dynamics": ip.Spline(df=3)},
}
PERIODS = 4


def with_quarters(votes):
    quarter = np.arange(votes.shape[1]) * PERIODS // votes.shape[1]
    return votes.with_items(pd.DataFrame({"quarter": quarter}, votes.items.index)).with_periods("quarter")


def against(exact, fit):
    """The rms error of the means in posterior sds, and the median ratio of the 90% intervals' widths."""
    problem, reference = unpack(exact)
    name = problem.monitored[0]
    theirs, ours = reference[name], aligned(problem, unpack(fit)[1], reference)[name]
    error = (ours.mean(axis=0) - theirs.mean(axis=0)) / theirs.std(axis=0)
    our_width, their_width = (np.ptp(np.quantile(each, [0.05, 0.95], axis=0), axis=0) for each in (ours, theirs))
    return np.sqrt(np.mean(error**2)), np.median(our_width / their_width)


def grid(jobs):
    table, passed = {}, {}
    for method, options in METHODS.items():
        fits = ip.fit_many(jobs, chains=2, draws=300, seed=1, progress=False, **options)
        for key in jobs:
            refused = isinstance(fits.errors.get(key), ip.ModelError)
            table[*key, method] = "refused" if refused else "broke down" if key in fits.errors else "not ok"
            if key in fits and fits[key].attrs["converged"]:
                passed[key, method] = fits[key]
        print(f"  {method}: {sum(each == method for _, each in passed)} of {len(jobs)} are ok", flush=True)
    exact = ip.fit_many({key: jobs[key] for key, _ in passed}, chains=1, draws=400, seed=2, progress=False)
    met = True
    for (key, method), fit in passed.items():
        error, width = against(exact[key], fit)
        table[*key, method] = f"{error:.2f}, {width:.2f}"
        met &= error <= 0.5 and 0.6 <= width <= 1.5
    print(pd.Series(table).unstack(sort=False).to_string())
    return met


def vote_jobs(votes):
    return {
        (name, side): (with_quarters(votes) if "dynamics" in options else votes, kind(**options))
        for (name, kind), (side, options) in itertools.product(VOTE_MODELS.items(), SIDES.items())
    }


def small_chamber():
    votes, _ = chambers.with_abstentions(24, 60, np.random.default_rng(0))
    return grid(vote_jobs(votes) | {("compositional", "Katz"): (ip.example_elections(), ip.Compositional.katz())})


def senate():
    return grid(vote_jobs(datasets.senate()))


CASES = [small_chamber, senate]
