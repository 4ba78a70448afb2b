"""A rough posterior, in a few Newton sweeps: it starts the chains and scales the sampler's steps.

Any vote model is treated as one or more sets of yes/no events with P = F(slope'x - intercept).
Persons and items each get a normal approximation that allows for the other's uncertainty
(mean-field variational Bayes). Unlike the joint mode, that lands at the posterior's own scale.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse
from scipy.special import expit

from idealpy.models.covariates import Regression
from idealpy.models.links import LOGISTIC_SLOPE
from idealpy.models.person_side import PersonSide
from idealpy.models.priors import Normal

SWEEPS = 12
_LONGEST_STEP = 2.0


@dataclass
class Events:
    """Yes/no events that share a set of item parameters."""

    row: np.ndarray
    item: np.ndarray
    happened: np.ndarray
    slope_prior: Regression
    intercept_prior: Normal
    threshold: np.ndarray | float = 0.0
    weight: np.ndarray | float = 1.0


@dataclass
class Gaussians:
    """A normal distribution for each row of `mean`."""

    mean: np.ndarray
    covariance: np.ndarray

    def second_moments(self) -> np.ndarray:
        return (self.covariance + self.mean[:, :, None] * self.mean[:, None, :]).reshape(len(self.mean), -1)


class RoughFit:
    """Persons are vectors (x, -1) and items (slope, intercept), so that eta is their product."""

    def __init__(self, side: PersonSide, scores: np.ndarray, n_items: int, events: Sequence[Events], link: str) -> None:
        self.side, self.events, self.steepness = side, events, LOGISTIC_SLOPE[link]
        self.x = scores * side.prior.sd + side.prior.mean
        self.x_variance = np.full_like(self.x, 0.05 * side.prior.sd**2)
        self.x_curvature = np.zeros_like(self.x)
        width = side.dims + 1
        self.items = [Gaussians(np.zeros((n_items, width)), np.zeros((n_items, width, width))) for _ in events]
        self._improve_items()
        self._improve_items()
        self._sweep(SWEEPS)

    def refit(self, votes: Events) -> None:
        """Go on from here with another reading of the first set of events."""
        self.events = [votes, *self.events[1:]]
        self._improve_items()
        self._sweep(SWEEPS // 4)

    def point(self) -> dict[str, np.ndarray]:
        """The means of the ideal points and of the first set's item parameters, as one draw."""
        items = self.items[0].mean[None]
        return {"ideal_point": self.x[None], "discrimination": items[..., :-1], "difficulty": items[..., -1]}

    def _sweep(self, times: int) -> None:
        for _ in range(times):
            self._improve_persons()
            self._rescale()
            self._improve_items()

    def item_scaling(self, block: int) -> tuple[np.ndarray, np.ndarray]:
        """The centre and the axes that `unwhiten` takes in Stan, for one set of events."""
        items = self.items[block]
        return items.mean, np.linalg.cholesky(items.covariance).transpose(2, 0, 1)

    def _persons(self) -> Gaussians:
        ones = np.ones(len(self.x))
        variance = np.column_stack([self.x_variance, 0 * ones])
        return Gaussians(np.column_stack([self.x, -ones]), variance[:, None] * np.eye(len(variance.T)))

    def _derivatives(
        self, block: Events, persons: Gaussians, items: Gaussians, *, for_items: bool
    ) -> tuple[np.ndarray, np.ndarray]:
        """The expected log-likelihood's gradient and curvature, in every item's vector or every person's."""
        mean = _paired(persons.mean, items.mean, block)
        variance = _paired(persons.second_moments(), items.second_moments(), block) - mean**2
        flatness = self.steepness / np.sqrt(1 + np.pi / 8 * self.steepness**2 * variance.clip(0))
        chance = expit(flatness * (mean - block.threshold))
        own, other = (items, persons) if for_items else (persons, items)
        where = (block.item, block.row) if for_items else (block.row, block.item)
        shape = len(own.mean), len(other.mean)
        residual = scipy.sparse.coo_array((block.weight * (block.happened - chance), where), shape)
        weight = scipy.sparse.coo_array((block.weight * flatness * chance * (1 - chance), where), shape)
        moments = np.hstack([other.second_moments(), other.covariance.reshape(shape[1], -1)])
        curvature, blur = np.moveaxis((weight @ moments).reshape(shape[0], 2, *own.covariance.shape[1:]), 1, 0)
        gradient = (residual @ other.mean).reshape(own.mean.shape) - np.matvec(blur, own.mean)
        return self.steepness * gradient, self.steepness * curvature

    def _improve_items(self) -> None:
        persons = self._persons()
        for block, items in zip(self.events, self.items, strict=True):
            dims, intercept = self.side.dims, block.intercept_prior
            precision = np.array([block.slope_prior.prior.sd] * dims + [intercept.sd]) ** -2.0
            centre = np.column_stack(
                [block.slope_prior.expected(items.mean[:, :dims]), np.full(len(items.mean), intercept.mean)]
            )
            gradient, curvature = self._derivatives(block, persons, items, for_items=True)
            covariance = np.linalg.inv(curvature + np.diag(precision))
            step = np.matvec(covariance, gradient - precision * (items.mean - centre))
            change = np.sqrt(np.einsum("jk,kl,jl->j", step, _mean_square(persons.mean), step))
            items.mean += step / np.maximum(1, self.steepness * change / _LONGEST_STEP)[:, None]
            items.covariance = covariance

    def _improve_persons(self) -> None:
        persons, dims = self._persons(), self.side.dims
        parts = [
            self._derivatives(b, persons, items, for_items=False)
            for b, items in zip(self.events, self.items, strict=True)
        ]
        gradient = np.sum([part[0] for part in parts], axis=0)
        curvature = np.sum([part[1].diagonal(axis1=1, axis2=2) for part in parts], axis=0)
        self.x_curvature = curvature[:, :dims]
        step, self.x_variance = self.side.improve(self.x, gradient[:, :dims], self.x_curvature)
        limit = self.x.std() / 2
        self.x = self.x + step.clip(-limit, limit)

    def _rescale(self) -> None:
        """Shift, turn and stretch the ideal points as the priors prefer, leaving every eta as it is."""
        side, dims = self.side, self.side.dims
        sloped = [(b.slope_prior, b.intercept_prior, q) for b, q in zip(self.events, self.items, strict=True)]
        per_row = side.n_persons / side.n_rows / side.prior.sd**2
        stiffness, pull = (
            np.eye(dims) * per_row * side.n_rows,
            per_row * (self.x - side.prior.mean).sum(axis=0),
        )
        slope_size = np.zeros((dims, dims))
        for slope_prior, intercept_prior, items in sloped:
            slope, intercept = items.mean[:, :dims], items.mean[:, dims] - intercept_prior.mean
            blur = items.covariance[:, :dims, :dims].sum(axis=0)
            stiffness += (slope.T @ slope + blur) / intercept_prior.sd**2
            pull += (slope.T @ intercept + items.covariance[:, :dims, dims].sum(axis=0)) / intercept_prior.sd**2
            slope_size += slope_prior.squares(slope) + blur / slope_prior.prior.sd**2
        shift = np.linalg.solve(stiffness, pull)
        turn, slope_sizes, _ = np.linalg.svd(slope_size)
        turn *= np.where(turn.diagonal() < 0, -1, 1)
        x, x_variance = (self.x - shift) @ turn, self.x_variance @ turn**2
        x_sizes, terms = side.size(x, x_variance)
        # The Jacobian of the stretch is s^(persons - items).
        surplus = terms - sum(len(items.mean) for *_, items in sloped)
        stretch = np.sqrt((surplus + np.sqrt(surplus**2 + 4 * x_sizes * slope_sizes)) / (2 * x_sizes))
        self.x, self.x_variance = x * stretch, x_variance * stretch**2
        self.x_curvature = self.x_curvature @ turn**2 / stretch**2
        move = np.eye(dims + 1)
        move[:dims, :dims], move[:dims, dims] = turn / stretch, -shift
        for *_, items in sloped:
            items.mean, items.covariance = items.mean @ move, move.T @ items.covariance @ move


def _mean_square(vectors: np.ndarray) -> np.ndarray:
    return vectors.T @ vectors / len(vectors)


def _paired(by_row: np.ndarray, by_item: np.ndarray, block: Events) -> np.ndarray:
    """For each event, the product of its person's vector and its item's."""
    if len(by_row) * len(by_item) < 4 * len(block.row):
        return (by_item @ by_row.T).take(block.item.astype(np.intp) * len(by_row) + block.row)
    return np.einsum("nk,nk->n", by_row[block.row], by_item[block.item])
