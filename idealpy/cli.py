"""The `idealpy` command."""

import argparse
import re
import signal
import sys
from pathlib import Path

import idealpy as ip
from idealpy import outputs
from idealpy.errors import DataError, IdealpyError

NOT_CONVERGED = 3
_LIST_OPTIONS = ("person", "item", "info", "levels")
_COUNT_OPTIONS = ("header_rows", "votes_from")
_VOTEVIEW_OPTIONS = ("congress", "chamber", "presidents", "paired")
_WORD_OPTIONS = ("vote", "party", "blank", "order", "switchers", "sheet", "encoding", "decimal")


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that a scheduler's stop cleans up too
    try:
        return options.run(options)
    except (IdealpyError, OSError) as error:
        print(f"idealpy: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("idealpy: interrupted.", file=sys.stderr)
        return 130


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="idealpy", description=ip.__doc__)
    commands = parser.add_subparsers(required=True, metavar="command")
    fit = commands.add_parser("fit", help="fit a model, and write the fit, its tables and a plot")
    fit.set_defaults(run=_fit)
    fit.add_argument("file", nargs="?", type=Path, help="a file of votes (default: the 109th Senate)")
    table = fit.add_argument_group("a table that is not Voteview's (see read_votes)")
    for name in _LIST_OPTIONS:
        table.add_argument(f"--{name}", action="extend", nargs="+")
    for name in _WORD_OPTIONS:
        table.add_argument(f"--{name}")
    table.add_argument(
        "--codes", action="extend", nargs="+", metavar="STATE=VALUE,VALUE", help="as in yea=1 absent=0,4"
    )
    for name in _COUNT_OPTIONS:
        table.add_argument(f"--{name.replace('_', '-')}", type=int)
    table.add_argument("--dayfirst", action=argparse.BooleanOptionalAction)
    table.add_argument("--no-header", dest="header", action="store_false", default=None)
    fit.add_argument("--members", type=Path, help="Voteview's members file (default: the one beside FILE)")
    fit.add_argument("--rollcalls", type=Path, help="Voteview's rollcalls file (default: the one beside FILE)")
    fit.add_argument("--congress", type=int, nargs="+", help="which of a Voteview file's Congresses to read")
    fit.add_argument("--chamber", help="which of its chambers: senate or house")
    fit.add_argument("--presidents", action="store_true", default=None, help="keep presidents in Voteview data")
    fit.add_argument("--paired", help="what paired and announced votes are: vote (default) or absent")
    fit.add_argument("--method", default="nuts", help="nuts (default), advi, pathfinder or laplace")
    fit.add_argument("--model", default="hurdle", help="the model's name (default: hurdle)")
    fit.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder to write in")
    fit.add_argument("--overwrite", action="store_true", help="replace earlier results in that folder")
    fit.add_argument("--seed", type=int)
    fit.add_argument("--draws", type=int, help="draws a chain (default: until converged)")
    commands.add_parser("doctor", help="report the toolchain and the cache").set_defaults(run=_doctor)
    return parser


def _fit(options: argparse.Namespace) -> int:
    import warnings

    votes, sources = _read(options)
    outputs.require_usable(options.out, sources, options.overwrite)
    print(votes)
    with warnings.catch_warnings(action="ignore", category=ip.ConvergenceWarning):
        fit = ip.fit(votes, options.model, method=options.method, draws=options.draws, seed=options.seed)
    outputs.write(fit, options.out, options.overwrite)
    verdict = ip.diagnose(fit)
    for problem in verdict.problems:
        print(f"- {problem}")
    ranked = ip.ideal_points(fit).dropna(subset="rank_median")
    for end, rows in (("Lowest", ranked.nsmallest(3, "estimate")), ("Highest", ranked.nlargest(3, "estimate"))):
        print(f"{end}: " + "; ".join(f"{row.person} {row.estimate:+.2f}" for row in rows.itertuples()))
    print(f"Wrote {', '.join(outputs.NAMES)} in {options.out}.")
    return 0 if verdict.ok else NOT_CONVERGED


def _read(options: argparse.Namespace) -> "tuple[ip.Votes, list[Path]]":
    """The votes, and the files that they came from."""
    from idealpy.data.voteview import is_voteview

    names = (*_LIST_OPTIONS, *_WORD_OPTIONS, *_COUNT_OPTIONS, "header", "dayfirst")
    given = {name: getattr(options, name) for name in names if getattr(options, name) is not None}
    congress = {name: getattr(options, name) for name in _VOTEVIEW_OPTIONS if getattr(options, name)}
    if options.codes:
        given["codes"] = {
            state: values.split(",") for state, _, values in (pair.partition("=") for pair in options.codes)
        }
    of_voteview = [*congress, *(name for name in ("members", "rollcalls") if getattr(options, name))]
    if options.file is None:
        if given or of_voteview:
            raise DataError(f"--{[*given, *of_voteview][0]} says how to read a file, and there is none.")
        return ip.example_votes(), []
    if given.keys() - {"switchers"} or not is_voteview(options.file):
        if of_voteview:
            raise DataError(f"--{of_voteview[0]} is for a Voteview file, given without the options of other tables.")
        return ip.read_votes(options.file, **given), [options.file]
    members = options.members or _beside(options.file, "members")
    rollcalls = options.rollcalls or _beside(options.file, "rollcalls")
    votes = ip.read_voteview(options.file, members, rollcalls, **congress | given)
    return votes, [file for file in (options.file, members, rollcalls) if file]


def _beside(votes: Path, kind: str) -> Path | None:
    """Voteview's S114_members.csv for its S114_votes.csv, if it is there."""
    stem = re.match(r"(.*)votes\.", votes.name)
    candidates = [votes.with_name(f"{stem[1]}{kind}.csv{ending}") for ending in ("", ".gz")] if stem else []
    return next(filter(Path.exists, candidates), None)


def _doctor(options: argparse.Namespace) -> int:
    from idealpy.engine.doctor import report

    print(report())
    return 0
