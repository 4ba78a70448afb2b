"""Model comparison, and Kubinec's Senate: `python -m studies answers[.CASE]`."""

import resource
import time

import pandas as pd

import idealpy as ip
from benchmarks import datasets
from studies.real_data import describe_senate, fitted

MECHANISMS = [ip.Hurdle(abstain="ignore", propensity=False)]
MECHANISMS += [kind(propensity=False) for kind in (ip.Indifference, ip.Alienation, ip.CompetingPrincipals)]


def house_loo():
    """Run it first or alone: the peak is the whole process's, the fit included."""
    fit = fitted(datasets.house(), ip.Binary(), draws=625)
    started = time.perf_counter()
    print(f"    {ip.loo(fit)}")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"    {time.perf_counter() - started:.0f} s, peak {peak:.0f} MB")


def compare(data_sets=10):
    for maker in MECHANISMS:
        made = [ip.simulate(maker, legislature="rosas", nonresponse=0.3, seed=seed).data for seed in range(data_sets)]
        fits = ip.fit_many(
            {(k, m.name): (data, m) for k, data in enumerate(made) for m in MECHANISMS}, chains=1, draws=300, seed=1
        )
        tables = [ip.compare({m.name: fits[k, m.name] for m in MECHANISMS}) for k in range(data_sets)]
        own = pd.concat(tables).query("fit == @maker.name")
        near = (own["elpd_diff"] >= -2 * own["se_diff"]).sum()
        print(
            f"  {maker.name}: first in {(own['elpd_diff'] == 0).sum()}, first or within 2 se in {near} of {data_sets}",
            flush=True,
        )


def kubinec():
    """The published hurdle. `real_data.senate_hurdle` gives the same for the default."""
    votes = datasets.senate()
    fits = {"votes only": fitted(votes, ip.Binary()), "published": fitted(votes, ip.Hurdle(propensity=False))}
    describe_senate(fits)


CASES = [house_loo, compare, kubinec]
