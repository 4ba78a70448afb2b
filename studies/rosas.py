"""Tables 2 and 3 of Rosas, Shomer and Haptonstahl: `python -m studies rosas[.CASE]`."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import ndtr, ndtri

import idealpy as ip
from idealpy.data.codes import ABSENT, NAY, YEA
from idealpy.simulation.rosas import remove_votes

# The paper gives no rates for its first three processes. These give its standard errors.
PROCESS_RATES = {"random": 0.25, "by_person": 0.3, "by_ideology": 0.5, "yeas": 0.5, "own_side": 0.5}
MECHANISMS = (ip.Indifference, ip.Alienation, ip.CompetingPrincipals)


def table_2(repeats=10_000, items=500):
    rng, rows = np.random.default_rng(1), {}
    person = np.repeat(np.arange(2 * repeats), items)
    x = np.where(person % 2, 0.5, -0.5)
    complete = np.where(rng.random(len(x)) < ndtr(x), np.int8(YEA), np.int8(NAY))
    for process, rate in ({"none": 0} | PROCESS_RATES).items():
        state = (remove_votes(process, complete, x, person, rate, rng) if rate else complete).reshape(repeats, 2, items)
        estimate = ndtri((state == YEA).sum(axis=2) / (state != ABSENT).sum(axis=2))
        rows[process] = [*estimate.mean(axis=0), *estimate.std(axis=0)]
    return pd.DataFrame(rows, ["left mean", "right mean", "left se", "right se"]).T


def cell(mechanism, rate, legislatures):
    """Mean recovery by the model that ignores non-response, the paper's model and the default one."""
    paper = mechanism(propensity=False)
    models = {
        "ignored": paper.ignoring_nonresponse(),
        "paper's form": paper,
        "default": replace(paper, propensity=True),
    }
    made = [ip.simulate(paper, legislature="rosas", nonresponse=rate, seed=seed) for seed in range(legislatures)]
    jobs = {(name, k): (simulation.data, model) for k, simulation in enumerate(made) for name, model in models.items()}
    fits = ip.fit_many(jobs, chains=1, draws=400, seed=1)
    scores = {}
    for name, k in jobs:
        # Someone who never votes has no estimate when non-response is ignored, so compare the others.
        voters = fits[name, k].sel(person=fits["ignored", k].posterior["person"].to_numpy())
        scores[name, k] = ip.recovery(voters, made[k].truth)
        scores[name, k]["rmse_everyone"] = ip.recovery(fits[name, k], made[k].truth)["rmse"]
    means = pd.DataFrame(scores).T.groupby(level=0, sort=False).mean()
    return means.assign(rmse_cut=1 - means["rmse"] / means["rmse"]["ignored"])


def two_persons():
    print(table_2().round(3), flush=True)


def legislatures(mechanisms=MECHANISMS, count=20):
    for rate in (0.3, 0.1, 0.05):
        for mechanism in mechanisms:
            print(f"\n{mechanism.__name__} at {rate:.0%}")
            print(cell(mechanism, rate, count).round(3).to_string(), flush=True)


def published_alienation():
    """The paper's form converges on legislatures in which some members hardly vote."""
    model, jobs = ip.Alienation(propensity=False), {}
    for kind, seed in product(("rosas", "prior"), range(4)):
        made = ip.simulate(model, persons=45, items=140, nonresponse=0.25, legislature=kind, seed=seed)
        jobs[kind, seed] = made.data, model
    fits = ip.fit_many(jobs, seed=1, progress=False)
    for name, fit in fits.items():
        print(f"  {name}: {ip.diagnose(fit)}")
    return not fits.unconverged


CASES = [two_persons, legislatures, published_alienation]
