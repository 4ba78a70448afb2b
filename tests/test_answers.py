"""The questions that users ask of a fit, each against a plain computation."""

import arviz as az
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logsumexp
from support import chamber, quick_fit

import idealpy as ip
from idealpy.analysis.cross_validation import relative_efficiency
from idealpy.inference.record import unpack


def flat(fit, name="ideal_point"):
    values = fit.posterior[name].to_numpy()
    return values.reshape(-1, *values.shape[2:])


@pytest.fixture(scope="module")
def full_house():
    """Nobody is ever ineligible, except that P12 replaces P11 halfway."""
    frame = chamber(blank=0)[0].to_frame()
    late = frame["item"].str[1:].astype(int) >= 35
    frame = frame[~((frame["person"] == "P11") & late) & ~((frame["person"] == "P12") & ~late)]
    return quick_fit(
        ip.Votes.from_long(frame, person="person", item="item", vote="vote", party="party"), "hurdle", draws=200
    )


def test_extremes_and_pairs(hurdle_fit):
    x, table = flat(hurdle_fit), ip.rank_probabilities(hurdle_fit)
    np.testing.assert_allclose(table["p_lowest"], (x == x.min(axis=1, keepdims=True)).mean(axis=0))
    assert table["p_highest"].sum() == pytest.approx(1)
    assert ip.probability_left_of(hurdle_fit, "P03", "P05") == np.mean(x[:, 3] < x[:, 5])


def test_pivots_count_only_those_serving(full_house):
    serving = np.delete(flat(full_house), list(full_house.posterior["person"].values).index("P12"), axis=1)
    assert ip.pivot_position(full_house, item="V0")["estimate"].item() == pytest.approx(
        np.median(serving, axis=1).mean()
    )
    assert ip.pivot_position(full_house, 0.6, item="V0")["estimate"].item() == pytest.approx(
        np.sort(serving)[:, 13].mean()
    )
    assert "P12" not in set(ip.pivots(full_house, item="V0")["person"])
    assert ip.pivots(full_house)["probability"].sum() == pytest.approx(1)


def test_party_medians_and_their_gap(hurdle_fit, votes):
    left, right = (
        np.median(flat(hurdle_fit)[:, votes.persons["party"] == party], axis=1) for party in ("Left", "Right")
    )
    np.testing.assert_allclose(ip.party_medians(hurdle_fit)["estimate"], [left.mean(), right.mean()])
    assert ip.party_gap(hurdle_fit, "Right", "Left")["sd"].item() == pytest.approx((left - right).std(ddof=1))


def test_tidy_draws(hurdle_fit):
    table = ip.ideal_point_draws(hurdle_fit, n=7)
    assert table.shape == (7 * 24, 4)
    np.testing.assert_array_equal(table.query("draw == 6")["ideal_point"], flat(hurdle_fit)[-1])


def test_midpoints_and_extreme_items(hurdle_fit):
    table = ip.item_parameters(hurdle_fit)
    ratio = flat(hurdle_fit, "absence_difficulty") / flat(hurdle_fit, "absence_discrimination")
    np.testing.assert_allclose(table["absence_midpoint"], np.median(ratio, axis=0))
    top = ip.most_ideological_absences(hurdle_fit, 2)
    assert list(top["end"]) == ["low", "low", "high", "high"]
    assert top["item"][0] == table["item"][table["absence_discrimination"].idxmin()]
    assert ip.most_discriminating(hurdle_fit, 1)["estimate"][1] == pytest.approx(table["discrimination"].max())


def test_classification(binary_fit):
    fit = binary_fit.isel(draw=slice(20))
    p = fit.posterior
    chance = (
        expit(p["discrimination"] * p["ideal_point"] - p["difficulty"]).mean(["chain", "draw"]).to_series().rename("p")
    )
    cast = ip.data_of(fit).to_frame().query("vote != 'absent'").join(chance, ["item", "person"], how="inner")
    yea = cast["vote"] == "yea"
    errors, minority = (
        ((cast["p"] > 0.5) != yea).sum(),
        yea.groupby(cast["item"]).agg(lambda v: min(v.sum(), (~v).sum())).sum(),
    )
    expected = [
        len(cast),
        1 - errors / len(cast),
        1 - errors / minority,
        np.exp(np.log(cast["p"].where(yea, 1 - cast["p"])).mean()),
    ]
    np.testing.assert_allclose(ip.classification(fit).iloc[0], expected)
    assert ip.classification(fit, "person")["n_votes"].sum() == len(cast)


def test_predictive_checks_pass_the_true_model_and_catch_a_wrong_one(hurdle_fit, votes):
    table = ip.predictive_checks(hurdle_fit)
    absences = table[table["check"] == "absence"].set_index("label")["observed"]
    np.testing.assert_allclose(absences, ip.nonresponse(votes).set_index("person")["rate"][absences.index])
    assert table["outside"].mean() < 0.1
    wrong = ip.predictive_checks(quick_fit(votes, ip.CompetingPrincipals(propensity=False)))
    assert wrong.query("check == 'absence'")["outside"].mean() > 0.3


def test_posterior_predictive_sits_beside_the_observed_votes(hurdle_fit, votes):
    fit = ip.posterior_predictive(hurdle_fit.isel(draw=slice(50)))
    observed, replicated = fit.observed_data["vote"], fit.posterior_predictive["vote"]
    assert int((observed == 2).sum()) == votes.counts()["absent"]
    assert (replicated == 2).mean() == pytest.approx(float((observed == 2).mean()), abs=0.02)
    assert ip.data_of(fit) == votes


