import arviz as az
import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import quick_fit, stan_point

import idealpy as ip
from idealpy.analysis.cross_validation import relative_efficiency
from idealpy.inference.record import unpack

TABLE = pd.DataFrame(
    {
        "dept": ["01", "01", "2A", "1"],
        "year": [1990, 1995, 1990, 1990],
        "valid": [700, 650, 810, 500],
        "blank": [20, 30, 10, 5],
        "null": [30, 20, 30, 45],
        "absent": [250, 300, 150, 450],
        "registered": 1000,
    }
)
PARTS = {"valid": "valid", "invalid": ["blank", "null"], "absent": "absent"}


def elections(frame=TABLE, parts=PARTS, **options):
    return ip.Elections(frame, district="dept", election="year", parts=parts, **options)


def scaled(factor):
    return TABLE.assign(**TABLE[["valid", "blank", "null", "absent"]] / factor)


@pytest.fixture(scope="module")
def made():
    return ip.simulate(ip.Compositional.katz(), preset="katz", seed=1)


@pytest.fixture(scope="module")
def fit(made):
    return ip.fit(made.data, ip.Compositional.katz(), seed=1, progress=False)


def test_counts_shares_and_percentages_agree():
    expected = elections(total="registered").shares
    assert expected.loc[("01", "1990")].tolist() == pytest.approx([0.7, 0.05, 0.25])
    assert list(expected.index.unique("district")) == ["01", "2A", "1"]
    for other in (
        elections(scaled(10)),
        elections(scaled(1000)),
        elections(parts=PARTS | {"absent": None}, total="registered"),
    ):
        pd.testing.assert_frame_equal(other.shares, expected)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (TABLE.assign(absent=[250, 0, 150, 450]), {}, "zero: 01 in 1995"),
        (TABLE.assign(absent=[250, 300, -1, 450]), {}, "negative in 'absent': 2A in 1990"),
        (TABLE.assign(null=[30, None, 30, 45]), {}, "no value in 'null': 01 in 1995"),
        (TABLE.assign(null=[30, "n.a.", 30, 45]), {}, "no number in 'null'"),
        (TABLE.assign(year=1990), {}, "repeat a district and election: 01 in 1990"),
        (TABLE.assign(valid=[701, 650, 810, 500]), {"total": "registered"}, "add up to 'registered': 01 in 1990"),
        (scaled(10).assign(valid=[70, 65, 71, 50]), {}, "add up to 100: 2A in 1990"),
        (scaled(1000), {"parts": ["valid", "absent"]}, "add up to 1:"),
    ],
)
def test_bad_rows_are_named(frame, options, message):
    with pytest.raises(ip.DataError, match=message):
        elections(frame, **options)


def test_a_zero_can_be_replaced():
    assert elections(TABLE.assign(absent=0), zeros=0.5).shares["absent"].iloc[0] == pytest.approx(0.5 / 750.5)


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("feap + I(0 * feap + 1)", "constant"),
        ("feap + growth + I(2 * feap - growth)", "collinear with feap, growth"),
        ("I(feap - feap.mean())", "depends on other rows"),
        ("district", "stored as text"),
        ("feep", "Did you mean 'feap'"),
        ("valid ~ feap", "right-hand side"),
        ("log(growth - 1)", "not a finite number"),
    ],
)
def test_bad_terms_are_named_before_sampling(made, formula, message):
    with pytest.raises(ip.IdealpyError, match=message):
        ip.fit(made.data, ip.Compositional(formula))


