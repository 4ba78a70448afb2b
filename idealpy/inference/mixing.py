"""Rank-normalised split R-hat, bulk ESS and tail ESS (Vehtari et al. 2021), for many parameters at once.

ArviZ gives the same numbers one parameter at a time, which would take as long as a small fit.
"""

from collections.abc import Iterator

import numpy as np
from scipy import fft
from scipy.special import ndtri

_BLOCK = 500_000  # draws held at a time


def rhat_and_ess(draws: np.ndarray) -> np.ndarray:
    """Rows of R-hat, bulk ESS and tail ESS, for each parameter of an array (chain, draw, parameter)."""
    measures = np.empty((3, draws.shape[2]))
    for block, split in _split_chains(draws):
        low, high = np.quantile(split, [0.05, 0.95], axis=(1, 2), keepdims=True)
        median = np.median(split, axis=(1, 2), keepdims=True)
        bulk, folded = _normal_scores(split), _normal_scores(np.abs(split - median))
        with np.errstate(all="ignore"):
            tail_ess = np.fmin(*(_ess((split <= end).astype(np.float32)) for end in (low, high)))
            measures[:, block] = np.maximum(_rhat(bulk), _rhat(folded)), _ess(bulk), tail_ess
    return measures


def mean_ess(draws: np.ndarray) -> np.ndarray:
    """The ESS of each parameter's mean."""
    with np.errstate(all="ignore"):
        return np.concatenate([_ess(split) for _, split in _split_chains(draws)])


def _split_chains(draws: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Blocks of parameters, as (parameter, half chain, draw)."""
    half, width = draws.shape[1] // 2, max(1, _BLOCK // (draws.shape[0] * draws.shape[1]))
    for start in range(0, draws.shape[2], width):
        values = np.moveaxis(draws[..., start : start + width], 2, 0)
        yield slice(start, start + width), np.concatenate([values[..., :half], values[..., -half:]], axis=1)


def _normal_scores(values: np.ndarray) -> np.ndarray:
    flat = np.ascontiguousarray(values).reshape(len(values), -1)
    count = flat.shape[1]
    order = flat.argsort(axis=1)
    ordered = np.take_along_axis(flat, order, axis=1)
    # Tied draws, from rejected proposals, share their mean rank.
    position = np.arange(count, dtype=np.int32)
    rises = np.diff(ordered, axis=1, prepend=-np.inf, append=np.inf) != 0
    first = np.maximum.accumulate(np.where(rises[:, :-1], position, 0), axis=1)
    last = np.minimum.accumulate(np.where(rises[:, 1:], position, count)[:, ::-1], axis=1)[:, ::-1]
    score_of = ndtri((np.arange(2 * count - 1) / 2 + 5 / 8) / (count + 1 / 4))
    scores = np.empty(flat.shape)
    np.put_along_axis(scores, order, score_of[first + last], axis=1)
    return scores.reshape(values.shape)


def _rhat(chains: np.ndarray) -> np.ndarray:
    length = chains.shape[2]
    within = chains.var(axis=2, ddof=1).mean(axis=1)
    return np.sqrt((length - 1) / length + chains.mean(axis=2).var(axis=1, ddof=1) / within)


def _ess(chains: np.ndarray) -> np.ndarray:
    _, count, length = chains.shape
    size = fft.next_fast_len(2 * length, real=True)
    spectrum = fft.rfft(chains - chains.mean(axis=2, keepdims=True), size)
    covariance = fft.irfft((spectrum.real**2 + spectrum.imag**2).mean(axis=1), size)[:, :length] / length
    total = covariance[:, :1] + chains.mean(axis=2).var(axis=1, ddof=1, keepdims=True)
    correlation = 1 - (covariance[:, :1] * length / (length - 1) - covariance) / total
    correlation[:, 0] = 1
    # Geyer's rule: sum pairs of lags while they stay positive, and never let them rise.
    usable = max(1, (length - 1) // 2)
    pairs = correlation[:, : 2 * usable].reshape(len(chains), usable, 2).sum(axis=2)
    kept = np.logical_and.accumulate(pairs > 0, axis=1)
    kept[:, -1] = False
    next_lag = np.take_along_axis(correlation, 2 * kept.sum(axis=1, keepdims=True), axis=1)[:, 0].clip(0)
    time = 2 * (np.minimum.accumulate(pairs, axis=1) * kept).sum(axis=1) - 1 + next_lag
    return count * length / np.maximum(time, 1 / np.log10(count * length))
