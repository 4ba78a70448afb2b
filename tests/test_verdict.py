"""The verdict covers all that a fit reports, and every sign of trouble in the sampler."""

import arviz as az
import numpy as np
import pytest
from support import quick_fit

import idealpy as ip
from idealpy.inference.convergence import allowance, energy_bfmi
from idealpy.inference.mixing import rhat_and_ess


def problems(fit):
    return " ".join(ip.diagnose(fit).problems)


def test_every_estimated_quantity_is_judged(hurdle_fit):
    elections = quick_fit(ip.example_elections(), ip.Compositional("growth"))
    for fit in (hurdle_fit, elections):
        assert len(ip.diagnose(fit).table) == sum(values[0, 0].size for values in fit.posterior.values())


@pytest.mark.parametrize("name", ["difficulty", "absence_propensity"])
def test_one_stuck_item_or_propensity_is_found(hurdle_fit, name):
    fit = hurdle_fit.copy(deep=True)
    values = fit["posterior"][name]
    values[0, :, 3] += 2 * values[..., 3].std()
    assert f"{name}[" in ip.diagnose(fit).problems[0]


def test_a_tail_that_is_seldom_entered_is_found(binary_fit):
    """The lowest 5% of an item's draws come in two runs, and the bulk hardly notices."""
    fit = binary_fit.copy(deep=True)
    values = fit["posterior"]["difficulty"][..., 0].to_numpy()
    for chain in values[:2], values[2:]:
        is_low = chain <= np.quantile(chain, 0.05)
        chain.flat = np.insert(chain[~is_low], 100, chain[is_low])
    row = ip.diagnose(fit).table.filter(like="difficulty", axis=0).iloc[0]
    assert row["ess_tail"] < row["min_ess"] < row["ess_bulk"]
    assert "Too few effective draws" in problems(fit)


def test_trees_that_are_cut_short_are_reported(votes, monkeypatch):
    monkeypatch.setattr("idealpy.engine.nuts.MAX_DEPTH", 2)
    assert "greatest tree depth" in problems(quick_fit(votes, "binary"))


def test_a_low_bfmi_is_reported_and_is_arvizs(binary_fit):
    fit = binary_fit.copy(deep=True)
    energy = fit["sample_stats"]["energy"]
    energy[1] = np.sort(energy[1])
    np.testing.assert_allclose(energy_bfmi(energy.to_numpy()), az.bfmi(fit)["energy"], rtol=0.01)
    assert "E-BFMI" in problems(fit)


def test_the_allowance_is_how_far_the_largest_rhat_strays_by_chance():
    """Chains with an ESS of 400, whose typical R-hat is 1.01."""
    rng, memory = np.random.default_rng(0), 2 / 3
    draws = rng.normal(size=(4, 500, 2000))
    for t in range(1, 500):
        draws[:, t] = memory * draws[:, t - 1] + np.sqrt(1 - memory**2) * draws[:, t]
    largest = rhat_and_ess(draws)[0].max()
    assert 0.5 < (largest - 1) / (0.01 * allowance(2000, 4)) < 1


def test_scale_parameters_start_far_apart(votes):
    inputs, rng = ip.Hurdle().bind(votes).stan_inputs(), np.random.default_rng(0)
    starts = [inputs.jittered(rng)["propensity_sd"] for _ in range(100)]
    assert np.std(np.log(starts)) > 0.2
