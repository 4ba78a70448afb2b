import tracemalloc

import numpy as np
import pandas as pd
import pytest
from support import MILD, chamber, quick_fit

import idealpy as ip
from idealpy.data.party_lines import FREE, NAY_LINE, WITHHOLD, YEA_LINE, from_majorities
from idealpy.models.catalogue import VOTE_MODELS
from studies.rosas import table_2


@pytest.mark.parametrize("name", VOTE_MODELS)
def test_each_model_recovers_its_truth_and_survives_saving(name, tmp_path):
    model = VOTE_MODELS[name](priors=MILD)
    made = ip.simulate(model, persons=60, items=50, nonresponse=0.25 if model.nonresponse_states() else None, seed=3)
    fit = quick_fit(made.data, model, draws=200)
    found = ip.recovery(fit, made.truth)
    assert found["kendall_tau"] > 0.7
    assert found["coverage"] > 0.9 - 3.5 * np.sqrt(0.09 / 60)
    ip.save(fit, tmp_path / "fit.nc")
    loaded = ip.load(tmp_path / "fit.nc")
    assert ip.model_of(loaded) == ip.model_of(fit)
    pd.testing.assert_frame_equal(ip.item_parameters(loaded), ip.item_parameters(fit))
    assert ip.log_likelihood(loaded).log_likelihood.equals(ip.log_likelihood(fit).log_likelihood)


@pytest.mark.parametrize("name", ["hurdle", "indifference", "alienation", "competing_principals"])
def test_simulate_hits_the_rate_of_nonresponse(name):
    counts = ip.simulate(name, legislature="rosas", items=400, nonresponse=0.3, seed=1).data.counts()
    assert counts["absent"] / counts.sum() == pytest.approx(0.3, abs=4 * np.sqrt(0.21 / counts.sum()))


def test_rosas_table_2():
    table = table_2(repeats=400)
    expected = [[-0.5, 0.5]] * 4 + [[-0.909, 0.072], [-0.910, 0.909]]
    np.testing.assert_allclose(table[["left mean", "right mean"]], expected, atol=4 * 0.107 / np.sqrt(400))


def test_missingness_removes_only_what_it_says():
    whole, thinned = (
        ip.simulate("binary", seed=1, **options).data for options in ({}, {"missingness": "yeas", "nonresponse": 0.5})
    )
    assert thinned.counts()["nay"] == whole.counts()["nay"]
    assert thinned.counts()["yea"] + thinned.counts()["absent"] == whole.counts()["yea"]


@pytest.mark.parametrize(
    ("model", "options", "advice"),
    [
        ("binary", {"levels": 5}, "ip.Ordinal"),
        ("indifference", {"levels": 5}, "ip.Ordinal"),
        ("hurdle", {}, 'blank="absent"'),
        ("alienation", {}, 'blank="absent"'),
    ],
)
def test_unusable_data_are_refused_before_any_build(model, options, advice, monkeypatch):
    monkeypatch.delattr("idealpy.engine.runs.executable")
    with pytest.raises(ip.ModelError, match=advice):
        ip.fit(ip.simulate("binary" if not options else "ordinal", seed=1, **options).data, model)


def test_other_refusals(votes):
    no_parties = ip.Votes.from_long(votes.to_frame(), person="person", item="item", vote="vote")
    with pytest.raises(ip.ModelError, match="party="):
        ip.fit(no_parties, "competing_principals")
    with pytest.raises(ip.ModelError, match="with_party_lines"):
        ip.fit(votes, ip.CompetingPrincipals(lines="recorded"))
    with pytest.raises(ip.ModelError, match="Binary"):
        ip.fit(votes, "ordinal")
    with pytest.raises(ip.ModelError, match="must be like"):
        ip.Binary(priors={"discrimination": ip.PositiveNormal(0, 1)})


def test_the_vote_only_twin_keeps_link_and_priors():
    assert ip.Indifference().ignoring_nonresponse() == ip.Binary(link="probit", priors={"difficulty": ip.Normal(0, 2)})
    assert ip.Hurdle(abstain="middle", cutpoints="shared").ignoring_nonresponse() == ip.Ordinal(cutpoints="shared")
    assert ip.Hurdle().bind(chamber(abstain=0.1)[0]).model.abstain == "middle"


