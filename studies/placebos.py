"""What each model reports when its mechanism is absent: `python -m studies placebos[.CASE]`.

A case returns whether it met its bounds. Many small fits need no convergence each, since their results are averaged.
"""

import numpy as np
import pandas as pd

import idealpy as ip
from benchmarks import datasets
from studies import chambers
from studies.real_data import fitted

MECHANISMS = (ip.Hurdle(), ip.Indifference(), ip.Alienation(), ip.CompetingPrincipals())
RECORDS = {  # each with the most persons and items to take
    "Senate": (datasets.senate, None, None),
    "House": (datasets.house, 120, 250),
    "Brazil": (datasets.brazil_2003, 120, 250),
}


def short_fits(jobs, draws=120):
    fits = ip.fit_many(jobs, chains=1, draws=draws, seed=1, progress=False)
    assert not fits.errors, fits.errors
    return fits


def errors(fit, truth, persons):
    """Each person's estimate less the truth, both standardised over `persons`."""
    x = fit.posterior["ideal_point"].sel(person=list(persons))
    estimate = ((x - x.mean("person")) / x.std("person")).mean(["chain", "draw"]).to_series()
    true = (truth[persons] - truth[persons].mean()) / truth[persons].std(ddof=0)
    return estimate * np.sign(estimate @ true) - true


def rmse_beside_twin(fit, twin, truth):
    """The RMSE of a fit and of its vote-only twin, over those with votes and over the most absent 7% of them."""
    persons = twin.posterior["person"].to_numpy()
    rates = ip.nonresponse(ip.data_of(fit)).set_index("person")["rate"][persons]
    groups = {"all": persons, "most absent": rates.nlargest(round(0.07 * len(persons))).index}
    found = {"model": errors(fit, truth, persons), "twin": errors(twin, truth, persons)}
    return {(name, group): np.sqrt(np.mean(e[who] ** 2)) for name, e in found.items() for group, who in groups.items()}


def turnout_gap(fit):
    return (fit.posterior["turnout_agree"] - fit.posterior["turnout_disagree"]).to_numpy().ravel()


def claimed_effect(fit):
    """The draws of what a model says of its mechanism, which is zero if that is absent."""
    posterior = fit.posterior
    if "turnout" in posterior:
        return turnout_gap(fit)
    if "alienation" in posterior:
        return posterior["alienation"].sel(alienation_term="curvature").to_numpy().ravel()
    return posterior["tolerance_sd" if "tolerance" in posterior else "absence_discrimination_sd"].to_numpy().ravel()


def holds_zero(draws):
    lower, upper = np.quantile(draws, [0.05, 0.95])
    return lower <= 0 <= upper


def against_twins(made, models):
    """Fit each of `made`, by (title, seed), with its title's models. A row for each title and model."""
    jobs = {}
    for (title, seed), (votes, _) in made.items():
        for model in models[title]:
            jobs[title, seed, model.name] = votes, model
            jobs[title, seed, f"{model.link} twin"] = votes, model.bind(votes).model.ignoring_nonresponse()
    fits, rmse, claims = short_fits(jobs), {}, {}
    for (title, seed), (_, truth) in made.items():
        for model in models[title]:
            fit, key = fits[title, seed, model.name], (title, model.name, seed)
            rmse[key] = rmse_beside_twin(fit, fits[title, seed, f"{model.link} twin"], truth)
            claims[key] = {"effect": claimed_effect(fit).mean(), "holds 0": holds_zero(claimed_effect(fit))}
    rmse, claims = (
        pd.DataFrame(rows).T.astype(float).groupby(level=[0, 1], sort=False).mean() for rows in (rmse, claims)
    )
    table = (rmse["model"] / rmse["twin"]).join(claims)
    print(table.round(3).to_string(), flush=True)
    return table


def spells(seeds=3, mechanisms=MECHANISMS):
    """Real absences over simulated votes. In the mixed case, 30% of the items also have ideological absences."""
    met = True
    for name, (read, *size) in RECORDS.items():
        real, made = read(), {}
        for seed in range(seeds):
            for title, share in ((name, 0.0), (f"{name}, mixed", 0.3)):
                rng = np.random.default_rng(seed)
                record = chambers.record_of(real, rng, *size)
                made[title, seed] = chambers.overlaid(record, rng, ideological_share=share)
        table = against_twins(made, {name: mechanisms, f"{name}, mixed": [m for m in mechanisms if m.name == "hurdle"]})
        met &= (table[["all", "most absent"]] <= 1.15).all(axis=None)
    return met


def patterns(seeds=4):
    """Absence by side, by party and by term of office, none of it a response to any bill."""
    makers = (chambers.government_and_opposition, chambers.small_parties, chambers.turnover)
    made = {(make.__name__, seed): make(np.random.default_rng(seed)) for make in makers for seed in range(seeds)}
    return (against_twins(made, {make.__name__: MECHANISMS for make in makers})["all"] <= 1.15).all()


def abstentions(seeds=3):
    """Real abstentions over simulated votes, which they do not lie between."""
    real, jobs, truths = datasets.european_parliament(), {}, []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        votes, truth = chambers.overlaid(chambers.record_of(real, rng, 120, 200), rng, states=("absent", "abstain"))
        jobs |= {(seed, name): (votes, name) for name in ("ordinal", "binary")}
        truths.append(truth)
    fits = short_fits(jobs)
    rmse = pd.DataFrame(
        [rmse_beside_twin(fits[k, "ordinal"], fits[k, "binary"], truths[k]) for k in range(seeds)]
    ).mean()
    ratio = rmse["model", "all"] / rmse["twin", "all"]
    print(f"  Ordinal's RMSE over Binary's: {ratio:.2f}")
    return ratio <= 1.15


