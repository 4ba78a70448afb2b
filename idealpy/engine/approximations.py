"""CmdStan's approximate methods. Each makes several independent runs, so that they can be compared."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from cmdstanpy.cmdstan_args import LaplaceArgs, OptimizeArgs, PathfinderArgs, VariationalArgs

from idealpy.engine.runs import Run, Runner
from idealpy.engine.tables import Values, read_output
from idealpy.errors import EngineError, ModelError

MAX_DENSE_PARAMETERS = 5000  # Laplace and full-rank ADVI hold a square matrix of this size
_ELBO_CHECKS = 40


@dataclass(frozen=True)
class Approximation:
    """Draws of shape (run, draw, ...), with the log density as `lp`, and what went wrong, if anything."""

    draws: Values
    trouble: str | None = None


def advi(
    runner: Runner, starts: Sequence[Values], keep: Collection[str], draws: int, iterations: int, full_rank: bool
) -> Approximation:
    """A fixed number of steps. Stan's own rule, relative to the ELBO's arbitrary level, stops too soon."""
    if full_rank:
        _require_small(starts[0], "Full-rank ADVI")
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

    def collect(run: Run) -> tuple[Values, np.ndarray]:
        values = _read(run, draws + 1, keep)  # the first row is the approximation's mean
        return {name: v[1:] for name, v in values.items()}, np.loadtxt(run.trace, delimiter=",", usecols=2)

    results = runner.run([method] * len(starts), starts, collect, trace=True, refresh=iterations // _ELBO_CHECKS)
    elbo = np.array([trace for _, trace in results])
    third, fourth = np.split(elbo[:, _ELBO_CHECKS // 2 :], 2, axis=1)
    noise = np.sqrt((third.var(axis=1) + fourth.var(axis=1)).mean() / fourth.size)
    rising = fourth.mean() - third.mean() > 3 * noise + 0.005 * _size(starts[0])
    trouble = f"The ELBO was still rising after {iterations:,} steps." if rising else None
    return Approximation(_stack([values for values, _ in results]), trouble)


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
    return Approximation(
        _stack(runner.run([method] * len(starts), starts, lambda run: _read(run, draws, keep), refresh=0))
    )


def laplace(runner: Runner, starts: Sequence[Values], keep: Collection[str], draws: int) -> Approximation:
    """A normal at the highest of the modes found from each start."""
    _require_small(starts[0], "The Laplace approximation")
    search = OptimizeArgs(
        algorithm="lbfgs", jacobian=True, iter=10_000, history_size=20, tol_rel_grad=1e3, tol_rel_obj=10
    )
    modes = runner.run([search] * len(starts), starts, lambda run: (_read(run, 1, ())["lp"][0], run.table), refresh=0)
    heights = [height for height, _ in modes]
    mode = modes[int(np.argmax(heights))][1].rename(runner.folder / "mode.csv")
    count = draws * len(starts)
    (values,) = runner.run([LaplaceArgs(mode.name, count)], starts[:1], lambda run: _read(run, count, keep), refresh=0)
    spread = np.ptp(heights)
    trouble = f"Searches from different starts ended {spread:.1f} apart in log density." if spread > 1 else None
    return Approximation({name: v.reshape(len(starts), draws, *v.shape[1:]) for name, v in values.items()}, trouble)


def _read(run: Run, rows: int, keep: Collection[str]) -> Values:
    values = read_output(run.table, rows, {*keep, "lp__", "log_p__"}).wanted.variables()
    if not all(np.isfinite(v).all() for name, v in values.items() if not name.endswith("__")):
        raise EngineError('The approximation broke down: its draws are not finite. Use method="nuts".')
    densities = [values.pop(name) for name in ("log_p__", "lp__") if name in values]
    return values | {"lp": densities[0]}


def _middle(name: str, draws: np.ndarray) -> np.ndarray:
    """The mean of a parameter; or one draw of a correlation factor, whose mean would not be one."""
    return draws[0] if name.endswith("_factor") else draws.mean(axis=0)


def _stack(runs: Sequence[Values]) -> Values:
    return {name: np.stack([run.pop(name) for run in runs]) for name in list(runs[0])}


def _size(start: Values) -> int:
    return sum(np.size(values) for values in start.values())


def _require_small(start: Values, method: str) -> None:
    if _size(start) > MAX_DENSE_PARAMETERS:
        raise ModelError(
            f"{method} takes at most {MAX_DENSE_PARAMETERS:,} parameters, and this fit has {_size(start):,}. "
            'Use mean-field method="advi".'
        )
