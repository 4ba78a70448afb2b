"""Simulation-based calibration: `python -m studies calibration[.CASE]`."""

import itertools

import pandas as pd

import idealpy as ip
from idealpy.simulation.calibration import calibration_ranks, uniformity

DATA_SETS = 100
SMALL = {"persons": 12, "items": 15}
PANEL = {"districts": 10, "elections": 6}
MODELS = {
    "binary": (ip.Binary(drop_unanimous=False), SMALL),
    "ordinal": (ip.Ordinal(drop_unanimous=False), SMALL),
    "hurdle": (ip.Hurdle(abstain="middle", party_days=True), SMALL),
    "indifference": (ip.Indifference(), SMALL),
    "alienation": (ip.Alienation(), SMALL),
    "published_alienation": (ip.Alienation(propensity=False), {"persons": 12, "items": 30}),
    "walk": (ip.Binary(drop_unanimous=False, dynamics=ip.RandomWalk()), SMALL | {"periods": 3}),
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


def case(name):
    def calibrate():
        model, options = MODELS[name]
        simulations = list(itertools.islice(usable(model, options), DATA_SETS))
        fits = ip.fit_many({k: (s.data, model) for k, s in enumerate(simulations)}, chains=2, draws=300, seed=1)
        p = uniformity(pd.DataFrame([calibration_ranks(fits[k], s.truth) for k, s in enumerate(simulations)]))
        corrected = min(1, p.min() * len(p))
        print(f"  {len(p)} quantities; smallest p {p.min():.4f} ({p.idxmin()}), {corrected:.3f} after Bonferroni")
        return corrected >= 0.05 / len(MODELS)

    calibrate.__name__ = name
    return calibrate


CASES = [case(name) for name in MODELS]
