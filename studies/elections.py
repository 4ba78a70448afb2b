"""The compositional model against simulated truth and real data: `python -m studies elections[.CASE]`."""

import numpy as np

import idealpy as ip
from benchmarks import datasets
from idealpy.analysis.shares import comparison_draws
from studies.real_data import fitted

MODEL = ip.Compositional.katz()


def coverage(panels=20):
    made = [ip.simulate(MODEL, preset="katz", seed=seed) for seed in range(panels)]
    fits = ip.fit_many({k: (simulation.data, MODEL) for k, simulation in enumerate(made)}, seed=1)
    covered = {"coefficients": [], "comparisons": []}
    for k, simulation in enumerate(made):
        panel = MODEL.bind(simulation.data)
        truth = panel.unlabel(simulation.truth.expand_dims(["chain", "draw"]))
        effects = np.array([effect for *_, effect in comparison_draws(panel, truth)])
        tables = ip.coefficients(fits[k]), ip.predictive_comparisons(fits[k].isel(draw=slice(None, None, 4)))
        for name, table, true in zip(covered, tables, (truth["coefficient"], effects), strict=True):
            covered[name] += list((table["lower"] <= true.ravel()) & (true.ravel() <= table["upper"]))
    print(
        {name: round(float(np.mean(hits)), 3) for name, hits in covered.items()},
        f"unconverged: {len(fits.unconverged)}",
    )


def elections(frame, parts=("valid", "invalid", "absent")):
    shares = frame[list(parts)].div(frame[list(parts)].sum(axis=1), axis=0)
    return ip.Elections(frame.assign(**shares), district="district", election="election", parts=parts)


def checks():
    data = ip.example_elections()
    frame, full = data.frame, fitted(data, MODEL)
    gain = (
        ip.loo(full).pointwise["elpd"] - ip.loo(fitted(data, ip.Compositional.katz(errors="normal"))).pointwise["elpd"]
    )
    print(f"elpd of Student-t over normal errors: {gain.sum():.1f} (se {gain.std() * len(gain) ** 0.5:.1f})")
    flat = fitted(data, ip.Compositional.katz(election_effects=None))
    print(
        "predictive loss with and without election effects:",
        [round(float(ip.predictive_loss(f)["estimate"]), 2) for f in (full, flat)],
    )

    planted = [30, 130, 230, 330]
    spoiled = frame.assign(invalid=frame["invalid"] * np.where(frame.index.isin(planted), np.exp(8), 1))
    print(
        "planted",
        planted,
        "lightest",
        list(ip.outliers(fitted(elections(spoiled), MODEL)).nsmallest(5, "weight").index),
    )

    base, other = (
        ip.predict(full, noise=False),
        fitted(elections(frame.assign(illiteracy=100 * frame["illiteracy"])), MODEL),
    )
    moved = (ip.predict(other, noise=False)["estimate"] - base["estimate"]) / base["sd"]
    print(f"rescaled predictor: shares move by at most {moved.abs().max():.3f} sds")
    base = ip.predictive_comparisons(full).set_index(["input", "part"])
    for parts in (("invalid", "valid", "absent"), ("absent", "valid", "invalid")):
        other = ip.predictive_comparisons(fitted(elections(frame, parts), MODEL)).set_index(["input", "part"])
        moved = (other["estimate"] - base["estimate"]) / base["sd"]
        print(f"reference {parts[0]}: comparisons move by at most {moved.abs().max():.3f} sds")


def real_data():
    fitted(*datasets.brazil_states())
    fitted(*datasets.french_departments())
    fitted(*datasets.five_parties())


CASES = [real_data, checks, coverage]