def ideological_absences():
    """The mechanism is there, and the hurdle must still use it."""
    votes, truth = chambers.ideological(np.random.default_rng(0))
    fit = fitted(votes, ip.Hurdle())
    rmse = rmse_beside_twin(fit, fitted(votes, ip.Binary(), draws=100), truth)
    cut = 1 - rmse["model", "all"] / rmse["twin", "all"]
    print(f"  RMSE {rmse['twin', 'all']:.3f} to {rmse['model', 'all']:.3f}, a cut of {cut:.0%}")
    print(ip.absence_reasons(fit).round(2).to_string())
    return fit.attrs["converged"] and cut >= 0.35


def equal_absence():
    votes, _ = chambers.absent_at_random(100, 300, 0.02, np.random.default_rng(0))
    sd = fitted(votes, ip.Hurdle()).posterior["propensity_sd"]
    print(f"  propensity_sd {sd.mean():.2f}, and under {sd.quantile(0.95):.2f} with probability 0.95")
    return sd.mean() < 0.7


def majority_lines(legislatures=30, items=60):
    """With 30% absent at random there is no loyalty to find; with a true effect there is."""
    met, model = True, ip.CompetingPrincipals(lines="majority")
    for size in (5, 15, 50):
        made = [chambers.absent_at_random(2 * size, items, 0.3, np.random.default_rng(k)) for k in range(legislatures)]
        made += [chambers.whipped(2 * size, items, np.random.default_rng(k)) for k in range(5)]
        fits = short_fits({k: (votes, model) for k, (votes, _) in enumerate(made)}, draws=200)
        gaps = [turnout_gap(fits[k]) for k in range(len(made))]
        placebo, true = gaps[:legislatures], gaps[legislatures:]
        held, found = np.mean([*map(holds_zero, placebo)]), np.mean(np.quantile(true, 0.05, axis=1) > 0)
        print(
            f"  parties of {size}: holds 0 in {held:.0%}, mean gap {np.mean(placebo):.3f}; "
            f"a true 0.35 is found in {found:.0%}, at {np.mean(true):.2f}",
            flush=True,
        )
        met &= held >= 0.8 and (found >= 0.8 or size == 5)
    return met


def spread_by_period(fit):
    return fit.posterior["ideal_point"].std("person").mean(["chain", "draw"]).to_numpy()


def steady_chambers(seeds=5):
    """The last period's spread over the first's, where the truth is 1, and the same with the clock reversed."""
    met = True
    for title, shape in chambers.STEADY.items():
        made = [chambers.steady(*shape, np.random.default_rng(seed))[0] for seed in range(seeds)]
        runs = [("walk", "forward", ip.RandomWalk(), seeds), ("walk", "backward", ip.RandomWalk(), seeds)]
        runs += [("spline", "forward", ip.Spline(), 3), ("AR(1)", "forward", ip.AR1(), 3)]
        fits = short_fits(
            {
                (name, clock, k): (made[k].with_periods(clock), ip.Binary(dynamics=dynamics))
                for name, clock, dynamics, count in runs
                for k in range(count)
            }
        )
        ratios = {}
        for name, clock, _, count in runs:
            spread = np.array([spread_by_period(fits[name, clock, k]) for k in range(count)])
            spread = spread[:, ::-1] if clock == "backward" else spread
            ratio = ratios[name, clock] = spread[:, -1] / spread[:, 0]
            middle = spread[:, 3:5].mean() / spread[:, [0, -1]].mean()
            print(f"  {title}, {name}, {clock}: {ratio.mean():.3f} {ratio.round(2)}; middle over ends {middle:.3f}")
            met &= 0.92 <= ratio.mean() <= 1.08
        change = ratios["walk", "backward"] - ratios["walk", "forward"]
        error = change.std(ddof=1) / np.sqrt(seeds)
        print(f"    reversing the clock: {change.mean():+.3f} (se {error:.3f})", flush=True)
        met &= abs(change.mean()) <= 3.5 * error
    return met


def nothing_to_find(seeds=10):
    """People who never move, and a covariate of pure noise."""
    jobs = {}
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        votes, _ = chambers.turnover(rng)
        votes = votes.with_persons(pd.DataFrame({"noise": rng.normal(size=votes.shape[0])}, votes.persons.index))
        votes = votes.with_items(pd.DataFrame({"term": np.arange(votes.shape[1]) // 20}, votes.items.index))
        jobs[seed] = votes.with_periods("term"), ip.Binary(dynamics=ip.RandomWalk(), covariates="noise")
    fits = short_fits(jobs, draws=200)
    step = np.mean([fit.posterior["step_sd"].mean() for fit in fits.values()])
    held = np.mean([holds_zero(fit.posterior["coefficient"].sel(term="noise")) for fit in fits.values()])
    print(f"  step_sd {step:.3f}; the coefficient's interval holds 0 in {held:.0%}")
    return step < 0.1 and held >= 0.7


CASES = [
    spells,
    patterns,
    abstentions,
    ideological_absences,
    equal_absence,
    majority_lines,
    steady_chambers,
    nothing_to_find,
]
