"""Simulation-based calibration: `python -m studies.calibration [MODEL ...]`."""

import itertools
import sys
import warnings

import pandas as pd

import idealpy as ip
from idealpy.simulation.calibration import calibration_ranks, uniformity

DATA_SETS = 100
SMALL = {"persons": 12, "items": 15}
PANEL = {"districts": 10, "elections": 6}
CASES = {
    "binary": (ip.Binary(drop_unanimous=False), SMALL),
    "ordinal": (ip.Ordinal(drop_unanimous=False), SMALL),
    "hurdle": (ip.Hurdle(abstain="middle"), SMALL),
    "indifference": (ip.Indifference(), SMALL),
    "alienation": (ip.Alienation(), SMALL),
    "competing_principals": (ip.CompetingPrincipals(lines="recorded"), SMALL),
    "student_t": (ip.Compositional("illiteracy + growth", election_effects="1 + illiteracy"), PANEL),
    "normal": (ip.Compositional("illiteracy + growth", errors="normal"), PANEL),
}


def usable(model, options):
    """Simulations that the model accepts. Choosing on the data alone leaves the ranks uniform."""
    for seed in itertools.count():
        simulation = ip.simulate(model, seed=seed, **options)
        try:
            model.bind(simulation.data)
        except (ip.DataError, ip.ModelError):
            continue
        yield simulation


def main(names):
    warnings.simplefilter("ignore", ip.ConvergenceWarning)
    p_values = {}
    for name in names:
        model, options = CASES[name]
        simulations = list(itertools.islice(usable(model, options), DATA_SETS))
        fits = ip.fit_many({k: (s.data, model) for k, s in enumerate(simulations)}, chains=2, draws=300, seed=1)
        p = p_values[name] = uniformity(
            pd.DataFrame([calibration_ranks(fits[k], s.truth) for k, s in enumerate(simulations)])
        )
        print(f"{name}: {len(p)} quantities, smallest p {p.min():.4f} ({p.idxmin()})", flush=True)
    everything = pd.concat(p_values)
    corrected = min(1, everything.min() * len(everything))
    print(f"{len(everything)} tests; smallest p after Bonferroni's correction: {corrected:.3f}")
    return int(corrected < 0.05)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or CASES))
