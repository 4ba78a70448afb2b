"""One fit as a user makes it, in a process of its own, with a clock on each stage: `staged_fit JOB`."""

import json
import sys
import time
import warnings
from collections import Counter
from pathlib import Path
from pkgutil import resolve_name

STAGES = {
    "read": ["idealpy:read_votes"],
    "fit": ["idealpy:fit"],
    "start": ["idealpy.models.vote_model:VoteModel.bind", "idealpy.models.design:Design.stan_inputs"],
    "warm-up": ["idealpy.engine.nuts:Nuts.warm_up"],
    "sampling": [
        "idealpy.engine.nuts:Nuts.draw",
        *(f"idealpy.engine.approximations:{method}" for method in ("advi", "pathfinder", "laplace")),
    ],
    "identification": [f"idealpy.inference.{module}:standardised" for module in ("sampling", "approximating")],
    "diagnostics": ["idealpy.inference.sampling:judge", "idealpy.inference.approximating:_check"],
    "parsing": [f"idealpy.engine.{module}:read_output" for module in ("nuts", "approximations")],
    "CmdStan": ["idealpy.engine.processes:_follow"],
}
spans = {stage: [] for stage in STAGES}
fits = []


def put_clock_on(stage, name):
    module, _, path = name.partition(":")
    parent, _, attribute = path.rpartition(".")
    owner, function = resolve_name(f"{module}:{parent}"), resolve_name(name)

    def clocked(*arguments, **options):
        started = time.perf_counter()
        result = function(*arguments, **options)
        spans[stage].append((started, time.perf_counter()))
        if stage == "fit":
            fits.append(result)
        return result

    setattr(owner, attribute, clocked)


def covered(intervals, start, end):
    """The seconds between `start` and `end` that lie within at least one of the intervals."""
    total = 0
    for low, high in sorted(intervals):
        total += max(0, min(high, end) - max(low, start))
        start = max(start, high)
    return total


def main(job):
    began, seconds = time.perf_counter(), Counter()
    for stage, names in STAGES.items():
        for name in names:
            put_clock_on(stage, name)
    ip, folder = resolve_name("idealpy"), Path(job["file"]).parent
    seconds["import"] = time.perf_counter() - began
    if job["via"] == "api":
        with warnings.catch_warnings(action="ignore", category=ip.ConvergenceWarning):
            ip.fit(ip.read_votes(job["file"], **job["reading"]), job["model"], method=job["method"], seed=1)
    else:
        words = ["fit", job["file"], "--model", job["model"], "--method", job["method"], "--seed", "1"]
        for option, value in (job["reading"] | {"out": str(folder / "out")}).items():
            words += [f"--{option}", *([value] if isinstance(value, str) else value)]
        if resolve_name("idealpy.cli:main")(words) == 1:
            sys.exit(1)
    ended, (fit_span,) = time.perf_counter(), spans["fit"]
    seconds.update({stage: covered(spans[stage], began, fit_span[1]) for stage in STAGES})
    seconds["output"] = ended - fit_span[1]
    (folder / "seconds.json").write_text(json.dumps(seconds))
    print("timed", flush=True)  # what follows is the benchmark's memory, not the fit's
    ip.save(fits[0], folder / "fit.nc")


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
