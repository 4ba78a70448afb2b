"""ADVI against NUTS on sparse ratings: `python -m studies ratings[.CASE]`. Each fit has a process of its own."""

import resource
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import idealpy as ip
from benchmarks import datasets


def run(read, options):
    votes = read()
    started = time.perf_counter()
    with warnings.catch_warnings(action="ignore", category=ip.ConvergenceWarning):
        fit = ip.fit(votes, "ordinal", seed=1, progress=False, **options)
    seconds = time.perf_counter() - started
    python, stan = (
        resource.getrusage(who).ru_maxrss / 1024 for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    )
    print(
        f"  {options}: {seconds:.0f} s, peak {python:.0f} MB (a child process {stan:.0f}). {ip.diagnose(fit)}",
        flush=True,
    )
    return seconds, ip.ideal_points(fit)[["estimate", "sd"]].to_numpy().T


def advi_against_nuts():
    for read in (datasets.lecture_ratings, datasets.simulated_ratings):
        print(read.__name__, flush=True)
        results = []
        # NUTS gets the fewest draws that a default fit takes, so the ratio is a lower bound.
        for options in ({"method": "advi"}, {"draws": 500}):
            with ProcessPoolExecutor(1) as pool:
                results.append(pool.submit(run, read, options).result())
        (quick, (mean, sd)), (slow, (exact_mean, exact_sd)) = results
        print(
            f"  {slow / quick:.1f} times faster; r {np.corrcoef(mean, exact_mean)[0, 1]:.3f}; "
            f"sd ratio {np.median(sd / exact_sd):.2f}"
        )


CASES = [advi_against_nuts]
