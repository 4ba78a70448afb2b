"""Run the studies: `python -m studies [STUDY[.CASE] ...]`, by default all. The status is 1 if a case misses a bound."""

import sys
import time
import warnings
from importlib import import_module

import idealpy as ip
from idealpy.errors import check_known

STUDIES = (
    "answers",
    "calibration",
    "placebos",
    "links",
    "real_data",
    "person_side",
    "rosas",
    "ratings",
    "elections",
    "approximations",
)


def main(wanted):
    warnings.simplefilter("ignore", ip.ConvergenceWarning)
    cases = {f"{name}.{case.__name__}": case for name in STUDIES for case in import_module(f"studies.{name}").CASES}
    check_known("study", wanted, [*STUDIES, *cases])
    chosen = [name for each in wanted or STUDIES for name in cases if each in (name, name.partition(".")[0])]
    missed = []
    for name in chosen:
        print(name, flush=True)
        started = time.perf_counter()
        met = cases[name]()
        print(f"  ({time.perf_counter() - started:.0f} s)", flush=True)
        if met is not None and not met:
            missed.append(name)
    if missed:
        print(f"Missed their bounds: {', '.join(missed)}")
    return int(bool(missed))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
