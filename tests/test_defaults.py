"""Defaults that real absences, party lines and time cannot fool, at a size that a test can afford."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import MILD, chamber, mc_error, quick_fit

import idealpy as ip
from idealpy.data.codes import ABSENT, NAY, YEA
from idealpy.data.party_lines import from_leaders, from_majorities
from studies import chambers, placebos


def test_shared_spells_of_absence_do_not_pull_the_extremes_together():
    rng = np.random.default_rng(0)
    x = np.linspace(-1.6, 1.6, 30)
    cells = chambers.roll_calls(x, 120, rng)
    cells[rng.random(cells.shape) < 0.02] = "absent"
    cells[[0, 1, -2, -1], :50] = "absent"
    votes, _ = chambers.as_votes(cells, x, "All")
    fits = {name: quick_fit(votes, name, draws=200) for name in ("binary", "hurdle")}
    assert ip.sensitivity(fits)["shift_in_sds"].abs().max() < 1


def test_one_long_day_away_does_not_split_a_party_that_votes_as_one():
    rng = np.random.default_rng(0)
    x = np.r_[np.ones(30), np.linspace(-2, -0.5, 10)]
    cells = np.where(x[:, None] > rng.uniform(-2, 0, 50), "yea", "nay").astype(object)
    cells[rng.random(cells.shape) < 0.03] = "absent"
    cells[:8, 10:22] = "absent"
    cells[8:16, 30:42] = "absent"
    votes, _ = chambers.as_votes(cells, x, "All")
    gap = {}
    for spells in (True, False):
        drawn = quick_fit(votes, ip.Hurdle(spells=spells), draws=150).posterior["ideal_point"].to_numpy()
        gap[spells] = np.abs(drawn[..., :8].mean(axis=2) - drawn[..., 8:16].mean(axis=2)).mean()
    assert gap[True] < 0.25 < gap[False]


def test_a_partys_days_away_are_not_ideology():
    votes, _ = chambers.government_and_opposition(np.random.default_rng(0), 40, 80)
    away = {}
    for party_days in (None, False):
        away[party_days] = ip.absence_reasons(quick_fit(votes, ip.Hurdle(party_days=party_days), draws=150)).iloc[0]
    assert away[None]["lower"] > max(0.85, away[False]["estimate"])


def test_parties_get_an_effect_only_where_their_absences_come_in_runs():
    for seed in range(10):
        rng = np.random.default_rng(seed)
        assert not ip.Hurdle().bind(chambers.ideological(rng, 50, 120)[0]).party_days.parties
        assert ip.Hurdle().bind(chambers.government_and_opposition(rng)[0]).party_days.parties == ["Left", "Right"]


def test_spells_are_the_same_in_a_file_with_shuffled_rows(votes):
    def continuing(frame):
        design = ip.Hurdle().bind(ip.Votes.from_long(frame, person="person", item="item", vote="vote"))
        return set(design.observations()[design.spells.follows_absence].itertuples(index=False))

    frame = votes.to_frame()
    frame.loc[frame["person"].isin(["P03", "P17"]) & (frame.index < 600), "vote"] = "absent"
    expected = frame[frame.groupby("person")["vote"].shift() == "absent"][["person", "item"]]
    assert continuing(frame.sample(frac=1, random_state=0)) == set(expected.itertuples(index=False))


def test_simulated_spells_last_as_the_formula_says():
    priors = {"spell_propensity_mean": ip.Normal(2, 0.01), "absence_difficulty": ip.Normal(30, 0.01)}
    made = ip.simulate(ip.Hurdle(priors=priors, party_days=False), persons=400, items=100, nonresponse=0.2, seed=1)
    frame = made.data.to_frame()
    absent = frame["vote"] == "absent"
    assert absent.mean() == pytest.approx(0.2, abs=0.03)
    after = frame[frame.groupby("person")["vote"].shift() == "absent"]
    p = made.truth.sel({name: after[name].to_xarray() for name in ("person", "item")})
    hazard = np.exp(p["absence_intercept"] + p["absence_propensity"] + p["item_propensity"])
    chance = (1 - np.exp(-hazard - np.exp(p["spell_propensity"]))).to_numpy()
    assert absent[after.index].sum() == pytest.approx(chance.sum(), abs=4 * np.sqrt(chance @ (1 - chance)))


def test_a_comparison_says_when_only_the_hurdle_knows_of_spells(hurdle_fit, binary_fit, votes):
    alienation = quick_fit(votes, "alienation", draws=50)
    assert "spells=False" in repr(ip.compare({"hurdle": hurdle_fit, "alienation": alienation}))
    assert "spells=False" not in repr(ip.compare({"hurdle": hurdle_fit, "binary": binary_fit}))


def test_the_hurdle_tells_ideological_absence_from_other_absence():
    rng = np.random.default_rng(0)
    found = {}
    for name, (votes, _) in (
        ("ideological", chambers.ideological(rng, 40, 60)),
        ("random", chambers.absent_at_random(40, 60, 0.2, rng)),
    ):
        fit = quick_fit(votes, "hurdle", draws=150)
        found[name] = ip.absence_reasons(fit).set_index("quantity")
    assert found["ideological"]["lower"]["avoided"] > 0.5 > found["random"]["upper"]["avoided"]
    assert found["ideological"]["lower"]["absence_discrimination_sd"] > 1
    assert fit.posterior["propensity_sd"].mean() < 0.3


def test_the_share_away_is_the_formula_and_propensity_sd_describes_the_propensities(hurdle_fit, votes):
    fit = hurdle_fit.isel(draw=slice(25))
    frame = votes.to_frame()
    absences = frame.assign(before=frame.groupby("person")["vote"].shift()).query("vote == 'absent'")
    p = fit.posterior.to_dataset().sel({name: absences[name].to_xarray() for name in ("person", "item")})
    hazard = np.exp(p["absence_intercept"] + p["absence_propensity"] + p["item_propensity"])
    away = 1 - np.exp(-hazard - np.exp(p["spell_propensity"]) * (absences["before"] == "absent").to_xarray())
    avoids = expit(p["absence_discrimination"] * p["ideal_point"] - p["absence_difficulty"])
    assert ip.absence_reasons(fit)["estimate"][0] == pytest.approx(float((away / (away + (1 - away) * avoids)).mean()))
    posterior = hurdle_fit.posterior
    spread = posterior["absence_propensity"].std("person").mean()
    assert posterior["propensity_sd"].quantile(0.1) < spread < posterior["propensity_sd"].quantile(0.9)
    with pytest.raises(ip.ModelError, match="two ways"):
        ip.absence_reasons(quick_fit(votes, ip.Hurdle(propensity=False), draws=10))


@pytest.mark.parametrize(
    "lines", [from_majorities, lambda parts: from_leaders(parts, {"Left": ["P01", "P00"], "Right": "P05"})]
)
def test_no_line_depends_on_its_own_cell(lines):
    parts = chamber(10, 8)[0].parts
    original = lines(parts)
    assert len(set(original)) == 3
    for cell in range(len(parts.cells)):
        for state in (YEA, NAY, ABSENT):
            changed = np.where(np.arange(len(parts.cells)) == cell, state, parts.cells.state)
            assert lines(replace(parts, cells=replace(parts.cells, state=changed)))[cell] == original[cell]


def test_majority_lines_find_loyalty_only_where_it_is():
    rng = np.random.default_rng(0)
    made = chambers.absent_at_random(30, 100, 0.3, rng), chambers.whipped(30, 100, rng)
    placebo, true = (placebos.turnout_gap(quick_fit(votes, "competing_principals", draws=150)) for votes, _ in made)
    assert abs(placebo.mean()) < 3 * placebo.std()
    assert np.quantile(true, 0.01) > 0


@pytest.mark.parametrize("dynamics", [ip.RandomWalk(scale=0.4), ip.Spline(scale=0.4), ip.AR1(scale=0.4)])
def test_the_prior_has_a_steady_spread_and_no_arrow_of_time(dynamics):
    model = ip.Binary(
        dynamics=dynamics, priors={"persistence": ip.Uniform(0.8, 0.81)} if dynamics.autoregressive else None
    )
    votes = ip.simulate("binary", persons=2, items=9, periods=9, seed=1).data
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (4000, 9)), columns=votes.items.index)
    side = model.bind(ip.Votes.from_wide(frame).with_items(votes.items).with_periods("period")).side
    paths = side.draw_prior(np.random.default_rng(1))["ideal_point"].reshape(4000, 9)
    np.testing.assert_allclose(paths.std(axis=0), paths.std(), rtol=4 / np.sqrt(2 * 4000))
    correlation = np.corrcoef(paths.T)
    np.testing.assert_allclose(correlation, correlation[::-1, ::-1], atol=4 / np.sqrt(4000))


def test_only_martin_and_quinns_walk_invents_polarisation():
    votes = chambers.steady(24, 4, [30] * 5, np.random.default_rng(0))[0]
    log_ratios = {}
    for stationary in (True, False):
        for clock in ("forward", "backward"):
            fit = quick_fit(votes.with_periods(clock), ip.Binary(dynamics=ip.RandomWalk(stationary=stationary)))
            spread = np.log(fit.posterior["ideal_point"].std("person"))
            log_ratios[stationary, clock] = spread.isel(period=-1) - spread.isel(period=0)
    # Reversing the clock must turn a trend round, so that the two cancel.
    for stationary in (True, False):
        both = [log_ratios[stationary, clock] for clock in ("forward", "backward")]
        invented, error = sum(each.mean() for each in both), np.hypot(*map(mc_error, both))
        assert (abs(invented) < 4 * error) == stationary


def test_tables_and_plots_over_time_say_what_is_not_identified(binary_fit, tmp_path):
    made = ip.simulate(ip.Binary(dynamics=ip.RandomWalk(), priors=MILD), persons=16, items=30, periods=3, seed=3)
    fit = quick_fit(made.data, ip.Binary(dynamics=ip.RandomWalk()), draws=20)
    for table in (ip.party_gap(fit, "A", "B"), ip.party_medians(fit), ip.pivot_position(fit), ip.ideal_points(fit)):
        part = table.round(2).head(2)
        for ending in ("csv", "md", "tex"):
            ip.export(part, tmp_path / f"table.{ending}")
        shown = [repr(part), part._repr_html_(), *(path.read_text() for path in tmp_path.iterdir())]
        assert all("shared by all members is not identified" in text for text in shown)
    assert "not identified" in ip.plot.trajectories(fit).texts[0].get_text()
    assert "not identified" not in repr(ip.party_medians(binary_fit))


def test_someone_with_no_votes_is_never_ranked_a_pivot_or_part_of_a_median(votes):
    frame = votes.to_frame()
    frame.loc[frame["person"] == "P11", "vote"] = "absent"
    votes = ip.Votes.from_long(frame, person="person", item="item", vote="vote", party="party")
    fit = quick_fit(votes, "hurdle")
    table = ip.ideal_points(fit).set_index("person")
    assert list(table.index[table["rank_median"].isna()]) == ["P11"]
    assert table["rank_upper"].max() == 23
    assert "P11" not in {*ip.pivots(fit)["person"], *ip.rank_probabilities(fit)["person"]}
    voters = fit.posterior["ideal_point"].sel(person=table.query("party == 'Left' and n_votes > 0").index)
    left = ip.party_medians(fit).set_index("party").loc["Left"]
    assert left["n_members"] == voters.sizes["person"]
    assert left["estimate"] == pytest.approx(float(voters.median("person").mean()))
    assert len(ip.plot.ranks(fit).get_yticks()) == len(ip.plot.ideal_points(fit).get_yticks()) == 23
    shifts = ip.sensitivity({"all": fit, "half": fit.sel(chain=[0])}).set_index("person")
    assert list(shifts.index[shifts["rank_shift"].isna()]) == ["P11"]
    with pytest.raises(ip.ModelError, match="P11 cast no vote"):
        ip.probability_left_of(fit, "P11", "P00")


@pytest.fixture(scope="module")
def described(votes):
    columns = {"age": np.arange(30, 54, dtype=np.int8), "terms": np.arange(24) % 3, "a^b": np.sqrt(np.arange(24))}
    return votes.with_persons(pd.DataFrame(columns, votes.persons.index))


def test_formulas_mean_what_they_mean_in_r(described):
    terms = ip.Binary(covariates="I(terms^2) + `a^b`").bind(described).side.regression.terms
    np.testing.assert_allclose(terms.matrix[:, 1:], np.column_stack([(np.arange(24) % 3) ** 2, np.sqrt(np.arange(24))]))
    assert ip.Binary(covariates="as.factor(terms) + factor(party)") == ip.Binary(covariates="C(terms) + C(party)")
    assert ip.Compositional("I(growth^2)", election_effects="I(feap^2)").election_effects == "I(feap**2)"
    assert "age:terms" in ip.Binary(covariates="(age + terms)^2").bind(described).side.regression.names


@pytest.mark.parametrize(
    ("formula", "advice"),
    [("age + age^2", r"write I\(x\^2\)"), ("I(age^2)", r"astype\(float\)"), ("sqrt(age)", r"np\.sqrt")],
)
def test_formulas_that_would_mislead_are_refused(described, formula, advice):
    with pytest.raises(ip.IdealpyError, match=advice):
        ip.fit(described, ip.Binary(covariates=formula))


@pytest.mark.parametrize(
    ("kind", "options", "key"),
    [
        (ip.Ordinal, {}, "cutpoint_gap"),
        (ip.Ordinal, {"cutpoints": "shared"}, "log_gap_sd"),
        (ip.Binary, {}, "step_sd"),
        (ip.Binary, {}, "coefficient"),
        (ip.Binary, {"dynamics": ip.RandomWalk(scale=0.1)}, "step_sd"),
        (ip.Binary, {"dynamics": ip.RandomWalk()}, "persistence"),
        (ip.Binary, {"dynamics": ip.RandomWalk(stationary=False)}, "ideal_point_sd"),
        (ip.Hurdle, {"propensity": False}, "propensity_sd"),
        (ip.Hurdle, {"spells": False}, "spell_propensity_mean"),
        (ip.Hurdle, {"party_days": False}, "party_propensity_sd"),
        (ip.Hurdle, {}, "log_gap_mean"),  # these data have no abstentions
        (ip.Indifference, {"propensity": False}, "absence_intercept"),
        (ip.CompetingPrincipals, {"lines": "recorded"}, "line_pull"),
    ],
)
def test_a_prior_with_no_effect_is_refused(votes, kind, options, key):
    with pytest.raises(ip.ModelError, match=f"{key} would have no effect"):
        ip.fit(votes, kind(**options, priors={key: kind().default_priors()[key]}))


@pytest.mark.parametrize(
    ("options", "key"), [({"errors": "normal"}, "nu"), ({"district_effects": None}, "district_sd"), ({}, "coefficient")]
)
def test_so_is_one_for_elections(options, key):
    prior = ip.Compositional("1").default_priors()[key]
    with pytest.raises(ip.ModelError, match=f"{key} would have no effect"):
        ip.fit(ip.example_elections(), ip.Compositional("1", **options, priors={key: prior}))


def test_a_selection_of_a_hurdle_fit_keeps_each_cells_likelihood(votes):
    """Too few of a party are left to give it days of its own, and the item before is gone."""
    fit = quick_fit(votes, ip.Hurdle(party_days=True), draws=10)
    chosen = fit.sel(person=votes.persons.index[:17].tolist(), item=votes.items.index[::2].tolist())
    whole, part = (
        ip.log_likelihood(each).log_likelihood["vote"].set_index(observation=["person", "item"])
        for each in (fit, chosen)
    )
    np.testing.assert_allclose(part, whole.sel(observation=part["observation"]))
