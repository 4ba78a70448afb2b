"""Tables and plots, from a finished fit."""

import time
from functools import partial
from operator import attrgetter

import matplotlib.pyplot as plt

import idealpy as ip
from benchmarks import datasets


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
