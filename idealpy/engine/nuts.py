"""NUTS, with one warm-up that all chains share, and sampling that can go on from where it stopped."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from cmdstanpy.cmdstan_args import SamplerArgs

from idealpy.engine.runs import Run, Runner
from idealpy.engine.tables import Values, read_table

STATISTICS = {
    "lp__": "lp",
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "divergent__": "diverging",
    "energy__": "energy",
}
MAX_DEPTH = 10
TARGET_ACCEPTANCE = 0.7  # so short a tuning errs on the safe side: sampling then accepts about 0.8
# The share of the warm-up, and the deepest tree, of each stage. Early trees are kept short because
# a poor metric makes them long. Every stage but the last ends by improving the metric.
STAGES = ((0.15, 4), (0.2, 5), (0.3, 6), (0.35, 6))


@dataclass(frozen=True)
class _Chain:
    draws: Values
    end: Values
    step_size: float = np.nan
    trace: np.ndarray | None = None


class Nuts:
    def __init__(self, runner: Runner, starts: Sequence[Values], keep: Collection[str]) -> None:
        """`starts` holds every parameter for each chain; `keep` names the variables that `draw` returns."""
        self.runner = runner
        self.positions = list(starts)
        self.keep = keep
        self.step_size = 0.2
        self._metric_file: str | None = None

    def warm_up(self, iterations: int) -> None:
        for stage, (share, depth) in enumerate(STAGES, 1):
            length, last = max(4, round(share * iterations)), stage == len(STAGES)
            # All in the closing phase of Stan's own adaptation, which tunes the step size alone.
            chains = self._run(
                length,
                tuning=True,
                iter_warmup=length,
                iter_sampling=0,
                save_warmup=True,
                max_treedepth=depth,
                adapt_delta=TARGET_ACCEPTANCE,
                adapt_init_phase=0,
                adapt_metric_window=0,
                adapt_step_size=length,
            )
            self.step_size = float(np.exp(np.median(np.log([chain.step_size for chain in chains]))))
            if not last:
                trace = np.concatenate([chain.trace[length // 4 :] for chain in chains if chain.trace is not None])
                position, _, gradient = np.split(trace, 3, axis=1)
                self._metric_file = self.runner.write("metric.json", {"inv_metric": _variances(position, gradient)})

    def draw(self, count: int) -> tuple[Values, Values]:
        """The next `count` draws and their statistics, each of shape (chain, draw, ...)."""
        chains = self._run(
            count,
            tuning=False,
            iter_warmup=0,
            iter_sampling=count,
            adapt_engaged=False,
            max_treedepth=MAX_DEPTH,
        )
        draws = {name: np.stack([chain.draws.pop(name) for chain in chains]) for name in list(chains[0].draws)}
        statistics = {plain: draws.pop(name) for name, plain in STATISTICS.items()}
        for name, kind in (("diverging", bool), ("tree_depth", int), ("n_steps", int)):
            statistics[name] = statistics[name].astype(kind)
        return draws, statistics

    def _run(self, rows: int, tuning: bool, **settings: object) -> list[_Chain]:
        parameters = self.positions[0]

        def collect(run: Run) -> _Chain:
            table = read_table(run.table, rows, STATISTICS if tuning else {*self.keep, *STATISTICS})
            end = {name: table.last_row.get(name, empty) for name, empty in parameters.items()}
            if not tuning:
                return _Chain(table.variables(), end)
            step_size = float(re.findall(r"# Step size = (\S+)", table.comments)[0])
            return _Chain({}, end, step_size, read_table(run.trace, rows).numbers[:, len(STATISTICS) :])

        method = SamplerArgs(step_size=self.step_size, metric_file=self._metric_file, **settings)  # type: ignore[arg-type]
        chains = self.runner.run([method] * len(self.positions), self.positions, collect, trace=tuning, refresh=5)
        self.positions = [chain.end for chain in chains]
        return chains


def _variances(position: np.ndarray, gradient: np.ndarray) -> np.ndarray:
    """A diagonal inverse metric from few draws.

    For a normal posterior the spread of the positions over that of the gradients is the variance,
    even from two draws (Seyboldt's nutpie adapts this way). The cap keeps a parameter that is loose
    only jointly with others from taking steps that it cannot take alone.
    """
    curvature = gradient.var(axis=0)
    with np.errstate(all="ignore"):
        variance = np.minimum(np.sqrt(position.var(axis=0) / curvature), 4 / curvature)
    return np.where(np.isfinite(variance) & (variance > 0), variance, 1.0).clip(1e-10, 1e4)
