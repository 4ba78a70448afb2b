"""Dimensions, time and covariates."""

import arviz as az
import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from support import MILD, quick_fit

import idealpy as ip
from idealpy.inference.record import unpack


def votes_from(paths, items_a_period=40, seed=0):
    """Votes by the logit model, from a frame of true ideal points (persons by periods) that is empty out of office."""
    rng, rows = np.random.default_rng(seed), []
    for period, x in paths.items():
        x = x.dropna()
        for j in range(items_a_period):
            yea = rng.random(len(x)) < expit(rng.normal(0, 2) * x - rng.normal(0, 2))
            rows += [(person, f"{period}-{j}", period, int(vote)) for person, vote in yea.items()]
    frame = pd.DataFrame(rows, columns=["person", "item", "year", "vote"])
    return ip.Votes.from_long(frame, person="person", item="item", vote="vote", info="year").with_periods("year")


@pytest.fixture(scope="module")
def paths():
    """Each period the two leftmost members give way to two on the right. One member crosses the centre."""
    years = [2000, 2001, 2002, 2004, 2005, 2008]
    table = pd.DataFrame(np.nan, [f"M{k:02}" for k in range(28)], years)
    for t, year in enumerate(years):
        table.iloc[2 * t : 2 * t + 18, t] = np.linspace(-2, 2, 28)[2 * t : 2 * t + 18]
        table.loc["convert", year] = 1.5 - 0.6 * t
    table.loc["M12", 2002] = np.nan
    return table


@pytest.fixture(scope="module")
def walk(paths):
    rule = ip.Polarity(high="M17", low="M00", period=2000)
    model = ip.Binary(dynamics=ip.RandomWalk(scale={"convert": 0.5}), priors={"difficulty": ip.Normal(0, 2)})
    return quick_fit(votes_from(paths, 80), model, draws=300, identify=rule)


@pytest.fixture(scope="module")
def plane():
    made = ip.simulate(ip.Binary(dims=2, priors=MILD), persons=50, items=120, seed=1)
    return made, quick_fit(made.data, ip.Binary(dims=2, priors=MILD), draws=200)


def test_a_changing_chamber_and_a_convert_are_followed(paths, walk):
    table = ip.ideal_points(walk).query("not gap")
    served = paths.stack().dropna()
    truth = (paths - served.mean()) / served.std(ddof=0)
    np.testing.assert_allclose(table.groupby("period")["estimate"].mean(), truth.mean(), atol=0.15)
    convert = table[table["person"] == "convert"]
    assert convert["lower"].iloc[0] > 0 > convert["upper"].iloc[-1]


def test_people_get_estimates_for_their_own_span_with_gaps_flagged(paths, walk):
    table = ip.ideal_points(walk).set_index(["person", "period"])
    assert set(table.index) == set(paths.stack().dropna().index) | {("M12", 2002)}
    assert list(table.index[table["gap"]]) == [("M12", 2002)]
    assert table["rank_upper"].max() == 19
    x = walk.posterior["ideal_point"]
    assert x.dims == ("chain", "draw", "person", "period")
    assert x.sel(person="M00", period=2008).isnull().all()


def test_anchors_in_a_period_and_saving(walk, tmp_path):
    ip.save(ip.identify(walk, ip.Anchors({"M04": -1, "M18": 1}, period=2002)), tmp_path / "fit.nc")
    loaded = ip.load(tmp_path / "fit.nc")
    np.testing.assert_allclose(loaded.posterior["ideal_point"].sel(person="M18", period=2002), 1)
    assert ip.model_of(loaded).dynamics == ip.RandomWalk(scale={"convert": 0.5})
    assert ip.diagnose(loaded).table["r_hat"].max() == pytest.approx(ip.diagnose(walk).table["r_hat"].max(), abs=1e-3)
    with pytest.raises(ip.IdentificationError, match="did not serve"):
        ip.identify(walk, ip.Polarity(high="M00", period=2008))


def test_two_dimensions_are_whitened_ordered_and_the_same_for_another_seed(plane):
    made, fit = plane
    x = fit.posterior["ideal_point"].to_numpy()
    np.testing.assert_allclose(x.mT @ x / 50, np.broadcast_to(np.eye(2), (2, 200, 2, 2)), atol=1e-9)
    strength = (fit.posterior["discrimination"].mean(["chain", "draw"]) ** 2).sum("item")
    assert strength[0] > strength[1]
    other = quick_fit(made.data, ip.model_of(fit), seed=2, draws=200)
    assert np.corrcoef(*(ip.ideal_points(each)["estimate"] for each in (fit, other)))[0, 1] > 0.98
    assert ip.recovery(fit, made.truth)["coverage"] > 0.9 - 3.5 * np.sqrt(0.09 / 100)
    assert len(az.summary(fit, var_names="ideal_point")) == 100
    assert {"discrimination_1", "discrimination_2"} <= set(ip.item_parameters(fit))


def test_each_dimension_takes_its_own_rule(plane):
    fit, table = plane[1], ip.ideal_points(plane[1])
    first, second = (table[table["dimension"] == d].sort_values("estimate")["person"] for d in (1, 2))
    rules = [ip.Anchors({first.iloc[0]: 3, first.iloc[-1]: 1}), ip.Polarity(high=second.iloc[0], dimension=2)]
    moved = ip.identify(fit, rules)
    x = moved.posterior["ideal_point"]
    np.testing.assert_allclose(x.sel(person=first.iloc[0], dimension=1), 3)
    assert x.sel(person=second.iloc[0], dimension=2).mean() > 1
    (design, before), (_, after) = unpack(fit), unpack(moved)
    np.testing.assert_allclose(design.predictor(after, slice(99)), design.predictor(before, slice(99)), atol=1e-8)


