"""Timings, as ratios within one run. Run nothing else meanwhile."""

import argparse

from benchmarks import grid, races, waits
from benchmarks.answers import answers
from benchmarks.gradients import gradient_costs, gradient_growth
from benchmarks.reading import reading

CASES = {
    "gradients": gradient_costs,
    "growth": gradient_growth,
    "imports": waits.imports,
    "first_fit": waits.first_fit,
    "chains": races.more_chains,
    "katz": races.katz,
    "plane": races.plane,
    "walk": races.walk,
    "districts": races.many_districts,
    "answers": answers,
    "reading": reading,
}

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of fits, {', '.join(CASES)} (default: all)")
narrowing = parser.add_argument_group("to narrow the case 'fits'")
for axis, names in grid.AXES.items():
    narrowing.add_argument(f"--{axis}", nargs="*", choices=names, default=list(names))
axes = vars(parser.parse_args())
cases = {"fits": lambda: grid.fits(**axes)} | CASES
chosen = axes.pop("cases") or cases
for unknown in set(chosen) - set(cases):
    parser.error(f"there is no case {unknown!r}")
for case in chosen:
    print(case, flush=True)
    cases[case]()
