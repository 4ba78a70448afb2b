"""Stan, the package's NumPy and a plain reference agree; identification changes no probability."""

import re
import subprocess
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import reference
from scipy.special import expit
from support import MILD, chamber, stan_point

import idealpy as ip
from idealpy.engine.build import STAN_FOLDER, translation
from idealpy.engine.progress import Progress
from idealpy.engine.toolchain import ensure_toolchain
from idealpy.models.catalogue import VOTE_MODELS
from idealpy.models.rescaling import Rescaling

MODELS = [
    ip.Binary(priors={"discrimination": ip.Normal(0.3, 1.5), "ideal_point": ip.Normal(0.2, 1.3)}),
    ip.Hurdle(abstain="ignore"),
    ip.Hurdle(abstain="absent", propensity=False),
    ip.Hurdle(abstain="middle"),
    ip.Hurdle(abstain="absent", spells=False),
    ip.Hurdle(abstain="ignore", priors={"absence_discrimination": ip.Normal(0.2, 1)}),
    ip.Hurdle(abstain="ignore", priors={"absence_difficulty": ip.Normal(3, 1)}),
    ip.Ordinal(),
    ip.Ordinal(cutpoints="shared"),
    ip.Indifference(),
    ip.Indifference(priors={"tolerance": ip.Uniform(0.1, 2)}),
    ip.Indifference(propensity=False, nonresponse="abstain"),
    ip.Alienation(),
    ip.Alienation(propensity=False, priors={"alienation_curvature": ip.PositiveNormal(1, 3.16)}),
    ip.CompetingPrincipals(),
    ip.CompetingPrincipals(lines="majority"),
    ip.CompetingPrincipals(lines="majority", propensity=False, priors={"agreement": ip.PositiveNormal(0, 2)}),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=lambda model: model.name)
both_links = pytest.mark.parametrize("link", ["logit", "probit"])


def bound(model, link, dense=True):
    votes = chamber(9, 12, abstain=0.15)[0]
    lines = pd.DataFrame(
        np.resize(["yea", "nay", "free", "withhold", "nay"], (2, 12)), ["Left", "Right"], votes.items.index
    )
    design = replace(model, link=link).bind(votes.with_party_lines(lines))
    design.dense = dense
    return design


def log_density_of_image(design, draw, k, person):
    """With the k-th two-sided person of an alienation model moved to their mirror image."""
    image = {name: np.array(values) for name, values in draw.items()}
    for name, owner in (("ideal_point", "row_person"), ("state", "state_person")):
        if name in image:
            own = getattr(design.side, owner) == person
            image[name][own] = 2 * draw["mirror"] - draw[name][own]
    if design.model.propensity:
        image["absence_propensity"][person] = draw["mirror_propensity"][k]
    return reference.log_likelihood(design, image) + reference.log_prior(design, image)


def check_density(design, inputs, points):
    """Stan drops constants, so compare the differences between points."""
    stan, plain = [], []
    for draws, density in points:
        one = {name: values[0] for name, values in draws.items()}
        log_probabilities = design.model.log_probabilities(draws, design, slice(None))[0]
        likelihood = reference.log_likelihood(design, one)
        np.testing.assert_allclose(np.exp(log_probabilities).sum(axis=1), 1, rtol=1e-10)
        assert log_probabilities[np.arange(len(design.outcome)), design.outcome].sum() == pytest.approx(likelihood)
        stan.append(density)
        plain.append(likelihood + reference.log_prior(design, one))
        if "mirror_log_odds" in one:
            persons = inputs.data["two_sided"] - 1
            odds = [log_density_of_image(design, one, k, person) - plain[-1] for k, person in enumerate(persons)]
            np.testing.assert_allclose(expit(one["mirror_log_odds"]), expit(odds), atol=1e-8)
            plain[-1] += np.logaddexp(0, odds).sum()
    np.testing.assert_allclose(np.diff(stan), np.diff(plain), rtol=1e-9, atol=1e-7)


@every_model
@both_links
@pytest.mark.parametrize("dense", [True, False], ids=["dense", "sparse"])
def test_log_density_matches_the_reference_far_into_the_tails(model, link, dense, tmp_path):
    design = bound(model, link, dense)
    inputs, rng = design.stan_inputs(), np.random.default_rng(1)
    points = [stan_point(design, inputs.data, inputs.jittered(rng), tmp_path) for _ in range(2)]
    reach = {"logit": 300, "probit": 30}[link]
    for name in {"item_centre", "absence_centre"} & set(inputs.data):
        inputs.data[name] = np.zeros_like(inputs.data[name])
        inputs.data[name][:, -1] = np.linspace(-reach, reach, design.n_items)
    points.append(stan_point(design, inputs.data, inputs.start, tmp_path))
    assert np.abs(design.predictor(points[-1][0], slice(None))).max() == pytest.approx(reach)
    check_density(design, inputs, points)


@both_links
@pytest.mark.parametrize("model", [ip.Ordinal(), ip.Ordinal(cutpoints="shared"), ip.Hurdle()])
@pytest.mark.parametrize("observations", [None, 90], ids=["dense", "sparse"])
def test_log_density_of_ratings(model, link, observations, tmp_path):
    made = ip.simulate(replace(model, priors=MILD), persons=20, items=20, levels=5, observations=observations, seed=2)
    design = replace(model, link=link).bind(made.data)
    assert design.dense == (observations is None)
    inputs, rng = design.stan_inputs(), np.random.default_rng(1)
    check_density(design, inputs, [stan_point(design, inputs.data, inputs.jittered(rng), tmp_path) for _ in range(3)])


