"""Run other programs on a design, a chain on each core, and score everyone by one measure."""

import os
import pickle
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import arviz as az
import numpy as np
from scipy.linalg import orthogonal_procrustes

from idealpy.data.party_lines import NAY_LINE, YEA_LINE
from idealpy.data.periods import periods_of
from idealpy.engine.limits import available_cores
from idealpy.models.competing_principals import situations

HERE = Path(__file__).parent


def smallest_ess(draws):
    """The smallest bulk ESS in an array (chain, draw, ...), by ArviZ."""
    values = draws.reshape(*draws.shape[:2], -1)
    values = values[..., ~np.isnan(values[0, 0])]
    return float(az.ess(az.from_dict({"posterior": {"x": values}}))["x"].min())


def identified(x):
    """Ideal points (chain, draw, row, dimension), whitened and turned onto their mean."""
    flat = x.reshape(-1, *x.shape[2:])
    white = np.linalg.svd(flat - flat.mean(axis=1, keepdims=True), full_matrices=False)[0] * np.sqrt(x.shape[2])
    reference = white[-1]
    for _ in range(3):
        turned = np.array([draw @ orthogonal_procrustes(draw, reference)[0] for draw in white])
        reference = turned.mean(axis=0)
    return turned.reshape(x.shape)


def outcome_matrix(design):
    matrix = np.full((design.n_persons, design.n_items), -1)
    matrix[design.person, design.item] = design.outcome
    return matrix


def run_chains(command, folder, suffix=""):
    """Run `command(seed, output)` once on each core, each held to its own, and return the outputs."""
    outputs = [folder / f"chain{k}{suffix}" for k in range(available_cores())]
    processes = [
        subprocess.Popen(
            ["taskset", "-c", str(core), *map(str, command(seed, output))],
            cwd=HERE.parent,
            stdout=subprocess.DEVNULL,
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
        for seed, (core, output) in enumerate(zip(sorted(os.sched_getaffinity(0)), outputs, strict=True), 1)
    ]
    if any([process.wait() for process in processes]):  # noqa: C419 - wait for all of them
        raise RuntimeError("A peer failed.")
    return outputs


def numpyro_draws(job):
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "job").write_bytes(pickle.dumps(job))
        command = [sys.executable, "-m", "benchmarks.numpyro_chain", folder / "job"]
        chains = [dict(np.load(path)) for path in run_chains(lambda *rest: [*command, *rest], folder, ".npz")]
    slowest = max(chains, key=lambda chain: chain["seconds"])
    print(f"    NumPyro's warm-up takes {slowest['warmup_seconds'] / slowest['seconds']:.0%} of its time", flush=True)
    return np.array([chain["draws"] for chain in chains]), float(slowest["seconds"])


def numpyro(design, warmup=500, draws=500):
    """Identified ideal points and seconds."""
    model = design.model
    data = model.prior_data() | {
        "outcome": outcome_matrix(design),
        "categories": design.n_categories,
        "probit": model.link == "probit",
        "pulled": "line_pull" in design.variables,
        "situation": np.zeros((2, design.n_persons, design.n_items), dtype=int),
    }
    for side, line in enumerate((NAY_LINE, YEA_LINE)):
        data["situation"][side, design.person, design.item] = situations(design.cells.line, design.cells.line == line)
    data |= {"party": design.party_days.of_person, "contrasts": design.party_days.contrasts}
    data["follows_absence"] = np.zeros_like(data["outcome"], dtype=bool)
    data["follows_absence"][design.person, design.item] = design.spells.follows_absence
    name = "ratings" if design.data.is_ratings else model.name
    x, seconds = numpyro_draws({"model": name, "data": data, "keep": "ideal_point", "warmup": warmup, "draws": draws})
    return identified(x), seconds


def r_draws(script, matrix, *arguments, start=()):
    """Each chain's draws as one flat array, and seconds."""
    with TemporaryDirectory() as name:
        votes = Path(name) / "votes.csv"
        np.savetxt(votes, matrix, fmt="%d", delimiter=",")
        np.savetxt(Path(name) / "start.csv", start)
        outputs = run_chains(lambda *rest: ["Rscript", HERE / script, votes, *rest, *arguments], Path(name))
        chains = np.array([np.fromfile(path) for path in outputs])
    return chains[:, 1:], chains[:, 0].max()


def pscl(design):
    dims, warmup = design.model.dims, 4000 if design.n_observations < 200_000 else 2000
    flat, seconds = r_draws("pscl_chain.R", outcome_matrix(design), dims, warmup, 4 * warmup)
    return identified(flat.reshape(len(flat), -1, design.n_persons, dims)), seconds


def mcmcpack(design, warmup=300, draws=1200):
    """It starts from the same principal component as we do."""
    matrix = np.vstack([periods_of(design.votes.items)[0] + 1, outcome_matrix(design)])
    step_variance = design.model.dynamics.scale**2
    flat, seconds = r_draws("mcmcpack_chain.R", matrix, warmup, draws, step_variance, start=design.scores[:, 0])
    return identified(flat.reshape(len(flat), draws // 5, -1, 1)), seconds


def numpyro_elections(panel, warmup=1000, draws=1000):
    """Coefficients on the user's scale, and seconds."""
    job = {"model": "compositional", "data": panel.stan_inputs().data, "keep": "coefficient"}
    flat, seconds = numpyro_draws(job | {"warmup": warmup, "draws": draws})
    return panel.terms.to_standard @ flat.reshape(*flat.shape[:2], panel.n_ratios, -1).mT, seconds


def jags(panel, warmup=1000, draws=10_000):
    """The coefficients of the paper's model, and seconds."""
    frame = panel.data.frame
    numbers = frame.select_dtypes("number")
    centred = numbers - numbers.mean()
    national = centred.groupby(panel.election.group).first().assign(one=1.0)
    data = {
        "n": len(frame),
        "n_elections": len(national),
        "n_districts": len(panel.district.labels),
        "y": panel.y,
        "election": panel.election.group + 1,
        "district": panel.district.group + 1,
        "illiteracy": centred["illiteracy"],
        "local": centred[["urbanization", "feap", "candidates_per_seat", "electorate"]],
        "national": national[["one", "ballot", "manipulation", "growth", "inflation"]],
        "franchising": national["franchising"],
        "zero": np.zeros(2),
        "identity2": np.eye(2),
        "identity4": np.eye(4),
    }

    def command(seed, output):
        start, script = Path(f"{output}.R"), Path(f"{output}.cmd")
        start.write_text(f'".RNG.name" <- "base::Mersenne-Twister"\n".RNG.seed" <- {seed}\n')
        lines = [
            f'model in "{HERE / "katz.jags"}"',
            f'data in "{folder / "data.R"}"',
            "compile",
            f'parameters in "{start}"',
        ]
        lines += [
            "initialize",
            f"update {warmup}",
            "monitor slope",
            "monitor level",
            "monitor cross",
            f"update {draws}",
        ]
        script.write_text("\n".join([*lines, f'coda *, stem("{output}")', ""]))
        return ["jags", script]

    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "data.R").write_text("".join(f"{key} <- {_as_r(np.asarray(value))}\n" for key, value in data.items()))
        started = time.perf_counter()
        outputs = run_chains(command, folder)
        seconds = time.perf_counter() - started
        return np.array([np.loadtxt(f"{path}chain1.txt", usecols=1).reshape(-1, draws).T for path in outputs]), seconds


def _as_r(array):
    values = f"c({', '.join(map(repr, array.ravel('F').tolist()))})"
    return f"structure({values}, .Dim = c{array.shape})" if array.ndim == 2 else values
