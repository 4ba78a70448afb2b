"""Model comparison, and Kubinec's Senate: `python -m studies answers[.CASE]`."""

import resource
import time

import pandas as pd

import idealpy as ip
from benchmarks import datasets
from studies.real_data import fitted

MECHANISMS = [ip.Hurdle(abstain="ignore", propensity=False)]
MECHANISMS += [kind(propensity=False) for kind in (ip.Indifference, ip.Alienation, ip.CompetingPrincipals)]


def house_loo():
    """Run it first or alone: the peak is the whole process's, the fit included."""
    fit = fitted(datasets.house(), ip.Binary(), method="advi", draws=625)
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
    votes = datasets.senate()
    fits = {"votes only": fitted(votes, ip.Binary())}
    for name, model in (("published", ip.Hurdle(propensity=False)), ("default", ip.Hurdle())):
        fits[name] = fitted(votes, model)
        for end, items in ip.most_ideological_absences(fits[name], 10).groupby("end"):
            print(f"    {end}:", ", ".join(f"{row.bill_number} ({row.n_absent})" for row in items.itertuples()))
    table = ip.sensitivity(fits)
    candidates = table[table["person"].str.match("CRUZ|RUBIO|SANDERS|GRAHAM")]
    print(candidates[["fit", "person", "baseline", "estimate", "shift_in_sds", "rank_shift"]].round(2).to_string())


CASES = [house_loo, compare, kubinec]
