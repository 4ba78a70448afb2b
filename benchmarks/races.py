"""The smallest bulk ESS a second, ours beside each peer's."""

import time

import numpy as np
from scipy.linalg import orthogonal_procrustes

import idealpy as ip
from benchmarks import datasets, peers
from idealpy.engine.build import executable
from idealpy.engine.progress import Progress
from idealpy.inference.record import unpack

AS_IN_R = {"link": "probit", "priors": {"difficulty": ip.Normal(0, 2)}}


def timed_fit(data, model):
    executable(model.name, Progress(False))
    fit_function = ip.fit  # imported on first use, which is not part of a fit
    started = time.perf_counter()
    fit = fit_function(data, model, seed=1, progress=False)
    return fit, time.perf_counter() - started


def score(fit):
    return peers.smallest_ess(fit.posterior["ideal_point" if "ideal_point" in fit.posterior else "coefficient"].values)


def against(fit, seconds, others):
    """Run each peer on a fit's problem, and print how they compare."""
    problem, our_draws = unpack(fit)
    ours = score(fit) / seconds
    for name, run in others.items():
        draws, seconds = run(problem)
        ess = peers.smallest_ess(draws)
        line = (
            f"    {name}: {seconds:.1f} s, ESS {ess:.0f}, {ess / seconds:.3g} ESS/s; ratio {ours * seconds / ess:.1f}"
        )
        if "ideal_point" in our_draws:
            mine, theirs = our_draws["ideal_point"].mean(axis=0), draws.mean(axis=(0, 1))
            theirs = theirs @ orthogonal_procrustes(theirs, mine)[0]
            line += f"; means correlate at {np.corrcoef(mine.T, theirs.T).diagonal(mine.shape[1]).round(4)}"
        print(line, flush=True)


def race(data, model, **others):
    fit, seconds = timed_fit(data, model)
    print(f"  idealpy: {seconds:.1f} s, ESS {score(fit):.0f}, {score(fit) / seconds:.1f} ESS/s", flush=True)
    against(fit, seconds, others)


def katz():
    race(ip.example_elections(), ip.Compositional.katz(), NumPyro=peers.numpyro_elections, JAGS=peers.jags)


def plane():
    race(datasets.senate(), ip.Binary(dims=2, **AS_IN_R), pscl=peers.pscl)


def walk():
    model = ip.Binary(dynamics=ip.RandomWalk(scale=0.1**0.5, stationary=False), **AS_IN_R)
    race(datasets.supreme_court(), model, MCMCpack=peers.mcmcpack)


def many_districts():
    for districts in (50, 500, 5000):
        fit, seconds = timed_fit(*datasets.many_districts(districts))
        print(f"  {districts} districts: {seconds:.1f} s. {ip.diagnose(fit)}", flush=True)


def more_chains():
    """The gradients that the busiest chain samples with: the wait, on a machine with a core for each."""
    for chains in (4, 8, 16):
        fits = [ip.fit(datasets.senate(), "binary", chains=chains, seed=seed, progress=False) for seed in (1, 2)]
        draws = np.mean([fit.posterior.sizes["draw"] for fit in fits])
        steps = np.mean([fit.sample_stats["n_steps"].sum("draw").max() for fit in fits])
        ess = np.mean([score(fit) for fit in fits])
        print(f"  {chains} chains: {draws:.0f} draws each, {steps:,.0f} gradients, ESS {ess:.0f}", flush=True)
