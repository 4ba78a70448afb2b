"""Every vote model and method on data of every size, through the API and the command line."""

import json
import subprocess
import sys
import threading
from contextlib import suppress
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

import idealpy as ip
from benchmarks import datasets, peers
from benchmarks.races import against, score
from idealpy.engine.build import executable
from idealpy.engine.progress import Progress
from idealpy.models.catalogue import VOTE_MODELS

DATA = {
    "court": datasets.rehnquist_court,
    "senate": datasets.senate,
    "house": datasets.house,
    "parliament": datasets.european_parliament,
    "ratings": datasets.lecture_ratings,
    "tall": lambda: datasets.simulated_chamber(1000, 500),
    "wide": lambda: datasets.simulated_chamber(100, 5000),
    "senate111": lambda: ip.read_voteview(datasets.DATA / "congress/sen111kh.dta"),
    "swiss": datasets.swiss_council,
}
PEERS = {"numpyro": peers.numpyro, "pscl": peers.pscl}
AXES = {
    "data": DATA,
    "model": VOTE_MODELS,
    "method": ("nuts", "advi", "pathfinder", "laplace"),
    "via": ("api", "cli"),
    "peers": PEERS,
}
SHOWN = ("import", "read", "start", "warm-up", "sampling", "parsing", "identification", "diagnostics", "output")


def fits(data, model, method, via, peers):
    for title in data:
        votes = DATA[title]()
        with TemporaryDirectory() as name:
            job = written(votes, Path(name) / "votes.csv")
            for choice in product(model, method, via):
                print(f"  {title} {votes.shape}, {', '.join(choice)}", flush=True)
                measure(job | dict(zip(("model", "method", "via"), choice, strict=True)), peers)


def written(votes, file):
    """Save votes as a long table, and say how to read it."""
    votes.to_frame().to_csv(file, index=False)
    reading = {column: column for column in ("person", "item", "vote", *(["party"] if votes.parts.parties else []))}
    return {"file": str(file), "reading": reading | ({"levels": votes.levels} if votes.is_ratings else {})}


def measure(job, peer_names):
    executable(job["model"], Progress(False))
    peak, failure = run_watched([sys.executable, "-m", "benchmarks.staged_fit", json.dumps(job)])
    if failure:
        print(f"    no fit: {failure}", flush=True)
        return
    folder = Path(job["file"]).parent
    seconds, fit = json.loads((folder / "seconds.json").read_text()), ip.load(folder / "fit.nc")
    total, size = seconds["fit"], fit["posterior"].nbytes
    speed = f", ESS {(ess := score(fit)):.0f}, {ess / total:.3g} ESS/s" if job["method"] == "nuts" else ""
    draws = fit["posterior"].sizes["chain"] * fit["posterior"].sizes["draw"]
    print(
        f"    fit {total:.1f} s, {draws} draws{speed}{'' if fit.attrs['converged'] else ', NOT converged'}; "
        f"{1 - seconds['CmdStan'] / total:.0%} outside CmdStan; "
        f"peak {peak / 1e6:.0f} MB, {peak / (3 * size + 500e6):.2f} of 3 × draws + 500 MB\n"
        f"    {', '.join(f'{stage} {seconds[stage]:.2f}' for stage in SHOWN)}",
        flush=True,
    )
    if job["method"] == "nuts" and job["via"] == "api":
        against(fit, total, {name: PEERS[name] for name in peer_names if name != "pscl" or job["model"] == "binary"})


def run_watched(command):
    """The most memory that a fit and its chains held at once, and its last words if it failed."""
    process = psutil.Popen(command, cwd=peers.HERE.parent, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    lines, sizes, timed = [], [], threading.Event()

    def watch():
        while not timed.wait(0.05):
            with suppress(psutil.Error):
                # A child that has not yet started its own program still shows its parent's memory.
                chains = [child for child in process.children() if child.name() != process.name()]
                sizes.append(sum(member.memory_info().rss for member in (process, *chains)))

    threading.Thread(target=watch).start()
    try:
        for line in process.stdout:
            lines.append(line.strip())
            if lines[-1] == "timed":
                timed.set()
    finally:
        timed.set()
    return max(sizes, default=0), lines[-1] if process.wait() else None