def test_loo_in_chunks_is_arvizs(binary_fit, monkeypatch):
    monkeypatch.setattr("idealpy.models.base._CHUNK", 20_000)
    fit = binary_fit.isel(draw=slice(150), item=slice(15))
    theirs = az.loo(ip.log_likelihood(fit), pointwise=True, reff=relative_efficiency(fit, unpack(fit)[1]))
    np.testing.assert_allclose(ip.loo(fit).pointwise["elpd"], theirs.elpd_i, atol=1e-8)


def test_a_binary_model_and_a_hurdle_are_compared_on_votes_cast(binary_fit, hurdle_fit, votes):
    table = ip.compare({"binary": binary_fit, "hurdle": hurdle_fit}).set_index("fit")
    assert "given that one was cast" in table["basis"].iloc[0]
    assert table["elpd"]["binary"] == pytest.approx(ip.loo(binary_fit).elpd)
    # ArviZ's importance weights, with the hurdle's whole likelihood in the weights.
    whole = ip.log_likelihood(hurdle_fit).log_likelihood["vote"].set_index(observation=["person", "item"])
    cells = ip.loo(binary_fit).pointwise[["person", "item"]]
    p = hurdle_fit.posterior.to_dataset().sel({name: cells[name].to_xarray() for name in cells})
    sign = np.where(cells.merge(votes.to_frame())["vote"] == "yea", 1, -1)
    given_cast = np.log(expit(sign * (p["discrimination"] * p["ideal_point"] - p["difficulty"]).to_numpy()))
    likelihood = whole.sel(observation=list(cells.itertuples(index=False, name=None)))
    efficiency = relative_efficiency(hurdle_fit, unpack(hurdle_fit)[1])
    weight = likelihood.azstats.psislw(r_eff=efficiency, dim=["chain", "draw"])[0].transpose("chain", "draw", ...)
    expected = logsumexp(weight.to_numpy() + given_cast, axis=(0, 1))
    assert table["elpd"]["hurdle"] == pytest.approx(expected.sum(), abs=1e-6)


def test_compare_prefers_the_true_mechanism_and_refuses_other_data(hurdle_fit, votes):
    shuffled = ip.Votes.from_long(
        votes.to_frame().sample(frac=1, random_state=0), person="person", item="item", vote="vote"
    )
    table = ip.compare({"no propensity": quick_fit(shuffled, ip.Hurdle(propensity=False)), "hurdle": hurdle_fit})
    assert table["fit"][0] == "hurdle"
    assert table["elpd_diff"][1] < -2 * table["se_diff"][1]
    assert table["n_observations"][0] == len(votes.to_frame())
    with pytest.raises(ip.ModelError, match="different votes"):
        ip.compare({"a": hurdle_fit, "b": quick_fit(chamber(seed=1)[0], "hurdle")})


def test_sensitivity_ignores_scale_and_finds_who_moved(binary_fit, hurdle_fit, votes):
    mirrored = ip.identify(binary_fit, ip.Anchors({"P00": -7, "P23": 2}))
    same = ip.sensitivity({"a": binary_fit, "b": mirrored})
    np.testing.assert_allclose(same[["shift", "rank_shift"]], 0, atol=1e-9)
    swapped = quick_fit(votes.rename(persons={"P00": "P20", "P20": "P00"}), ip.Hurdle(link="probit"))
    with pytest.warns(UserWarning, match="also differs from 'votes' in link"):
        table = ip.sensitivity({"hurdle": swapped, "votes": binary_fit}, baseline="votes")
    assert set(table["person"][(table["shift_lower"] > 1) | (table["shift_upper"] < -1)]) == {"P00", "P20"}
    assert "independent" in ip.sensitivity({"votes": binary_fit, "hurdle": hurdle_fit}).attrs["notes"][0]


@pytest.mark.parametrize("by", ["person", "item", "party", "closeness"])
def test_nonresponse_counts_every_cell_once(by):
    votes = ip.example_votes()
    table = ip.nonresponse(votes, by)
    assert list(table[["n_abstain", "n_absent"]].sum()) == list(votes.counts()[["abstain", "absent"]])
    if by != "closeness":
        expected = votes.to_frame().groupby(by)["vote"].agg(lambda v: v.isin(["abstain", "absent"]).mean())
        np.testing.assert_allclose(table["rate"], expected[table[by]])


def test_exported_names_stay_text(tmp_path):
    table = pd.DataFrame({"a_b": ["A & B_1 $x$", "=SUM(1)", "[1] | 007"], "estimate": [-1.234, np.nan, -0.001]})
    for ending in ("csv", "md", "tex"):
        ip.export(table, tmp_path / f"table.{ending}")
    stored = pd.read_csv(tmp_path / "table.csv")
    assert stored["a_b"].tolist() == ["A & B_1 $x$", "'=SUM(1)", "[1] | 007"]
    assert stored["estimate"][0] == -1.234
    markdown, latex = ((tmp_path / f"table.{ending}").read_text() for ending in ("md", "tex"))
    assert r"A \& B\_1 \$x\$" in markdown
    assert r"\[1\] \| 007" in markdown
    assert r"A \& B\_1 \$x\$" in latex
    assert "{[}1]" in latex
    assert "-0.00" not in latex


def test_a_model_gains_nothing_by_ignoring_abstentions_and_the_twin_follows_the_data():
    votes = chamber(abstain=0.1)[0]
    fits = {abstain: quick_fit(votes, ip.Hurdle(abstain=abstain), draws=50) for abstain in ("ignore", "middle")}
    assert ip.compare(fits)["basis"][0] == "yeas and nays, given that one was cast"
    assert ip.Hurdle().ignoring_nonresponse().bind(votes).model == ip.Ordinal()
    assert ip.Hurdle().ignoring_nonresponse().bind(chamber()[0]).model == ip.Binary()