def scipy_density(panel, p):
    """The likelihood, and the prior in terms of standardised coefficients, sds and correlation factors."""
    priors = panel.priors

    def law(covariance, nu):
        return stats.multivariate_t(shape=covariance, df=nu) if nu else stats.multivariate_normal(cov=covariance)

    def scales(name, covariance):
        sd = np.sqrt(covariance.diagonal())
        diagonal = np.linalg.cholesky(covariance).diagonal() / sd
        lkj = (len(sd) - np.arange(1, len(sd) + 1) + 2 * priors["correlation"].shape - 2) @ np.log(diagonal)
        return lkj + stats.t.logpdf(sd, priors[f"{name}_sd"].df, scale=priors[f"{name}_sd"].scale).sum()

    standard = np.linalg.solve(panel.terms.to_standard, p["coefficient"])
    prior = stats.norm.logpdf(standard[0], 0, 5).sum() + stats.norm.logpdf(standard[1:], 0, 2.5).sum()
    prior += scales("error", p["error_covariance"])
    prior += sum(stats.gamma.logpdf(p[name], 2, scale=10) for name in p if name.endswith("nu"))
    mean = panel.terms.matrix @ p["coefficient"]
    for level in panel.levels:
        effect, covariance = p[f"{level.name}_effect"], p[f"{level.name}_covariance"]
        mean += [terms @ effect[group] for terms, group in zip(level.terms.matrix, level.group, strict=True)]
        back = np.kron(np.eye(panel.n_ratios), np.linalg.inv(level.terms.to_standard))
        prior += law(covariance, p.get(f"{level.name}_nu")).logpdf(effect.mT.reshape(len(effect), -1)).sum()
        prior += scales(level.name, back @ covariance @ back.T)
    shares = panel.data.shares.to_numpy()
    return law(p["error_covariance"], p.get("nu")).logpdf(np.log(shares[:, 1:] / shares[:, :1]) - mean), prior


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({"election_effects": "1 + feap"}, 3),
        ({"errors": "normal", "district_effects": "1 + feap", "priors": {"correlation": ip.LKJ(3)}}, 4),
        ({"effects": "student_t"}, 2),
        ({"election_effects": None}, 3),
        ({"district_effects": None}, 3),
        ({"election_effects": None, "district_effects": None}, 3),
    ],
)
def test_log_density_matches_scipy(options, parts, tmp_path):
    model = ip.Compositional("feap * growth + C(ballot)", **options)
    panel = model.bind(ip.simulate(model, districts=8, elections=7, parts=parts, seed=1).data)
    inputs, rng, gaps = panel.stan_inputs(), np.random.default_rng(0), []
    for _ in range(3):
        draws, density = stan_point(panel, inputs.data, inputs.jittered(rng), tmp_path)
        likelihood, prior = scipy_density(panel, {name: values[0] for name, values in draws.items()})
        np.testing.assert_allclose(panel.log_likelihood(draws, slice(None))[0], likelihood)
        gaps.append(density - likelihood.sum() - prior)
    assert np.ptp(gaps) < 1e-6


def test_the_papers_estimates_are_recovered(made, fit):
    assert made.data.shares.shape == (388, 3)
    assert ip.diagnose(fit).ok
    table = ip.coefficients(fit)
    assert ((table["estimate"] - made.truth["coefficient"].to_numpy().ravel()) / table["sd"]).abs().max() < 3.7
    assert ip.coefficients(fit, wide=True).shape == (11, 3)
    assert abs(fit.posterior["nu"].mean() - 3.3) < 3.5 * fit.posterior["nu"].std()
    np.testing.assert_allclose(ip.intraclass_correlations(fit).groupby("part")["estimate"].sum(), 1)
    error = fit.posterior["error_covariance"].to_numpy()
    assert ip.covariances(fit)["estimate"][1] == pytest.approx(error[..., 1, 0].mean())
    assert ip.correlations(fit)["estimate"][0] == pytest.approx(
        (error[..., 1, 0] / np.sqrt(error[..., 0, 0] * error[..., 1, 1])).mean()
    )


