"""The person side when ideal points change over time."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse

from idealpy.data.ids import locate
from idealpy.data.periods import periods_of
from idealpy.data.votes import Votes
from idealpy.errors import ModelError
from idealpy.models.base import Draws, StanInputs
from idealpy.models.dynamics import Dynamics, Track
from idealpy.models.person_side import PersonSide

MAX_PERIODS = 400  # of one person: their cost grows with the square
_TYPICAL_PERSISTENCE = 0.7


class MovingSide(PersonSide):
    """A row for each period from a person's first to their last.

    A person's "moves" are their home state and then their independent steps, each over its own prior sd.
    """

    periods: pd.Index

    def __init__(
        self, votes: Votes, dims: int, priors: dict[str, Any], covariates: str | None, dynamics: Dynamics
    ) -> None:
        super().__init__(votes, dims, priors, covariates)
        self.dynamics = dynamics
        item_period, self.periods, times = periods_of(votes.parts.items)
        person, period = votes.cells.person, item_period[votes.cells.item]
        first, last = np.full(self.n_persons, len(times)), np.zeros(self.n_persons, dtype=int)
        np.minimum.at(first, person, period)
        np.maximum.at(last, person, period)
        length = last - first + 1
        if length.max() < 2:
            raise ModelError("Nobody serves in two periods, so there is no change to estimate. Leave out dynamics=.")
        if length.max() > MAX_PERIODS:
            raise ModelError(
                f"Someone spans {length.max():,} periods; the limit is {MAX_PERIODS}. Use a coarser freq=."
            )
        offset = length.cumsum() - length - first
        self.n_rows, self.row_person = int(length.sum()), np.repeat(np.arange(self.n_persons), length)
        self.row_period = np.arange(self.n_rows) - offset[self.row_person]
        self.cell_row = (offset[person] + period).astype(np.int32)
        self.served = np.bincount(self.cell_row, minlength=self.n_rows) > 0
        self.tracks = [dynamics.track(times, slice(a, b + 1)) for a, b in zip(first, last, strict=True)]
        sizes = np.array([len(track.gaps) + 1 for track in self.tracks])
        self.n_states, self.home = int(sizes.sum()), sizes.cumsum() - sizes
        self.state_person = np.repeat(np.arange(self.n_persons), sizes)
        self.given_sd = self._given_sd(votes)
        self.estimates_step = bool((self.given_sd == 0).any())
        self._rows = np.split(np.arange(self.n_rows), length.cumsum()[:-1])
        self._persistence = _TYPICAL_PERSISTENCE ** (1 / np.diff(times).min()) if dynamics.autoregressive else None
        self._persistence = self._persistence and float(np.clip(self._persistence, *self._persistence_bounds()))
        self._step_sd = min(priors["step_sd"].sd, priors["step_sd"].sd / np.sqrt(np.median(np.diff(times))))
        self._home_mean, self._squares = np.full((self.n_persons, dims), self.prior.mean, dtype=float), np.ones(dims)
        self._terms, self._before = 1.0, np.full(dims, self.prior.sd**2)
        self._spread = float(self.prior.sd)

    def variables(self) -> dict[str, tuple[str, ...]]:
        variables = super().variables()
        if not isinstance(self.dynamics.scale, Mapping) or self.estimates_step:
            variables["step_sd"] = ("dimension",)
        if self.dynamics.stationary:
            variables["ideal_point_sd"] = ("dimension",)
        return variables | ({"persistence": ()} if self.dynamics.autoregressive else {})

    def improve(self, x: np.ndarray, gradient: np.ndarray, curvature: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._follow_scale(x)
        new, variance = np.empty_like(x), np.empty_like(x)
        home, home_variance = np.empty((2, self.n_persons, self.dims))
        steps, learned = np.zeros((2, self.n_persons, self.dims))
        for i, (rows, track) in enumerate(zip(self._rows, self.tracks, strict=True)):
            step_sd, mean = self._step_sd_of(i, self._step_sd, self._spread), self._home_mean[i]
            paths = track.weights @ self._prior_states(track, step_sd / self._spread, self._persistence)
            sd = np.append(self._spread, np.full(len(track.gaps), step_sd))
            covariance = np.linalg.inv(paths.T * curvature[rows].T[:, None] @ paths + np.diag(sd**-2.0))
            pull = (gradient[rows] + curvature[rows] * (x[rows] - mean)).T @ paths
            moves, spread = np.matvec(covariance, pull), covariance.diagonal(axis1=1, axis2=2)
            new[rows], variance[rows] = mean + paths @ moves.T, np.vecdot(paths @ covariance, paths).T
            home[i], home_variance[i] = mean + moves[:, 0], spread[:, 0]
            steps[i], learned[i] = ((moves / sd)[:, 1:] ** 2).sum(axis=1), (1 - spread / sd**2)[:, 1:].sum(axis=1)
        # Only what the data determine counts, which settles the sd and the scale in few steps (MacKay's update).
        free = self.given_sd == 0
        if self.estimates_step:
            self._step_sd *= float(np.sqrt((steps[free].sum() + 1) / (learned[free].sum() + 1)).clip(0.7, 1.4))
        self._home_mean = self.regression.expected(home)
        if self.dynamics.stationary:
            # With its spread free, the prior of the paths leaves the scale to the items and the spread's own prior.
            self._spread = float(np.sqrt(np.mean((home - self._home_mean) ** 2 + home_variance)))
            prior = self.priors["ideal_point_sd"]
            self._squares, self._terms = np.full(self.dims, prior.rate * self._spread / self.prior.sd), prior.shape
        else:
            self._squares = self.regression.squares(home).diagonal() + home_variance.sum(axis=0) / self.prior.sd**2
            self._squares += steps[~free].sum(axis=0) + (self._step_sd / self.priors["step_sd"].sd) ** 2 * free.any()
            self._terms = self.n_persons + learned[~free].sum() / self.dims
        self._before = new.var(axis=0)
        return new - x, variance

    def _follow_scale(self, x: np.ndarray) -> None:
        """Stretch the rough spread and step as the rough fit has stretched the ideal points."""
        if self.dynamics.stationary:
            stretch = float(np.sqrt(np.mean(x.var(axis=0) / self._before)))
            self._spread, self._step_sd, self._before = self._spread * stretch, self._step_sd * stretch, x.var(axis=0)

    def size(self, x: np.ndarray, variance: np.ndarray) -> tuple[np.ndarray, float]:
        return self._squares * x.var(axis=0) / self._before, self._terms

    def add_inputs(self, inputs: StanInputs, x: np.ndarray, curvature: np.ndarray) -> None:
        super().add_inputs(inputs, x, curvature)
        self._follow_scale(x)
        # The curvature takes the items as known. Allowing for them, the data say about half as much of movement.
        loadings, estimates, precisions = zip(*self._modes(x, curvature / 2), strict=True)
        is_step = ~np.isin(np.arange(self.n_states), self.home)
        to, given = np.flatnonzero(is_step), self.given_sd[self.state_person]
        weights = scipy.sparse.block_diag([scipy.sparse.csr_array(track.weights) for track in self.tracks], "csr")
        pattern = scipy.sparse.block_diag(
            [scipy.sparse.csr_array(np.ones(block.shape[1:])) for block in loadings], "csr"
        )
        inputs.data |= {
            "moving": 1,
            "estimates_step": int(self.estimates_step),
            "autoregressive": int(self.dynamics.autoregressive),
            "stationary": int(self.dynamics.stationary),
            "home_state": self.home + 1,
            "state_person": self.state_person + 1,
            "first_step": np.append(self.home - np.arange(self.n_persons), len(to)) + 1,
            "step_to": to + 1,
            "step_from": to,
            "step_home": self.home[self.state_person[to]] + 1,
            "step_gap": np.concatenate([track.gaps for track in self.tracks]),
            "given_step_sd": given,
            "takes_step_sd": (given == 0).astype(int),
            "is_home": (~is_step).astype(int),
            "widening": np.concatenate([np.broadcast_to(t.widening, len(t.gaps) + 1) for t in self.tracks]),
            "knot_gap": self.tracks[0].knot_gap,
            "n_weights": weights.nnz,
            "weight_value": weights.data,
            "weight_column": weights.indices + 1,
            "weight_start": weights.indptr + 1,
            "n_loadings": pattern.nnz,
            "loading_value": np.hstack([block.reshape(self.dims, -1) for block in loadings]).T,
            "loading_column": pattern.indices + 1,
            "loading_start": pattern.indptr + 1,
            "mode_estimate": np.hstack(estimates).T,
            "mode_precision": np.hstack(precisions).T,
        }
        inputs.start["ideal_point_sd"] = np.full(int(self.dynamics.stationary), self._spread)
        inputs.start["step_sd"] = np.full(int(self.estimates_step), self._step_sd)
        inputs.start["persistence"] = np.full(int(self.dynamics.autoregressive), self._persistence or 0.0)
        inputs.bounds["persistence"] = self._persistence_bounds()

    def draw_prior(self, rng: np.random.Generator) -> Draws:
        draws = super().draw_prior(rng)
        mean = self.prior.mean + self.regression.columns @ draws["coefficient"][0]
        step_sd = self.priors["step_sd"].draw(rng, (1, 1), positive=True)
        persistence = self.priors["persistence"].draw(rng, 1)
        stretch = self.priors["ideal_point_sd"].draw(rng, 1).item() if self.dynamics.stationary else 1.0
        step_sd, spread = step_sd * stretch, self.prior.sd * stretch
        homes = (draws["ideal_point"][0] - mean) * stretch
        x = np.empty((self.n_rows, self.dims))
        for i, (rows, track) in enumerate(zip(self._rows, self.tracks, strict=True)):
            sd = self._step_sd_of(i, step_sd.item(), spread)
            moves = np.vstack([homes[i], rng.normal(0, sd, (len(track.gaps), self.dims))])
            to_states = self._prior_states(track, sd / spread, persistence.item())
            x[rows] = mean[i] + track.weights @ to_states @ moves
        scales = {"step_sd": step_sd, "persistence": persistence, "ideal_point_sd": np.array([[spread]])}
        return draws | scales | {"ideal_point": x[None]}

    def under_priors(self, named: Draws, draws: Draws) -> Draws:
        """The paths are pooled, and the priors of their two sds are relative."""
        named = {name: values for name, values in named.items() if name != "ideal_point"}
        if self.dynamics.stationary:
            stretch = named["ideal_point_sd"] = draws["ideal_point_sd"] / self.prior.sd
            named |= {"step_sd": draws["step_sd"] / stretch} if self.estimates_step else {}
        return named

    def from_stan(self, draws: Draws) -> Draws:
        spread = draws["ideal_point_sd"] if self.dynamics.stationary else self.prior.sd
        step_sd = draws["step_sd"] if self.estimates_step else self.given_sd[0] * spread / self.prior.sd
        shape = len(draws["ideal_point"]), self.dims
        scales = {"step_sd": np.broadcast_to(step_sd, shape), "ideal_point_sd": np.broadcast_to(spread, shape)}
        return super().from_stan(draws) | scales

    def _step_sd_of(self, person: int, estimate: float, spread: float) -> float:
        """A given sd is relative to the chamber's spread."""
        return self.given_sd[person] * spread / self.prior.sd or estimate

    def _prior_states(self, track: Track, step_over_spread: float, persistence: float | None) -> np.ndarray:
        """The matrix from a person's moves to their states' distances from the prior mean."""
        if self.dynamics.autoregressive:
            return _to_states(track, persistence)
        if self.dynamics.stationary:
            return _to_steady_states(track, step_over_spread**2 / 2)
        return _to_states(track, None)

    def _modes(self, x: np.ndarray, curvature: np.ndarray) -> Iterator[tuple[np.ndarray, ...]]:
        """Turn each person's moves into modes that are independent in the prior and, roughly, in the posterior."""
        for i, (rows, track) in enumerate(zip(self._rows, self.tracks, strict=True)):
            to_states = _to_states(track, self._persistence)
            paths = track.weights @ to_states
            size = paths.shape[1]
            precision = paths.T * curvature[rows].T[:, None] @ paths
            precision[:, 0, 0] += self._spread**-2
            # The first mode is the person's level; the others are steps that leave that level where it is.
            mixing = np.tile(np.eye(size), (self.dims, 1, 1))
            mixing[:, 0, 1:] = -precision[:, 0, 1:] / precision[:, :1, 0]
            mixing[:, :, 1:] = mixing[:, :, 1:] @ np.linalg.eigh((mixing.mT @ precision @ mixing)[:, 1:, 1:])[1]
            known = (mixing.mT @ precision @ mixing).diagonal(axis1=1, axis2=2).clip(1e-9)
            # Choose estimates that, at the rough step sd, put the modes where the rough ideal points are.
            step_precision = np.append(0, np.full(size - 1, self._step_sd_of(i, self._step_sd, self._spread) ** -2.0))
            weak = 1e-6 * (known + step_precision)[:, None] * np.eye(size)
            reach = paths @ mixing
            modes = np.linalg.solve(reach.mT @ reach + weak, reach.mT @ x[rows].T[..., None])[..., 0]
            yield to_states @ mixing, modes * (1 + step_precision / known) * (known > 1e-6), known

    def _given_sd(self, votes: Votes) -> np.ndarray:
        scale = self.dynamics.scale
        if not isinstance(scale, Mapping):
            return np.full(self.n_persons, scale or 0.0, dtype=float)
        given = np.zeros(self.n_persons + 1)  # the last takes those whom the fit dropped
        given[locate(votes.parts.persons, votes.parts.person_ids, list(scale))] = list(scale.values())
        return given[:-1]

    def _persistence_bounds(self) -> tuple[float, float]:
        prior = self.priors["persistence"]
        return prior.low + (prior.high - prior.low) / 100, prior.high - (prior.high - prior.low) / 100


def _to_states(track: Track, persistence: float | None) -> np.ndarray:
    """The matrix from a person's home and their steps, each at the sd of one unit of time, to their states."""
    time = np.append(0, track.gaps.cumsum())
    if persistence is None:
        return np.tril(np.ones((len(time), 1)) * np.sqrt(np.append(1, track.gaps)))
    spread = np.sqrt((1 - persistence ** (2 * track.gaps)) / (1 - persistence**2))
    steps = np.tril(persistence ** np.abs(time[:, None] - time))[:, 1:] * spread
    return np.column_stack([np.ones(len(time)), steps])


def _to_steady_states(track: Track, forgetting: float) -> np.ndarray:
    """The same for a stationary walk, in which states a time t apart correlate at exp(-forgetting * t)."""
    time = np.append(0, track.gaps.cumsum())
    kept = np.tril(np.exp(-forgetting * np.abs(time[:, None] - time)))
    step_size = np.sqrt(-np.expm1(-2 * forgetting * track.gaps) / (2 * forgetting))
    width = 1 - track.widening * np.expm1(-forgetting * track.knot_gap)
    return np.reshape(width, (-1, 1)) * kept * np.append(1, step_size)