def test_scree_has_its_elbow_at_the_true_dimension(plane):
    share = ip.scree(plane[0].data)["share"]
    assert share[1] - share[2] > 5 * (share[2] - share[3])


def test_coefficients_are_on_the_identified_scale():
    model = ip.Binary(
        covariates="party + age", item_covariates="salience", priors=MILD | {"coefficient": ip.Normal(0, 1)}
    )
    made = ip.simulate(model, persons=80, items=80, seed=4)
    fit = quick_fit(made.data, model, draws=200)
    table, persons = ip.coefficients(fit).query("variable == 'coefficient'"), ip.ideal_points(fit)
    design = np.column_stack([np.ones(len(persons)), persons["party"] == "B", persons["age"]])
    least_squares = np.linalg.lstsq(design, persons["estimate"])[0]
    assert list(table["term"]) == ["Intercept", "party[T.B]", "age"]
    assert (((table["estimate"] - least_squares) / table["sd"]).abs()[1:] < 0.6).all()


def test_concat_joins_on_ids_and_groups_pool_their_members():
    senate = ip.example_votes()
    early, late = (senate.select(items=(senate.items["date"] >= "2006") == side) for side in (False, True))
    joined = ip.Votes.concat([early.rename(persons={"REID (D NV)": "the leader"}), late]).with_periods("date", "Y")
    assert joined == senate
    assert list(joined.items["period"].unique()) == ["2005", "2006"]
    assert ip.Votes.concat([early, early]).shape == (101, 2 * early.shape[1])
    groups = senate.by_group("state")
    assert groups.shape == (50, 645)
    assert groups.counts()[:4].equals(senate.counts()[:4])
    table = ip.ideal_points(quick_fit(senate.select(items=np.arange(645) < 40).by_group(), "binary")).set_index(
        "person"
    )
    assert table["estimate"]["R"] > table["estimate"]["D"]
    assert table["sd"]["I"] > 0


@pytest.mark.parametrize(
    ("dates", "expected"),
    [
        (["2001-03-04", "2003-01-02"], [0, 2]),
        (["13/03/2001", "02/01/2002"], [0, 1]),
        (["4.3.2001", "2.1.2002"], [0, 1]),
        (["March 4, 2001", "June 2, 2001"], [0, 0]),
    ],
)
def test_periods_from_dates(dates, expected):
    votes = ip.Votes.from_wide(pd.DataFrame({"a": [1, 0], "b": [0, 1]}))
    assert (
        list(
            votes.with_items(pd.DataFrame({"day": dates}, ["a", "b"])).with_periods("day", "Y").items["period_time"]
            - 31
        )
        == expected
    )
    with pytest.raises(ip.DataError, match="day or its month first"):
        votes.with_items(pd.DataFrame({"day": ["01/02/2024", "03/04/2024"]}, ["a", "b"])).with_periods("day", "M")


@pytest.mark.parametrize(
    ("periods", "options", "reason"),
    [
        (1, {"dynamics": ip.RandomWalk()}, "with_periods"),
        (3, {"dynamics": ip.Spline(df=5)}, "more coefficients than there are periods"),
        (3, {"dynamics": ip.RandomWalk(scale={"nobody": 0.1})}, "no person 'nobody'"),
        (1, {"dims": 7}, "At least 9 persons"),
        (1, {"covariates": "0 + party"}, "must keep its intercept"),
        (1, {"covariates": "poly(age, 6) + party"}, "cannot be identified|collinear"),
    ],
)
def test_what_cannot_be_identified_is_refused(periods, options, reason):
    with pytest.raises(ip.IdealpyError, match=reason):
        ip.fit(ip.simulate("binary", persons=8, periods=periods, seed=1).data, ip.Binary(**options))


def test_plots(plane, walk):
    ax = ip.plot.space(plane[1], items=["V001", "V002"], names=["P01"])
    assert len(ax.patches) == 50
    assert len(ip.plot.trajectories(walk, ["convert", "M12"]).collections) == 2
    assert len(ip.plot.ideal_points(walk, period=2002).get_yticks()) == 18
    assert len(ip.plot.scree(plane[0].data).lines[0].get_xdata()) == 8


def test_a_static_fit_keeps_one_direction_through_a_complete_change_of_members():
    x = np.linspace(-2, 2, 40)
    paths = pd.DataFrame({t: pd.Series(x[2 * t : 2 * t + 16], range(2 * t, 2 * t + 16)) for t in range(13)})
    frame = votes_from(paths).to_frame().sample(frac=1, random_state=0)
    table = ip.ideal_points(quick_fit(ip.Votes.from_long(frame, person="person", item="item", vote="vote"), "binary"))
    assert abs(np.corrcoef(table["estimate"], x[table["person"].astype(int)])[0, 1]) > 0.95


def test_periods_set_before_joining_stay_apart():
    senate = ip.example_votes()
    years = [
        senate.select(items=senate.items["date"].dt.year == year).with_periods("date", "Y") for year in (2005, 2006)
    ]
    assert list(ip.Binary(dynamics=ip.RandomWalk()).bind(ip.Votes.concat(years)).side.periods) == ["2005", "2006"]