def test_a_majority_line_needs_a_lead_of_two_and_ignores_the_order_of_rows():
    frame = pd.DataFrame({"v": ["yea"] * 8, "w": ["nay"] * 8, "party": ["X"] * 5 + ["Independent"] * 3})
    lines = []
    for rows in (frame, frame[::-1]):
        votes = ip.Votes.from_wide(rows, party="party")
        lines.append(votes.to_frame().assign(line=from_majorities(votes.parts)).set_index(["item", "person"])["line"])
    assert lines[0].sort_index().equals(lines[1].sort_index())
    assert sorted(lines[0]["v"]) == [FREE] * 5 + [YEA_LINE] * 3
    assert sorted(lines[0]["w"]) == [FREE] * 5 + [NAY_LINE] * 3


def test_party_lines_from_leaders_and_a_table():
    frame = pd.DataFrame(
        {
            "id": list("abcdeec"),
            "party": ["X", "X", "X", "Independent", "Y", "Y", "Y"],
            "v": ["yea", "yea", "nay", "nay", "nay", None, None],
            "w": ["nay", "absent", None, "yea", "yea", None, "yea"],
        }
    )
    votes = ip.Votes.from_wide(frame, person="id", party="party")
    # The cells run a to e on v, then on w, by when c has left X for Y.
    led = votes.with_party_lines(leaders={"X": "a"})
    assert list(led.cells.line) == [FREE, YEA_LINE, YEA_LINE, FREE, FREE, FREE, NAY_LINE, FREE, FREE, FREE]
    table = pd.DataFrame({"w": [5, "Sim"]}, index=["X", "Y"])
    assert list(votes.with_party_lines(table, {"withhold": [5]}).cells.line[5:]) == [WITHHOLD] * 2 + [
        YEA_LINE,
        FREE,
        YEA_LINE,
    ]
    with pytest.raises(ip.DataError, match="no party 'x'"):
        votes.with_party_lines(table.rename(index=str.lower))


def test_sparse_ratings_never_take_persons_times_items():
    tracemalloc.start()
    model = ip.Ordinal(priors=MILD | {"log_gap_mean": ip.Normal(0, 0.1)})
    data = ip.simulate(model, persons=12_000, items=10_000, levels=3, observations=130_000, seed=1).data
    model.bind(data).stan_inputs()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 12_000 * 10_000  # not even a byte a cell


def test_log_likelihood_is_the_formula(binary_fit):
    values = ip.log_likelihood(binary_fit).log_likelihood["vote"].isel(observation=5)
    person, item = values["person"].item(), values["item"].item()
    p = binary_fit.posterior.sel(person=person, item=item)
    vote = ip.data_of(binary_fit).to_frame().set_index(["person", "item"])["vote"][person, item]
    eta = (p["discrimination"] * p["ideal_point"] - p["difficulty"]) * (1 if vote == "yea" else -1)
    np.testing.assert_allclose(values, -np.log1p(np.exp(-eta)))


def test_someone_who_never_votes_may_be_at_either_extreme():
    model = ip.Alienation(propensity=False)
    fit = quick_fit(ip.simulate(model, legislature="rosas", nonresponse=0.3, seed=10).data, model, chains=1, draws=200)
    absentee = ip.ideal_points(fit).query("n_votes == 0").iloc[0]
    assert absentee["lower"] < -1.5
    assert absentee["upper"] > 1.5


def test_options_that_would_have_no_effect_are_refused(votes):
    with pytest.raises(ip.ModelError, match="chains must be a whole number of at least 2"):
        ip.fit(votes, "binary", method="advi", chains=1)
    with pytest.raises(ip.ModelError, match="identify= is for ideal points"):
        ip.fit(ip.example_elections(), ip.Compositional("growth"), identify=ip.Polarity(high="A"))
    with pytest.raises(ip.ModelError, match="Give abstain="):
        ip.Hurdle(cutpoints="shared").ignoring_nonresponse()


def test_the_ordinal_model_converges_soon_where_abstentions_are_rare():
    votes = chamber(24, 200, abstain=0.0005)[0]
    assert 0 < votes.counts()["abstain"] < 6
    fit = ip.fit(votes, "ordinal", seed=1, progress=False)
    assert fit.attrs["converged"]
    assert fit.posterior.sizes["draw"] <= 2000
