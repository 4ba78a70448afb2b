"""Data and Stan calls that several test files use."""

import subprocess
import time
import warnings

import numpy as np
import pandas as pd
import psutil
from cmdstanpy import CmdStanModel
from scipy.special import expit

import idealpy as ip
from idealpy.engine.build import executable
from idealpy.engine.progress import Progress
from idealpy.engine.runs import stan_json
from idealpy.engine.tables import read_output
from idealpy.inference.fitting import fit

MILD = {"difficulty": ip.Normal(0, 1)}  # simulated items then divide the chamber


def chamber(n_persons=24, n_items=70, seed=0, abstain=0.0, blank=0.03):
    """Two parties voting by the logit hurdle model, and their true ideal points."""
    rng = np.random.default_rng(seed)
    x = np.linspace(-1.6, 1.6, n_persons)
    chance = expit(np.outer(x, rng.choice([-1, 1], n_items) * rng.uniform(1, 3, n_items)) - rng.normal(size=n_items))
    cells = np.where(rng.random(chance.shape) < chance, "yea", "nay").astype(object)
    cells[rng.random(chance.shape) < abstain] = "abstain"
    cells[rng.random(chance.shape) < expit(-2 + rng.normal(size=(n_persons, 1)))] = "absent"
    cells[rng.random(chance.shape) < blank] = None
    frame = pd.DataFrame(cells, [f"P{i:02}" for i in range(n_persons)], [f"V{j}" for j in range(n_items)])
    return ip.Votes.from_wide(frame.assign(party=np.where(x < 0.3, "Left", "Right")), party="party"), x


def quick_fit(data, model, **options):
    """A short run, for tests of what a fit holds rather than of its accuracy."""
    with warnings.catch_warnings(action="ignore", category=ip.ConvergenceWarning):
        return fit(data, model, **{"seed": 1, "chains": 2, "draws": 100, "progress": False} | options)


def stan_point(problem, data, start, folder):
    """The posterior's variables at a starting point, and Stan's log density there in terms of its own variables."""
    draws, density = stan_output(problem, data, start, folder)
    unreported = {name: values for name, values in draws.items() if name.startswith(("state", "mirror"))}
    return problem.from_stan(draws, np.random.default_rng(0)) | unreported, density


def stan_output(problem, data, start, folder):
    program = executable(problem.model.name, Progress(False))
    for name, values in (("data", data), ("start", start)):
        (folder / f"{name}.json").write_text(stan_json(values))
    command = "data file=data.json init=start.json output file=point.csv sig_figs=17"
    command += " sample num_samples=1 algorithm=fixed_param"
    subprocess.run([program, *command.split()], cwd=folder, check=True, capture_output=True)
    draws = read_output(folder / "point.csv", 1, {*problem.stan_variables, "state"}).wanted.variables()
    density = CmdStanModel(exe_file=program).log_prob(
        str(folder / "start.json"), str(folder / "data.json"), jacobian=False, sig_figs=17
    )
    assert np.isfinite(density.to_numpy()).all(), "the gradient is not finite"
    return draws, density["lp__"][0]


def mc_error(variable):
    """The Monte Carlo error of a posterior mean, by ArviZ."""
    import arviz as az

    return az.mcse(variable.to_dataset(name="value"))["value"].to_numpy()


def eventually(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def descendants(pid, name):
    def is_named(process):
        try:
            return process.name().startswith(name)
        except psutil.Error:
            return False

    try:
        return list(filter(is_named, psutil.Process(pid).children(recursive=True)))
    except psutil.NoSuchProcess:
        return []
