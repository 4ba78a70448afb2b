"""ArviZ's own functions take our fits, and give our numbers."""

import arviz as az
import numpy as np
import pytest
from support import chamber, quick_fit

import idealpy as ip
from idealpy.analysis.cross_validation import relative_efficiency
from idealpy.inference.record import unpack

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ANY_OUTCOME = ["plot_ppc_dist", "plot_ppc_tstat", "plot_ppc_interval", "plot_ppc_pit", "plot_ppc_dist_pit"]
ANY_OUTCOME += ["plot_loo_pit", "plot_loo_interval", "plot_energy", "plot_convergence_dist"]
SUITED = {
    "binary": [*ANY_OUTCOME, "plot_ppc_rootogram", "plot_ppc_pava", "plot_loo_pava"],
    "ordinal": [*ANY_OUTCOME, "plot_ppc_rootogram"],
    "hurdle": [*ANY_OUTCOME, "plot_ppc_rootogram"],
    "elections": ANY_OUTCOME,
}


def one_number_each(fit):
    """Most of ArviZ's checks suit only such outcomes."""
    return fit.sel(part="invalid") if "share" in fit.observed_data else fit


@pytest.fixture(scope="module", params=SUITED)
def case(request):
    if request.param == "elections":
        data, model = ip.example_elections(), ip.Compositional("illiteracy")
    else:
        data, model = chamber(8, 12, abstain=0.1)[0], request.param
    fit = quick_fit(data, model, draws=200)
    return request.param, ip.prior_predictive(ip.posterior_predictive(ip.log_likelihood(fit)), draws=50)


def test_predictive_plots(case):
    name, fit = case
    for function in SUITED[name]:
        assert getattr(az, function)(one_number_each(fit)).viz["figure"].item().axes, function
    assert az.plot_ppc_dist(fit, group="prior_predictive").viz["figure"].item().axes


def test_loo(case):
    _, fit = case
    theirs = az.loo(fit, pointwise=True, reff=relative_efficiency(fit, unpack(fit)[1]))
    assert theirs.elpd == pytest.approx(ip.loo(fit).elpd)
    assert az.plot_khat(theirs).viz["figure"].item().axes


def test_predictions_out_of_sample(case):
    fit = one_number_each(case[1])
    (observed,), (pit,) = fit.observed_data.values(), az.loo_pit(fit).values()
    assert 0.35 < pit.mean() < 0.65
    expected, _ = az.loo_expectations(fit)
    rmse = az.loo_metrics(fit, kind="rmse", round_to="none").mean
    assert rmse == pytest.approx(np.sqrt(np.mean((expected - observed) ** 2)).item(), rel=0.02)
    assert np.isfinite(az.loo_score(fit).mean)


def test_priors(case):
    name, fit = case
    variable = "nu" if name == "elections" else "ideal_point"  # ArviZ refuses to plot hundreds at once
    for function in (az.plot_prior_posterior, az.plot_psense_dist, az.plot_psense_quantities):
        assert function(fit, var_names=variable).viz["figure"].item().axes, function
    assert (az.psense(fit)[variable] > 0).all()
    assert len(az.psense_summary(fit, var_names=variable)) == fit.posterior[variable][0, 0].size


def test_diagnostics(case, capsys):
    _, fit = case
    ours = ip.diagnose(fit).table
    theirs = az.summary(fit, kind="diagnostics", round_to="none").loc[ours.index[:2]]
    np.testing.assert_allclose(theirs[["r_hat", "ess_bulk"]], ours[["r_hat", "ess_bulk"]][:2], rtol=0.02)
    assert az.diagnose(fit)
    assert "treedepth" in capsys.readouterr().out.lower().replace(" ", "")


@pytest.mark.parametrize("case", ["binary"], indirect=True)
def test_accuracy_out_of_sample_is_the_share_of_votes_that_our_loo_favours(case):
    _, fit = case
    chance = np.exp(ip.loo(fit).pointwise["elpd"])
    noise = 0.07  # ArviZ estimates each chance from the replicates, with about half of this error
    assert np.mean(chance > 0.5 + noise) <= az.loo_metrics(fit, kind="acc").mean <= np.mean(chance > 0.5 - noise)


def test_the_prior_predictive_follows_the_priors(votes):
    priors = {"difficulty": ip.Normal(-1, 0.001), "discrimination": ip.Normal(0, 0.001)}
    made = ip.prior_predictive(votes, ip.Binary(priors=priors), draws=100)
    yeas, chance = made.prior_predictive["vote"], 1 / (1 + np.exp(-1))
    assert yeas.mean() == pytest.approx(chance, abs=4 * np.sqrt(chance * (1 - chance) / yeas.size))
    np.testing.assert_allclose(made.prior["ideal_point"].std("person"), 1)
    with pytest.raises(ip.ModelError, match="a fit alone"):
        ip.prior_predictive(votes)