def test_comparisons_sum_to_zero_and_match_two_predictions(made, fit):
    table = ip.predictive_comparisons(fit)
    np.testing.assert_allclose(table.groupby("input")["estimate"].sum(), 0, atol=1e-9)
    assert table.set_index("input")["change"]["ballot"].iloc[0] == "0 to 1"
    frame = made.data.frame
    before, after = (
        ip.predict(fit, frame.assign(illiteracy=frame["illiteracy"] + step), noise=False) for step in (0, 0.01)
    )
    expected = 100 * (after["estimate"] - before["estimate"]).groupby(before["part"], sort=False).mean()
    np.testing.assert_allclose(ip.predictive_comparisons(fit, {"illiteracy": 0.01})["estimate"], expected)


def test_predictions_lie_in_the_simplex_and_widen_for_new_groups(made, fit):
    replicated = ip.posterior_predictive(fit).posterior_predictive["share"]
    assert replicated.min() >= 0
    np.testing.assert_allclose(replicated.sum("part"), 1)
    known = made.data.frame.tail(5)
    cases = known, known.assign(district="new"), known.assign(district="new", election=2030)
    widths = [ip.predict(fit, rows, noise=False).eval("upper - lower").mean() for rows in cases]
    assert widths == sorted(widths)


def test_rescaling_a_predictor_leaves_the_model_as_it_was(made):
    frame = made.data.frame
    panels = [
        ip.Compositional.katz().bind(
            ip.Elections(rows, district="district", election="election", parts=made.data.parts)
        )
        for rows in (frame, frame.assign(illiteracy=100 * frame["illiteracy"]))
    ]
    first, second = (panel.stan_inputs().data for panel in panels)
    for name in first:
        np.testing.assert_allclose(first[name], second[name], atol=1e-7)


def test_a_planted_outlier_gets_the_smallest_weight(made):
    frame = made.data.frame
    frame.loc[100, "invalid"] *= 1e5
    frame[made.data.parts] = frame[made.data.parts].div(frame[made.data.parts].sum(axis=1), axis=0)
    data = ip.Elections(frame, district="district", election="election", parts=made.data.parts)
    table = ip.outliers(quick_fit(data, ip.Compositional.katz()))
    assert table["weight"].idxmin() == table.index[0] == 100
    assert table["outlier"][100]


def test_loo_in_chunks_is_arvizs(fit):
    ours = ip.loo(fit)
    theirs = az.loo(ip.log_likelihood(fit), pointwise=True, reff=relative_efficiency(fit, unpack(fit)[1]))
    np.testing.assert_allclose(ours.pointwise["elpd"], theirs.elpd_i, atol=1e-8)
    np.testing.assert_allclose(ours.pointwise["k"], theirs.pareto_k, atol=1e-6)
    assert (ours.elpd, ours.se, ours.p) == pytest.approx((theirs.elpd, theirs.se, theirs.p))


def test_a_fit_of_elections_survives_saving(fit, tmp_path):
    ip.save(fit, tmp_path / "fit.nc")
    loaded = ip.load(tmp_path / "fit.nc")
    assert ip.model_of(loaded) == ip.Compositional.katz()
    pd.testing.assert_frame_equal(ip.data_of(loaded).frame, ip.data_of(fit).frame)
    pd.testing.assert_series_equal(ip.predictive_loss(loaded), ip.predictive_loss(fit))
    assert len(ip.outliers(loaded, "election")) == 16
    assert "coefficient[ballot, absent]" in az.summary(loaded, var_names="coefficient").index


@pytest.mark.parametrize("method", ["advi", "pathfinder", "laplace"])
def test_approximations(made, fit, method):
    exact, rough = ip.coefficients(fit), ip.coefficients(quick_fit(made.data, ip.Compositional.katz(), method=method))
    assert ((rough["estimate"] - exact["estimate"]) / exact["sd"]).abs().max() < 1


@pytest.mark.parametrize("name", ["ternary", "shares_by", "effects", "residuals", "weights", "observed_expected"])
def test_plots_draw_the_data(fit, name):
    ax = getattr(ip.plot, name)(fit)
    ax.figure.canvas.draw()
    assert ax.collections
