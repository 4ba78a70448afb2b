"""Timings, as ratios within one run: `python -m benchmarks [CASE ...]`. Run nothing else meanwhile."""

import sys
import time
from dataclasses import replace
from functools import partial
from operator import attrgetter

import matplotlib.pyplot as plt
import numpy as np
from scipy.linalg import orthogonal_procrustes

import idealpy as ip
from benchmarks import datasets, peers
from benchmarks.gradients import seconds_a_gradient
from benchmarks.reading import reading
from idealpy.engine.build import executable
from idealpy.engine.progress import Progress
from idealpy.inference.record import unpack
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
    values = fit.posterior["ideal_point" if "ideal_point" in fit.posterior else "coefficient"].to_numpy()
    ess = peers.smallest_ess(values)
    ours = ess / seconds
    print(f"  idealpy: {seconds:.1f} s, ESS {ess:.0f}, {ours:.1f} ESS/s", flush=True)
    for name, run in others.items():
        draws, seconds = run(model.bind(data))
        ess = peers.smallest_ess(draws)
        print(
            f"  {name}: {seconds:.1f} s, ESS {ess:.0f}, {ess / seconds:.2f} ESS/s; ratio {ours * seconds / ess:.1f}",
            flush=True,
        )
        if "ideal_point" in fit.posterior:
            mine, theirs = unpack(fit)[1]["ideal_point"].mean(axis=0), draws.mean(axis=(0, 1))
            theirs = theirs @ orthogonal_procrustes(theirs, mine)[0]
            agreement = np.corrcoef(mine.T, theirs.T).diagonal(mine.shape[1])
            print(f"    its means correlate with ours at {agreement.round(4)}", flush=True)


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


def answers():
    """Seconds for each table and plot. The time depends on the number of draws, not on how they were made."""
    plt.switch_backend("agg")
    for title, votes in (("Senate", datasets.senate()), ("House", datasets.house())):
        fit = ip.fit(votes, "hurdle", method="advi", draws=625, seed=1, progress=False)
        other = ip.fit(votes, "binary", method="advi", draws=625, seed=1, progress=False)
        seconds = {}
        for name, answer in every_answer(fit, other).items():
            started = time.perf_counter()
            result = answer()
            if name.startswith("plot."):
                result.figure.canvas.draw()
            seconds[name] = time.perf_counter() - started
            plt.close("all")
        print(
            f"  {title}:",
            ", ".join(f"{name} {s:.2f}" for name, s in sorted(seconds.items(), key=lambda pair: -pair[1])),
        )


def every_answer(fit, other):
    item, (person, colleague) = fit.posterior["item"][10].item(), fit.posterior["person"].values[:2]
    pair = {"votes only": other, "hurdle": fit}
    alone = (
        "ideal_points ideal_point_draws rank_probabilities pivots pivot_position party_medians item_parameters "
        "most_discriminating most_ideological_absences classification predictive_checks plot.ideal_points plot.ranks "
        "plot.histogram plot.vote_matrix plot.predictive_check"
    )
    arguments = dict.fromkeys(alone.split(), (fit,)) | {
        "probability_left_of": (fit, person, colleague),
        "party_gap": (fit, "D", "R"),
        "sensitivity": (pair,),
        "nonresponse": (ip.data_of(fit),),
        "plot.item_votes": (fit, item),
        "plot.response_curves": (fit, item),
        "plot.two_fits": (pair,),
    }
    return {name: partial(attrgetter(name)(ip), *given) for name, given in arguments.items()}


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
    "answers": answers,
    "reading": reading,
    "districts": many_districts,
}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        print(case, flush=True)
        CASES[case]()
