import arviz as az
import numpy as np
import pandas as pd
import pytest
from support import chamber, mc_error, quick_fit

import idealpy as ip
from idealpy.inference.mixing import rhat_and_ess
from idealpy.inference.modes import find_modes


@pytest.mark.parametrize("name", ["binary_fit", "hurdle_fit"])
def test_default_fits_converge_and_recover_the_truth(name, request):
    fit, truth = request.getfixturevalue(name), chamber()[1]
    assert ip.diagnose(fit).ok
    assert az.rhat(fit, var_names="ideal_point")["ideal_point"].max() <= 1.01
    table = ip.ideal_points(fit)
    # The larger party, Left, is put at the high end.
    assert ((table["estimate"] + truth / truth.std()) / table["sd"]).abs().max() < 4


def test_arviz_takes_a_fit_as_it_is(hurdle_fit):
    assert "ideal_point[P03]" in az.summary(hurdle_fit).index
    few = {"var_names": "ideal_point", "coords": {"person": ["P00", "P01"]}}
    for plots in (
        az.plot_trace(hurdle_fit, **few),
        az.plot_forest(hurdle_fit, **few),
        az.plot_energy(hurdle_fit),
    ):
        assert plots.viz["figure"].item().axes


def test_a_seed_fixes_the_draws_whatever_the_cores(votes):
    first, again, other = (
        quick_fit(votes, "binary", seed=seed, cores=cores) for seed, cores in ((1, 2), (1, 1), (2, 2))
    )
    assert first.posterior.equals(again.posterior)
    assert not first.posterior.equals(other.posterior)


def test_orientation_ignores_the_seed_and_the_order_of_rows(votes):
    frame = votes.to_frame()
    means = []
    for seed in range(3):
        shuffled = ip.Votes.from_long(
            frame.sample(frac=1, random_state=seed), person="person", item="item", vote="vote"
        )
        means.append(ip.ideal_points(quick_fit(shuffled, "binary", seed=seed)).set_index("person")["estimate"])
    assert pd.concat(means, axis=1).corr().to_numpy().min() > 0.98


def test_a_short_run_warns_once_and_names_the_parameters(votes):
    with pytest.warns(ip.ConvergenceWarning, match=r"ideal_point\[P\d+\].*draws=") as caught:
        fit = ip.fit(votes, "binary", draws=20, seed=1, progress=False)
    assert len(caught) == 1
    assert not ip.diagnose(fit).ok


def test_a_fit_lists_what_it_dropped(capsys):
    frame = chamber()[0].to_frame().pivot(index="person", columns="item", values="vote").assign(unanimous="yea")
    frame.loc["ghost"] = "absent"
    votes = ip.Votes.from_wide(frame)
    fit = quick_fit(votes, "binary", progress=True)
    assert {("person", "ghost"), ("item", "unanimous")} <= set(
        ip.dropped(fit)[["kind", "label"]].itertuples(index=False)
    )
    assert "Dropped 1 person" in capsys.readouterr().out
    assert ip.data_of(fit) == votes
    assert ip.Hurdle().bind(votes).dropped == []


def test_data_with_no_common_scale_are_refused():
    frame = pd.DataFrame({"v": [1, 0, 1, None, None, None], "w": [None, None, None, 1, 0, 0], "house": list("AAABBB")})
    with pytest.raises(ip.DataError, match=r"(?s)no common scale.*votes.persons\['house'\] == 'A'"):
        ip.fit(ip.Votes.from_wide(frame, info="house", blank="absent"), "hurdle")
    with pytest.raises(ip.DataError, match="At least 3 persons"):
        ip.fit(ip.Votes.from_wide(frame.iloc[:2, :1]), "binary")


@pytest.mark.parametrize("options", [{"chains": 0}, {"draws": 1.5}, {"seed": -1}, {"method": "gibbs"}])
def test_bad_options_are_named(votes, options):
    with pytest.raises(ip.ModelError, match=next(iter(options))):
        ip.fit(votes, "binary", **options)


@pytest.mark.parametrize("memory", [-0.4, 0.0, 0.9])
def test_rhat_and_ess_are_arvizs(memory):
    rng = np.random.default_rng(0)
    draws = rng.standard_t(4, (4, 500, 6))
    for t in range(1, 500):
        draws[:, t] = draws[:, t - 1] if t % 7 == 0 else draws[:, t] + memory * draws[:, t - 1]
    draws[0, :, 0] += 2
    rhat, ess, tail_ess = rhat_and_ess(draws)
    data = az.from_dict({"posterior": {"x": draws}})
    np.testing.assert_allclose(rhat, az.rhat(data)["x"], rtol=1e-4)
    np.testing.assert_allclose(ess, az.ess(data)["x"], rtol=0.01)
    np.testing.assert_allclose(tail_ess, az.ess(data, method="tail", prob=(0.05, 0.95))["x"], rtol=0.02)


def test_chains_in_different_modes_are_grouped_and_never_averaged(binary_fit):
    draws = np.random.default_rng(0).normal(size=(4, 100, 3))
    draws[2, :, 1] += 9
    assert find_modes(draws)[0] == [[0, 1, 3], [2]]
    fit = binary_fit.copy(deep=True)
    fit["posterior"]["ideal_point"][2, :, [0, -1]] *= -1
    fit["sample_stats"]["mode"][2] = 1
    assert "different modes" in ip.diagnose(fit).problems[0]
    with pytest.raises(ip.ModelError, match=r"fit.sel\(chain="):
        ip.ideal_points(fit)
    assert len(ip.ideal_points(fit.sel(chain=[0, 1, 3]))) == 24


def test_probit_matches_pscl_within_monte_carlo_error(real):
    fit = ip.fit(
        real.senate(),
        ip.Binary(link="probit", priors={"difficulty": ip.Normal(0, 2)}),
        seed=1,
        progress=False,
    )
    ours = ip.ideal_points(fit)
    theirs = (
        pd.read_csv(real.DATA / "congress/S114_pscl_reference.csv", dtype={"icpsr": str})
        .set_index("icpsr")
        .loc[ours["icpsr"]]
    )
    mean, sd, ess = (theirs[column].to_numpy() for column in ("mean", "sd", "ess"))
    z_mean = (ours["estimate"] - mean) / np.hypot(mc_error(fit.posterior["ideal_point"]), sd / np.sqrt(ess))
    our_error = az.mcse(fit, var_names="ideal_point", method="sd")["ideal_point"].to_numpy()
    z_sd = (ours["sd"] - sd) / np.hypot(our_error, sd / np.sqrt(2 * ess))

    assert fit.posterior.sizes["item"] == 439
    for z in (z_mean, z_sd):
        print(f"z: rms {np.sqrt(np.mean(z**2)):.2f}, largest {z.abs().max():.2f}")
        assert z.abs().max() < 4
        assert np.sqrt(np.mean(z**2)) < 1.4