@pytest.mark.parametrize("dense", [True, False], ids=["dense", "sparse"])
def test_log_density_with_several_parties_and_people_outside_them(dense, tmp_path):
    votes = chamber(26, 8)[0]
    party = ["A"] * 8 + ["B"] * 5 + ["C"] * 6 + ["Small"] * 2 + ["Independent"] * 5
    design = ip.Hurdle(party_days=True).bind(votes.with_persons(pd.DataFrame({"party": party}, votes.persons.index)))
    assert design.party_days.parties == ["A", "B", "C"]
    design.dense = dense
    inputs, rng = design.stan_inputs(), np.random.default_rng(1)
    check_density(design, inputs, [stan_point(design, inputs.data, inputs.jittered(rng), tmp_path) for _ in range(3)])


def check_rescaling(design, draws):
    rng, dims = np.random.default_rng(2), design.model.dims
    change = Rescaling(rng.normal(size=(1, dims)), rng.normal(size=(1, dims, dims)) - np.eye(dims))
    moved = design.model.rescale(draws, change, design)
    assert not np.allclose(moved["ideal_point"], draws["ideal_point"])
    before, after = (design.model.log_probabilities(d, design, slice(None)) for d in (draws, moved))
    np.testing.assert_allclose(after, before, rtol=1e-8, atol=1e-9)


@every_model
@both_links
def test_rescaling_changes_no_probability(model, link, tmp_path):
    design = bound(model, link)
    inputs = design.stan_inputs()
    check_rescaling(design, stan_point(design, inputs.data, inputs.jittered(np.random.default_rng(1)), tmp_path)[0])


SIDES = {
    "dims": {"dims": 2},
    "covariates": {"covariates": "party + age", "item_covariates": "salience"},
    "walk": {"dynamics": ip.RandomWalk(), "priors": {"ideal_point": ip.Normal(0.2, 1.3)}},
    "given_walk": {"dynamics": ip.RandomWalk(scale={"P01": 0.05})},
    "martin_quinn": {"dynamics": ip.RandomWalk(stationary=False), "priors": {"ideal_point": ip.Normal(0.2, 1.3)}},
    "ar1": {"dynamics": ip.AR1()},
    "spline": {"dynamics": ip.Spline(df=4, scale=0.2)},
    "all": {"dims": 3, "covariates": "age", "item_covariates": "salience", "dynamics": ip.AR1()},
    "groups": {},
}


@pytest.mark.parametrize("name", VOTE_MODELS)
@pytest.mark.parametrize("side", SIDES)
def test_every_person_side_with_every_model(name, side, tmp_path):
    maker = ip.Hurdle(abstain="middle", priors=MILD | {"log_gap_mean": ip.Normal(0, 0.1)})
    votes = ip.simulate(maker, persons=12, items=25, periods=5, nonresponse=0.2, seed=1).data
    votes = votes.with_items(pd.DataFrame({"year": votes.items["period"] ** 2 / 2})).with_periods("year")
    if side == "groups":
        votes = votes.with_persons(pd.DataFrame({"bloc": np.arange(12) % 4}, votes.persons.index)).by_group("bloc")
    design = VOTE_MODELS[name](**SIDES[side]).bind(votes)
    inputs, rng = design.stan_inputs(), np.random.default_rng(1)
    points = [stan_point(design, inputs.data, inputs.jittered(rng), tmp_path) for _ in range(3)]
    check_density(design, inputs, points)
    check_rescaling(design, points[0][0])


@pytest.mark.parametrize("propensity", [False, True])
@pytest.mark.parametrize("side", ["groups", "dims", "covariates", "walk", "spline"])
def test_alienation_sums_over_both_sides_of_those_who_hardly_vote(side, propensity, tmp_path):
    priors = {"alienation_curvature": ip.Normal(1.2, 0.05), "alienation_slope": ip.Normal(0, 0.1)}
    maker = ip.Alienation(propensity=False, dims=SIDES[side].get("dims", 1), priors=MILD | priors)
    votes = ip.simulate(maker, persons=24, items=36, periods=4, nonresponse=0.4, seed=2).data
    design = ip.Alienation(propensity=propensity, **SIDES[side]).bind(votes)
    inputs, rng = design.stan_inputs(), np.random.default_rng(1)
    assert inputs.data["n_two_sided"] > 0
    check_density(design, inputs, [stan_point(design, inputs.data, inputs.jittered(rng), tmp_path) for _ in range(2)])


@pytest.mark.parametrize("program", sorted(path.stem for path in STAN_FOLDER.glob("*.stan")))
def test_tables_of_cells_keep_the_fast_memory_layout(program, tmp_path):
    command = translation(program, ensure_toolchain(Progress(False)), tmp_path / "model.cpp")
    report = subprocess.run([*command, "--debug-mem-patterns"], capture_output=True, text=True, check=True).stdout
    layouts = dict(re.findall(r"(\w+): (SoA|AoS)$", report, re.MULTILINE))
    large = {
        name: layout for name, layout in layouts.items() if re.search("predictor|log_lik|level_terms|residual", name)
    }
    assert set(large.values()) == {"SoA"}, large
    assert not re.search(r"sum\(\s*stan::math::log_inv_logit", (tmp_path / "model.cpp").read_text())


def test_a_vanishing_spread_of_the_gaps_gains_no_density_from_rounding(tmp_path):
    design = bound(ip.Ordinal(), "logit")
    inputs = design.stan_inputs()
    start, heights = inputs.jittered(np.random.default_rng(1)), []
    for sd in (1e-9, 1e-20):
        density = stan_point(design, inputs.data, start | {"log_gap_sd": np.array([sd])}, tmp_path)[1]
        heights.append(density + design.n_items * np.log(sd))  # less the normal's own constant
    assert heights[0] == pytest.approx(heights[1], abs=1e-4)
