"""Timings, as ratios within one run: `python -m benchmarks [CASE ...]`. Run nothing else meanwhile."""

import sys
import time
from dataclasses import replace
from functools import partial

import idealpy as ip
from benchmarks import datasets, peers
from benchmarks.gradients import seconds_a_gradient
from idealpy.engine.build import executable
from idealpy.engine.progress import Progress
from idealpy.models.catalogue import VOTE_MODELS


def timed_fit(data, model, **options):
    executable(model.name, Progress(False))
    fit_function = ip.fit  # imported on first use, which is not part of a fit
    started = time.perf_counter()
    fit = fit_function(data, model, seed=1, progress=False, **options)
    return fit, time.perf_counter() - started


def race(data, model, **others):
    """The smallest bulk ESS a second, ours and each peer's."""
    fit, seconds = timed_fit(data, model)
    ess = peers.smallest_ess(
        fit.posterior["ideal_point" if "ideal_point" in fit.posterior else "coefficient"].to_numpy()
    )
    ours = ess / seconds
    print(f"  idealpy: {seconds:.1f} s, ESS {ess:.0f}, {ours:.1f} ESS/s", flush=True)
    for name, run in others.items():
        draws, seconds = run(model.bind(data))
        ess = peers.smallest_ess(draws)
        print(
            f"  {name}: {seconds:.1f} s, ESS {ess:.0f}, {ess / seconds:.2f} ESS/s; ratio {ours * seconds / ess:.1f}",
            flush=True,
        )


def gradient_costs():
    """Nanoseconds a cell and gradient, and the ratio to the binary model's, on the same data and link."""
    for title, votes in (("Bundestag", datasets.bundestag()), ("Brazil 2003", datasets.brazil_2003())):
        for link in ("logit", "probit"):
            costs = {}
            for name, kind in VOTE_MODELS.items():
                model = replace(kind(), link=link)
                costs[name] = 1e9 * seconds_a_gradient(model, votes) / model.bind(votes).n_observations
            shown = ", ".join(f"{name} {cost:.1f} ({cost / costs['binary']:.1f})" for name, cost in costs.items())
            print(f"  {title}, {link}: {shown}", flush=True)


def many_districts():
    for districts in (50, 500, 5000):
        fit, seconds = timed_fit(*datasets.many_districts(districts))
        print(f"  {districts} districts: {seconds:.1f} s. {ip.diagnose(fit)}", flush=True)


def against_twin(read, name):
    race(read(), VOTE_MODELS[name](), NumPyro=partial(peers.numpyro, warmup=500, draws=500))


AS_IN_R = {"link": "probit", "priors": {"difficulty": ip.Normal(0, 2)}}
CASES = {
    "senate": lambda: race(datasets.senate(), ip.Binary(), NumPyro=peers.numpyro, pscl=peers.pscl),
    "gradients": gradient_costs,
    "ordinal": partial(against_twin, datasets.bundestag, "ordinal"),
    **{name: partial(against_twin, ip.example_votes, name) for name in list(VOTE_MODELS)[2:]},
    "katz": lambda: race(
        ip.example_elections(), ip.Compositional.katz(), NumPyro=peers.numpyro_elections, JAGS=peers.jags
    ),
    "plane": lambda: race(datasets.senate(), ip.Binary(dims=2, **AS_IN_R), pscl=peers.pscl),
    "walk": lambda: race(
        datasets.supreme_court(), ip.Binary(dynamics=ip.RandomWalk(scale=0.1**0.5), **AS_IN_R), MCMCpack=peers.mcmcpack
    ),
    "districts": many_districts,
}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        print(case, flush=True)
        CASES[case]()
