"""An approximation is ok only if it is near the posterior."""

import arviz as az
import numpy as np
import pytest
from support import chamber, quick_fit

import idealpy as ip
from idealpy.inference.accuracy import check_against
from idealpy.inference.record import unpack
from idealpy.models.base import StanInputs
from studies import chambers
from studies.approximations import against


@pytest.mark.parametrize(
    "options",
    [{"method": "advi"}, {"method": "advi", "full_rank": True}, {"method": "pathfinder"}, {"method": "laplace"}],
)
def test_approximations_have_the_shape_and_nearly_the_means_of_nuts(votes, binary_fit, options):
    fit = quick_fit(votes, "binary", **options)
    assert {name: v.dims for name, v in fit.posterior.items()} == {
        name: v.dims for name, v in binary_fit.posterior.items()
    }
    exact = ip.ideal_points(binary_fit)
    assert ((ip.ideal_points(fit)["estimate"] - exact["estimate"]) / exact["sd"]).abs().max() < 1.5
    assert str(ip.diagnose(fit)).startswith("Approximate")
    assert "onverged" not in str(ip.diagnose(fit))
    assert len(az.summary(fit, var_names="ideal_point")) == 24


def test_an_unfinished_approximation_is_not_passed_off(votes, monkeypatch):
    monkeypatch.setattr("idealpy.inference.approximating.ADVI_STEPS", (40,))
    jittered = StanInputs.jittered
    monkeypatch.setattr(StanInputs, "jittered", lambda *given: {name: 10 * v for name, v in jittered(*given).items()})
    with pytest.warns(ip.ConvergenceWarning, match="nuts"):
        fit = ip.fit(votes, "binary", method="advi", seed=1, progress=False)
    assert not ip.diagnose(fit).ok


def test_a_good_one_is_ok_and_its_check_is_saved(votes, binary_fit, tmp_path):
    fit = ip.fit(votes, "binary", method="advi", seed=1, progress=False)
    error, width = against(binary_fit, fit)
    assert error < 0.5
    assert 0.6 < width < 1.5
    ip.save(fit, tmp_path / "fit.nc")
    verdict = ip.diagnose(ip.load(tmp_path / "fit.nc"))
    assert verdict.ok
    assert "short run of NUTS" in verdict.summary


@pytest.mark.parametrize("method", ["advi", "pathfinder", "laplace"])
def test_runs_that_agree_on_a_wrong_step_sd_are_not_ok(method):
    votes = chambers.steady(30, 2, [25] * 8, np.random.default_rng(0))[0].with_periods("forward")
    with pytest.warns(ip.ConvergenceWarning, match="NOT confirmed"):
        fit = ip.fit(votes, ip.Binary(dynamics=ip.RandomWalk()), method=method, seed=1, progress=False)
    assert "NOT confirmed" in ip.ideal_points(fit).attrs["notes"][0]


def test_a_second_dimension_that_is_not_there_defeats_laplace():
    with pytest.warns(ip.ConvergenceWarning, match="NOT confirmed"):
        ip.fit(chamber(9, 150)[0], ip.Binary(dims=2), method="laplace", seed=1, progress=False)


def test_the_check_measures_a_known_error_and_width(binary_fit):
    problem, exact = unpack(binary_fit)
    x = exact["ideal_point"]
    wrong = exact | {"ideal_point": x.mean(axis=0) + 0.7 * x.std(axis=0) + 0.5 * (x - x.mean(axis=0))}
    check = check_against(problem, wrong, exact, chains=4)
    assert check["ideal_point"] == pytest.approx((0.7, 0.5), abs=0.01)
    assert check["difficulty"] == pytest.approx((0, 1), abs=0.01)


def test_loo_and_compare_refuse_one(votes, binary_fit):
    fit = quick_fit(votes, "binary", method="advi")
    with pytest.raises(ip.ModelError, match='method="nuts"'):
        ip.loo(fit)
    with pytest.raises(ip.ModelError, match='method="nuts"'):
        ip.compare({"exact": binary_fit, "quick": fit})
