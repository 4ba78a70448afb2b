"""What each program adds for its change of variables is the log determinant of that change, found numerically."""

import subprocess

import numpy as np
import pytest
from cmdstanpy import CmdStanModel
from support import MILD

import idealpy as ip
from idealpy.engine.build import executable
from idealpy.engine.progress import Progress
from idealpy.engine.runs import stan_json
from idealpy.engine.tables import read_output

STEP = 1e-6
STANDS_FOR = {  # the variables, on which the priors are placed, that each sampled one makes
    "item_raw": ["discrimination", "difficulty"],
    "absence_raw": ["absence_discrimination", "absence_difficulty"],
    "propensity_raw": ["absence_propensity"],
    "mean_raw": ["absence_difficulty_mean"],
    "intercept_raw": ["absence_intercept"],
    "contrast_raw": ["party_contrast"],
    "spell_raw": ["spell_propensity"],
    "spell_mean_raw": ["spell_propensity_mean"],
    "tolerance_in_spreads": ["tolerance"],
    "election_raw": ["election_effect"],
    "district_raw": ["district_effect"],
}
MODELS = {
    "covariates": ip.Binary(dims=2, covariates="age", item_covariates="salience"),
    "walk": ip.Binary(dynamics=ip.RandomWalk()),
    "ar1": ip.Binary(dynamics=ip.AR1()),
    "ordinal": ip.Ordinal(),
    "shared cutpoints": ip.Ordinal(cutpoints="shared"),
    "hurdle": ip.Hurdle(abstain="middle", party_days=True, item_covariates="salience"),
    "indifference": ip.Indifference(),
    "alienation": ip.Alienation(priors={"alienation_curvature": ip.PositiveNormal(0, 1)}),
    "principals": ip.CompetingPrincipals(lines="majority", priors={"agreement": ip.PositiveNormal(0, 1)}),
    "elections": ip.Compositional("illiteracy"),
}


def made_variables(program, points, sampled, folder):
    """For each point, one row with every variable that the sampled ones make."""
    for k, point in enumerate(points, 1):
        (folder / f"point_{k}.json").write_text(stan_json(point))
    command = "data file=data.json init=point.json output file=made.csv sig_figs=17 sample num_samples=1"
    command += f" num_chains={len(points)} algorithm=fixed_param"
    subprocess.run([program, *command.split()], cwd=folder, check=True, capture_output=True)
    rows = []
    for k in range(1, len(points) + 1):
        made = read_output(folder / f"made_{k}.csv", 1).wanted.variables()
        made["person"] = made.get("state", made.get("ideal_point"))
        if "log_gap" in made and "log_gap_sd" not in made:  # shared gaps have their prior on the gap itself
            made["log_gap"] = np.exp(made["log_gap"])
        names = [name for raw in sampled for name in STANDS_FOR.get(raw, [raw.removesuffix("_raw")])]
        rows.append(np.concatenate([made[name].ravel() for name in names]))
    return np.array(rows)


def log_determinant(program, point, folder):
    """The other parameters stand for themselves, so they add nothing to it."""
    sampled = [name for name, value in point.items() if value.size and (name.endswith("_raw") or name in STANDS_FOR)]
    moved = [
        point | {name: point[name] + STEP * unit.reshape(point[name].shape)}
        for name in sampled
        for unit in np.eye(point[name].size)
    ]
    made = made_variables(program, [point, *moved], sampled, folder)
    return np.linalg.slogdet((made[1:] - made[0]) / STEP).logabsdet


def added_for_bounds(point, data):
    """By Stan's reference manual, up to a constant. The correlation matrices are two by two."""
    total = 0.0
    for name, value in point.items():
        if name == "persistence":
            low, high = data["persistence_prior"]
            total += np.log((value - low) * (high - value)).sum()
        elif name.endswith("_factor"):
            total += np.log(1 - value[1, 0] ** 2)
        elif name.endswith(("_sd", "nu", "_in_spreads")):
            total += np.log(value).sum()
    return total


def added_by_the_program(program, point, folder):
    (folder / "start.json").write_text(stan_json(point))
    files, model = (str(folder / "start.json"), str(folder / "data.json")), CmdStanModel(exe_file=program)
    whole, plain = (model.log_prob(*files, jacobian=wanted, sig_figs=17)["lp__"][0] for wanted in (True, False))
    return whole - plain


@pytest.mark.parametrize("name", MODELS)
def test_the_jacobian(name, tmp_path):
    if name == "elections":
        data = ip.simulate(MODELS[name], districts=5, elections=4, seed=1).data
    else:
        maker = ip.Hurdle(abstain="middle", priors=MILD | {"log_gap_mean": ip.Normal(0, 0.1)})
        data = ip.simulate(maker, persons=12, items=20, periods=2, nonresponse=0.2, seed=1).data
    problem = MODELS[name].bind(data)
    inputs, rng = problem.stan_inputs(), np.random.default_rng(1)
    program = executable(problem.model.name, Progress(False))
    (tmp_path / "data.json").write_text(stan_json(inputs.data))
    left_over = []
    for scale in (0.7, 1.4):
        point = inputs.jittered(rng)
        point |= {key: value * scale for key, value in point.items() if key.endswith("_sd")}
        expected = log_determinant(program, point, tmp_path) + added_for_bounds(point, inputs.data)
        left_over.append(added_by_the_program(program, point, tmp_path) - expected)
    assert left_over[0] == pytest.approx(left_over[1], abs=1e-3)
