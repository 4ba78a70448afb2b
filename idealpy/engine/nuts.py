"""NUTS, with one warm-up that all chains share, and sampling that can go on from where it stopped."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from cmdstanpy.cmdstan_args import SamplerArgs

from idealpy.engine.runs import Run, Runner
from idealpy.engine.tables import Table, Values, read_output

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
    glimpse: Table
    step_size: float = np.nan
    trace: Table | None = None


class Nuts:
    def __init__(self, runner: Runner, starts: Sequence[Values], keep: Collection[str]) -> None:
        """`starts` holds every parameter for each chain; `keep` names the variables that `draw` returns."""
        self.runner = runner
        self.positions = list(starts)
        self.keep = keep
        self.step_size = 0.2
        self._metric = self._tuned = pd.Series()  # inverse, by parameter: the one in use, and the warm-up's
        self._has_diverged = False
        self._spread = pd.Series()  # each column's variance in the latest draws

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
                traces = [chain.trace for chain in chains if chain.trace]
                self._metric = self._tuned = _variances(traces, skip=length // 4)

    def loosen(self) -> None:
        """Lengthen the steps of any parameter that has roamed far more widely than the warm-up saw.

        A member who hardly ever votes has such parameters. Among thousands, a few can take long steps at no cost.
        """
        if not self._has_diverged:
            unbounded = self._tuned.index.str.contains("_raw", regex=False)  # the draws show these as they are sampled
            excess = self._spread.reindex(self._tuned.index) / self._tuned
            self._metric = self._tuned * np.sqrt(excess.clip(upper=100)).where(unbounded & (excess > 4), 1)

    def tighten(self) -> None:
        """After a divergence: shorter steps, and none loosened."""
        self.step_size *= 0.6
        self._metric, self._has_diverged = self._tuned, True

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
        within_chains = [chain.glimpse.numbers.var(axis=0) for chain in chains]
        self._spread = pd.Series(np.mean(within_chains, axis=0), chains[0].glimpse.columns)
        draws = {name: np.stack([chain.draws.pop(name) for chain in chains]) for name in list(chains[0].draws)}
        statistics = {plain: draws.pop(name) for name, plain in STATISTICS.items()}
        for name, kind in (("diverging", bool), ("tree_depth", int), ("n_steps", int)):
            statistics[name] = statistics[name].astype(kind)
        statistics["reached_max_treedepth"] = statistics["tree_depth"] >= MAX_DEPTH
        return draws, statistics

    def _run(self, rows: int, tuning: bool, **settings: object) -> list[_Chain]:
        def collect(run: Run) -> _Chain:
            output = read_output(run.table, rows, STATISTICS if tuning else {*self.keep, *STATISTICS})
            if not tuning:
                return _Chain(output.wanted.variables(), output.glimpse)
            step_size = float(re.findall(r"# Step size = (\S+)", output.comments)[0])
            return _Chain({}, output.glimpse, step_size, read_output(run.trace, rows).wanted)

        metric = self.runner.write("metric.json", {"inv_metric": self._metric}) if len(self._metric) else None
        method = SamplerArgs(step_size=self.step_size, metric_file=metric, **settings)  # type: ignore[arg-type]
        chains = self.runner.run([method] * len(self.positions), self.positions, collect, trace=tuning, refresh=5)
        self.positions = [chain.glimpse.point(-1, self.positions[0]) for chain in chains]
        return chains


def _variances(traces: Sequence[Table], skip: int) -> pd.Series:
    """A diagonal inverse metric from few draws.

    For a normal posterior the spread of the positions over that of the gradients is the variance,
    even from two draws (Seyboldt's nutpie adapts this way). The cap keeps a parameter that is loose
    only jointly with others from taking steps that it cannot take alone.
    """
    rows = np.concatenate([trace.numbers[skip:, len(STATISTICS) :] for trace in traces])
    position, _, gradient = np.split(rows, 3, axis=1)
    names, curvature = traces[0].columns[len(STATISTICS) :][: position.shape[1]], gradient.var(axis=0)
    with np.errstate(all="ignore"):
        variance = np.minimum(np.sqrt(position.var(axis=0) / curvature), 4 / curvature)
    return pd.Series(np.where(np.isfinite(variance) & (variance > 0), variance, 1.0).clip(1e-10, 1e4), names)
