"""Whether a fit's draws can be trusted, in plain words."""

import json
from dataclasses import replace

import xarray as xr

from idealpy.inference.accuracy import judge_approximation
from idealpy.inference.convergence import LOWEST_ESS, judge
from idealpy.inference.record import outdated, unpack
from idealpy.inference.scale import standardised
from idealpy.inference.verdict import Diagnosis


def diagnose(fit: xr.DataTree) -> Diagnosis:
    """Judge everything that a fit reports, on the standard scale."""
    problem, draws = unpack(fit)
    draws = standardised(problem, draws)  # an anchored person is a constant
    statistics, record = fit["sample_stats"].to_dataset(), fit.attrs
    if record["method"] == "nuts":
        verdict = judge(problem, draws, statistics, json.loads(record.get("retunings", "[]")))
    else:
        runs, check = statistics.sizes["chain"], json.loads(record.get("check", "null"))
        verdict = judge_approximation(problem, draws, runs, record["method"], record["trouble"], check)
    return replace(verdict, outdated=outdated(fit))


def reservations(fit: xr.DataTree) -> list[str]:
    """What a reader of anything made from this fit must be told."""
    method = fit.attrs["method"]
    if method == "nuts":
        found = [] if _has_converged(fit) else ["From a fit that has NOT converged. These results are not reliable."]
    elif fit.attrs["converged"] and "check" in fit.attrs:
        found = [f"From an approximation ({method}). Its intervals can be off."]
    else:
        found = [f"From an approximation ({method}) that is NOT confirmed. These results are not reliable."]
    return found + ["From a fit made under a default that misled. Fit it again."] * bool(outdated(fit))


def _has_converged(fit: xr.DataTree) -> bool:
    """A choice of some chains or draws gets a verdict of its own, and so does a fit judged by an earlier release."""
    count = fit["sample_stats"]["lp"].size
    if count == fit.attrs.get("draws_judged"):
        return bool(fit.attrs["converged"])
    return count > LOWEST_ESS and diagnose(fit).ok
