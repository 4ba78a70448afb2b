"""Ordered responses, for the ordinal model and the hurdle's ordinal outcome."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.design import Design
from idealpy.models.links import link_estimate, log_cdf, log_within
from idealpy.models.priors import Normal
from idealpy.models.rough import Events, RoughFit

KINDS = ("item", "shared")
CUTPOINT_VARIABLES = ("cutpoint", "log_gap_mean", "log_gap_sd")
PRIORS = {"cutpoint_gap": Normal(0, 5), "log_gap_mean": Normal(0, 2), "log_gap_sd": Normal(0, 1)}


def unused_priors(kind: str) -> dict[str, str]:
    if kind == "shared":
        return dict.fromkeys(("log_gap_mean", "log_gap_sd"), 'it needs cutpoints="item"')
    return {"cutpoint_gap": 'it needs cutpoints="shared"'}


@dataclass(frozen=True)
class Cutpoints:
    """P(y > k) = F(eta - cutpoint[k]). With two categories this is the binary model."""

    design: Design
    kind: str

    @property
    def n_gaps(self) -> int:
        return self.design.n_categories - 2

    @property
    def per_item(self) -> bool:
        return self.kind == "item" and self.n_gaps > 0

    def variables(self) -> dict[str, tuple[str, ...]]:
        if self.per_item:
            return {"cutpoint": ("item", "cut"), "log_gap_mean": (), "log_gap_sd": ()}
        return {"cutpoint": ("cut",)} if self.n_gaps else {}

    def under_priors(self, draws: Draws) -> Draws:
        return {"cutpoint_gap": np.diff(draws["cutpoint"][:, 0])} if self.n_gaps and not self.per_item else {}

    def from_stan(self, draws: Draws) -> Draws:
        return draws | {"cutpoint": draws["cutpoint"][:, 0].copy()} if self.n_gaps and not self.per_item else draws

    def log_probabilities(self, draws: Draws, cells: Where) -> np.ndarray:
        design, link = self.design, self.design.model.link
        if not self.n_gaps:
            return design.model.vote_log_probabilities(draws, design, cells)
        eta = design.predictor(draws, cells)[..., None]
        cut = draws["cutpoint"].take(design.item[cells], 1) if self.per_item else draws["cutpoint"][:, None]
        half = np.diff(cut) / 2
        inner = log_within(eta - cut[..., :-1] - half, half, link)
        return np.concatenate([log_cdf(cut[..., :1] - eta, link), inner, log_cdf(eta - cut[..., -1:], link)], axis=-1)

    def draw_prior(self, rng: np.random.Generator) -> Draws:
        priors, shape = self.design.priors, (1, self.design.n_items, self.n_gaps)
        if self.per_item:
            mean, sd = priors["log_gap_mean"].draw(rng, 1), priors["log_gap_sd"].draw(rng, 1, positive=True)
            cutpoint = np.exp(rng.normal(mean, sd, shape)) @ self._gaps_to_cutpoints()
            return {"cutpoint": cutpoint, "log_gap_mean": mean, "log_gap_sd": sd}
        gaps = priors["cutpoint_gap"].draw(rng, (1, self.n_gaps), positive=True)
        return {"cutpoint": gaps @ self._gaps_to_cutpoints()} if self.n_gaps else {}

    def add_inputs(self, inputs: StanInputs, *others: Events) -> RoughFit:
        """Add the person side, the item side and the cutpoints. `others` join the rough fit."""
        design = self.design
        design.add_vote_table(inputs)
        log_gap, precision = self._log_gaps(self._marginal_log_gaps())
        rough = design.add_sides(inputs, [self._events(self._pool(log_gap, precision)[0]), *others])
        if self.n_gaps:
            # Given where everyone stands, an inner level's rate says more of its gap than the margins do.
            for _ in range(2):
                log_gap, precision = self._refine(self._pool(log_gap, precision)[0], rough)
                rough.refit(self._events(self._pool(log_gap, precision)[0]))
            design.add_rough(inputs, rough)
        inner = design.voted & (design.outcome > 0) & (design.outcome <= self.n_gaps)
        _, mean, sd = self._pool(log_gap, precision)
        inputs.data |= {
            "n_gaps": self.n_gaps,
            "per_item": int(self.per_item),
            "n_inner": inner.sum(),
            "inner_row": design.row[inner] + 1,
            "inner_item": design.item[inner] + 1,
            "inner_cut": (design.outcome[inner].astype(int) - 1) * design.n_items + design.item[inner] + 1,
            "gaps_to_cutpoints": self._gaps_to_cutpoints(),
            "n_log_gaps": log_gap.size,
            "log_gap_estimate": log_gap.ravel("F"),
            "log_gap_precision": precision.ravel("F"),
        }
        inputs.add_raw("log_gap", log_gap.size)
        inputs.start |= {
            "log_gap_mean": np.full(int(self.per_item), mean),
            "log_gap_sd": np.full(int(self.per_item), sd),
        }
        return rough

    def _gaps_to_cutpoints(self) -> np.ndarray:
        running_sum = np.triu(np.ones((self.n_gaps, self.n_gaps + 1)), 1)
        return running_sum - running_sum.mean(axis=1, keepdims=True)

    def _by_set(self, values: np.ndarray) -> np.ndarray:
        """Sum an array (cell with a vote, column) within each set of cutpoints."""
        owner = self.design.item[self.design.voted] * self.per_item
        sums = np.zeros((self.design.n_items if self.per_item else 1, values.shape[1]))
        for k, column in enumerate(values.T):
            sums[:, k] = np.bincount(owner, column, len(sums))
        return sums

    @cached_property
    def _inner_counts(self) -> np.ndarray:
        return self._by_set(self.design.outcome[self.design.voted, None] == np.arange(1, self.n_gaps + 1))

    def _pseudo_count(self) -> float:
        """What a count of zero stands for. Where hardly any set has an inner response, a zero says next to nothing."""
        counts = self._inner_counts
        return min(0.4, (counts.sum() + 1) / max(1, counts.size))

    def _marginal_log_gaps(self) -> np.ndarray:
        counts = np.bincount(self.design.outcome[self.design.voted], minlength=self.n_gaps + 2) + 1
        return np.log(np.diff(link_estimate(counts.cumsum()[:-1], counts.sum(), self.design.model.link)[0]))

    def _log_gaps(self, guess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        precision = self._inner_counts / 2 + self._pseudo_count()
        return np.broadcast_to(guess, precision.shape), precision

    def _refine(self, log_gap: np.ndarray, rough: RoughFit) -> tuple[np.ndarray, np.ndarray]:
        """Scale each gap by the ratio of its level's count to the count expected."""
        cast = self.design.voted
        cut = np.exp(log_gap) @ self._gaps_to_cutpoints()
        point = rough.point() | {"cutpoint": cut[None] if self.per_item else cut}
        expected = self._by_set(np.exp(self.log_probabilities(point, cast)[0, :, 1:-1]))
        ratio = (self._inner_counts + self._pseudo_count()) / (expected + 1e-6)
        return self._log_gaps((log_gap + np.log(ratio).clip(-2, 1.5)).clip(-8, 3))

    def _pool(self, estimate: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, float, float]:
        """The log gaps shrunk to their mean, with that mean and their sd."""
        if not self.per_item:
            return estimate, 0.0, 1.0
        mean, sd = float(estimate.mean()), 1.0
        for _ in range(20):
            variance = 1 / (precision + sd**-2)
            shrunk = mean + variance * precision * (estimate - mean)
            mean, sd = float(shrunk.mean()), float(np.sqrt(shrunk.var() + variance.mean()))
        return shrunk, mean, sd

    def _events(self, log_gap: np.ndarray) -> Events:
        """For each response, the two events that pin it: above the cut below it, and not above the next."""
        design = self.design
        votes, outcome = design.vote_events(), design.outcome[design.voted]
        cut = np.exp(log_gap) @ self._gaps_to_cutpoints()
        above, below = np.flatnonzero(outcome > 0), np.flatnonzero(outcome <= self.n_gaps)
        cell, level = np.concatenate([above, below]), np.concatenate([outcome[above] - 1, outcome[below]])
        return Events(
            votes.row[cell],
            votes.item[cell],
            np.arange(len(cell)) < len(above),
            votes.slope_prior,
            votes.intercept_prior,
            threshold=cut[votes.item[cell] * self.per_item, level],
        )
