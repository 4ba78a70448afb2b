"""Default fits of real data: `python -m studies real_data[.CASE]`."""

import time

import pandas as pd

import idealpy as ip
from benchmarks import datasets


def fitted(data, model, **options):
    started = time.perf_counter()
    fit = ip.fit(data, model, progress=False, **{"seed": 1} | options)
    print(f"  {type(model).__name__}, {time.perf_counter() - started:.0f} s. {ip.diagnose(fit)}", flush=True)
    return fit


def means(*fits):
    return pd.concat([ip.ideal_points(fit).set_index("person")["estimate"] for fit in fits], axis=1)


def describe_senate(fits):
    """Where a hurdle, the second fit, moves those who ran for president; and its most ideological absences."""
    table = ip.sensitivity(fits).set_index("person")[["baseline", "estimate", "shift_in_sds"]]
    print(table.filter(regex="CRUZ|RUBIO|SANDERS|GRAHAM", axis=0).round(2).to_string())
    for end, items in ip.most_ideological_absences(list(fits.values())[1], 10).groupby("end"):
        print(f"    {end}:", ", ".join(f"{row.bill_number} ({row.n_absent})" for row in items.itertuples()))
    return table


def senate_hurdle():
    """Sanders, who was campaigning, must stay where his votes put him."""
    votes = datasets.senate()
    fits = {"votes only": fitted(votes, ip.Binary()), "hurdle": fitted(votes, ip.Hurdle())}
    print(ip.absence_reasons(fits["hurdle"]).round(2).to_string())
    shift = describe_senate(fits).filter(like="SANDERS", axis=0)["shift_in_sds"].item()
    return fits["hurdle"].attrs["converged"] and abs(shift) < 1


def bundestag_hurdle():
    """The coalition votes as one, so its members' places are loose, and one day away must not decide them."""
    votes = datasets.bundestag()
    fits = {"votes only": fitted(votes, ip.Ordinal()), "hurdle": fitted(votes, ip.Hurdle())}
    print(ip.absence_reasons(fits["hurdle"]).round(2).to_string())
    largest = ip.sensitivity(fits)["shift_in_sds"].abs().max()
    print(f"    the largest shift is {largest:.2f} sds")
    return all(fit.attrs["converged"] for fit in fits.values()) and largest < 2


def brazil():
    fit = fitted(datasets.brazil_2003(), ip.CompetingPrincipals())
    print({name: round(float(fit.posterior[name].mean()), 3) for name in fit.posterior if "turnout_" in name})


def european_hurdle():
    votes = datasets.european_parliament()
    fits = fitted(votes, ip.Binary()), fitted(votes, ip.Hurdle(abstain="ignore"))
    print(f"    correlation: {means(*fits).corr().iloc[0, 1]:.3f}")
    return fits[1].attrs["converged"]


def european_alienation():
    fitted(datasets.european_parliament(), ip.Alienation())


def european_indifference():
    fitted(datasets.european_parliament(), ip.Indifference())


CASES = [
    senate_hurdle,
    bundestag_hurdle,
    brazil,
    european_hurdle,
    european_alienation,
    european_indifference,
]
