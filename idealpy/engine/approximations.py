"""CmdStan's approximate methods. Each makes several independent runs, so that they can be compared."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from cmdstanpy.cmdstan_args import LaplaceArgs, OptimizeArgs, PathfinderArgs, VariationalArgs

from idealpy.engine.runs import Run, Runner
from idealpy.engine.tables import Values, read_output
from idealpy.errors import EngineError, ModelError

MAX_FOR_LAPLACE = 5000  # parameters: it holds a square matrix of this size
MAX_FOR_FULL_RANK = 1000  # it updates such a matrix at every step, and by now takes ten times as long as NUTS
_ELBO_CHECKS = 40


@dataclass(frozen=True)
class Approximation:
    """Draws of shape (run, draw, ...), with the log density as `lp`, and what went wrong, if anything.

    `points` has two or more draws of every parameter, from which a sampler can start.
    """

    draws: Values
    points: list[Values]
    trouble: str | None = None


def advi(
    runner: Runner, starts: Sequence[Values], keep: Collection[str], draws: int, iterations: int, full_rank: bool
) -> Approximation:
    """A fixed number of steps. Stan's own rule, relative to the ELBO's arbitrary level, stops too soon."""
    if full_rank:
        _require_small(starts[0], MAX_FOR_FULL_RANK, "Full-rank ADVI")
        # So many parameters need steps too short to travel far, so begin where mean-field ADVI ends.
        near = advi(runner, starts, starts[0], 100, iterations, full_rank=False).draws
        starts = [
            {name: _middle(name, near[name][k]) if name in near else v for name, v in start.items()}
            for k, start in enumerate(starts)
        ]
    method = VariationalArgs(
        algorithm="fullrank" if full_rank else "meanfield",
        iter=iterations,
        eval_elbo=iterations // _ELBO_CHECKS,
        elbo_samples=5,
        eta=0.2 / np.sqrt(_size(starts[0])) if full_rank else 0.3,
        adapt_engaged=False,
        tol_rel_obj=1e-15,
        output_samples=draws,
    )

    def collect(run: Run) -> tuple[Approximation, np.ndarray]:
        found = _read(run, draws + 1, keep, starts[0])
        after_the_mean = {name: values[1:] for name, values in found.draws.items()}
        return replace(found, draws=after_the_mean), np.loadtxt(run.trace, delimiter=",", usecols=2)

    results = runner.run([method] * len(starts), starts, collect, trace=True, refresh=iterations // _ELBO_CHECKS)
    elbo = np.array([trace for _, trace in results])
    third, fourth = np.split(elbo[:, _ELBO_CHECKS // 2 :], 2, axis=1)
    noise = np.sqrt((third.var(axis=1) + fourth.var(axis=1)).mean() / fourth.size)
    rising = fourth.mean() - third.mean() > 3 * noise + 0.005 * _size(starts[0])
    trouble = f"The ELBO was still rising after {iterations:,} steps." if rising else None
    return _stack([found for found, _ in results], trouble)


def pathfinder(runner: Runner, starts: Sequence[Values], keep: Collection[str], draws: int) -> Approximation:
    """One path a run. With this many parameters, importance resampling would keep a single draw."""
    method = PathfinderArgs(
        num_paths=1,
        num_draws=draws,
        num_psis_draws=draws,
        psis_resample=False,
        num_elbo_draws=10,
        max_lbfgs_iters=200,
        history_size=20,
    )
    return _stack(runner.run([method] * len(starts), starts, lambda run: _read(run, draws, keep, starts[0]), refresh=0))


def laplace(runner: Runner, starts: Sequence[Values], keep: Collection[str], draws: int) -> Approximation:
    """A normal at the highest of the modes found from each start."""
    _require_small(starts[0], MAX_FOR_LAPLACE, "The Laplace approximation")
    search = OptimizeArgs(
        algorithm="lbfgs", jacobian=True, iter=10_000, history_size=20, tol_rel_grad=1e3, tol_rel_obj=10
    )
    modes = runner.run(
        [search] * len(starts), starts, lambda run: (_read(run, 1, (), {}).draws["lp"][0], run.table), refresh=0
    )
    heights = [height for height, _ in modes]
    mode = modes[int(np.argmax(heights))][1].rename(runner.folder / "mode.csv")
    count = draws * len(starts)
    (found,) = runner.run(
        [LaplaceArgs(mode.name, count)], starts[:1], lambda run: _read(run, count, keep, starts[0]), refresh=0
    )
    spread = np.ptp(heights)
    trouble = f"Searches from different starts ended {spread:.1f} apart in log density." if spread > 1 else None
    by_run = {name: values.reshape(len(starts), draws, *values.shape[1:]) for name, values in found.draws.items()}
    return Approximation(by_run, found.points, trouble)


def _read(run: Run, rows: int, keep: Collection[str], start: Values) -> Approximation:
    """One process's draws, of shape (draw, ...)."""
    output = read_output(run.table, rows, {*keep, "lp__", "log_p__"})
    values = output.wanted.variables()
    if not all(np.isfinite(v).all() for name, v in values.items() if not name.endswith("__")):
        raise EngineError('The approximation broke down: its draws are not finite. Use method="nuts".')
    densities = [values.pop(name) for name in ("log_p__", "lp__") if name in values]
    last_two = range(len(output.glimpse.numbers))[-2:]
    return Approximation(values | {"lp": densities[0]}, [output.glimpse.point(row, start) for row in last_two])


def _middle(name: str, draws: np.ndarray) -> np.ndarray:
    """The mean of a parameter; or one draw of a correlation factor, whose mean would not be one."""
    return draws[0] if name.endswith("_factor") else draws.mean(axis=0)


def _stack(runs: Sequence[Approximation], trouble: str | None = None) -> Approximation:
    draws = {name: np.stack([run.draws.pop(name) for run in runs]) for name in list(runs[0].draws)}
    return Approximation(draws, [run.points[-1] for run in runs], trouble)


def _size(start: Values) -> int:
    return sum(np.size(values) for values in start.values())


def _require_small(start: Values, limit: int, method: str) -> None:
    if _size(start) > limit:
        raise ModelError(
            f"{method} takes at most {limit:,} parameters, and this fit has {_size(start):,}. "
            'Use method="nuts", or mean-field method="advi".'
        )
