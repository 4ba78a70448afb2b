"""What a fit of the compositional model says about the shares themselves."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_table
from idealpy.analysis.summaries import panel_draws, summarise, tidy
from idealpy.data.elections import row_labels
from idealpy.errors import ModelError, check_option
from idealpy.models.base import Draws
from idealpy.models.panel import Panel, Rows

type Change = float | tuple[Any, Any] | None


@marked_table
def predictive_comparisons(
    fit: xr.DataTree, change: Mapping[str, Change] | None = None, prob: float = 0.9
) -> pd.DataFrame:
    """The change in each share, in percentage points, when one input changes and the rest stay, averaged over the rows.

    By default every input is shown: a binary one from its lower value to its higher, a factor from its first level
    to each other, and a number across its interquartile range. `change` picks inputs and gives each a step, added
    to every row's own value, or a pair (from, to), or None for the default.
    """
    panel, draws = panel_draws(fit)
    tables = [
        tidy(effect, prob, input=[name], change=[label], part=panel.data.parts)
        for name, label, effect in comparison_draws(panel, draws, change)
    ]
    if not tables:
        raise ModelError("The model has no predictors to change.")
    return pd.concat(tables, ignore_index=True)


def comparison_draws(
    panel: Panel, draws: Draws, change: Mapping[str, Change] | None = None
) -> Iterator[tuple[str, str, np.ndarray]]:
    """For each comparison: its input, its description, and its draws (draw, part)."""
    frame = panel.data.frame
    inputs = list(
        dict.fromkeys(name for terms in (panel.terms, *(each.terms for each in panel.levels)) for name in terms.inputs)
    )

    def mean_shares(name: str, values: Any) -> np.ndarray:
        rows = panel.rows(frame.assign(**{name: values}))
        return (
            100 / len(frame) * np.sum([rows.predicted(draws, w, None).sum(axis=1) for w in panel.chunks(draws)], axis=0)
        )

    for name, wanted in (dict.fromkeys(inputs) if change is None else change).items():
        check_option("An input in change", name, inputs)
        is_number = pd.api.types.is_numeric_dtype(frame[name]) and name not in panel.terms.factors
        if isinstance(wanted, tuple | list):
            pairs = [tuple(wanted)]
        elif wanted is None:
            pairs = _default_pairs(frame[name], is_number)
        elif is_number:
            yield name, f"{wanted:+g}", mean_shares(name, frame[name] + wanted) - mean_shares(name, frame[name])
            continue
        else:
            raise ModelError(f"{name} is a factor, so its change is a pair of levels, (from, to).")
        for before, after in pairs:
            label = " to ".join(f"{value:.4g}" if isinstance(value, float) else str(value) for value in (before, after))
            yield name, label, mean_shares(name, after) - mean_shares(name, before)


@marked_table
def predictive_loss(fit: xr.DataTree, prob: float = 0.9, *, seed: int = 0) -> pd.Series:
    """The sum over rows of the squared distance between replicated and observed shares, less the reference part."""
    panel, draws = panel_draws(fit)
    rng = np.random.default_rng(seed)
    losses = [
        ((panel.replicate(draws, w, rng) - panel.shares[w])[..., 1:] ** 2).sum(axis=(1, 2)) for w in panel.chunks(draws)
    ]
    return pd.DataFrame(summarise(np.sum(losses, axis=0), prob)).iloc[0].rename("predictive_loss")


@marked_table
def predict(
    fit: xr.DataTree, frame: pd.DataFrame | None = None, prob: float = 0.9, *, noise: bool = True, seed: int = 0
) -> pd.DataFrame:
    """The share of each part for each row of `frame`, or of the fitted data.

    A district or an election that the fit has not seen gets an effect drawn from the others' distribution.
    `noise=False` leaves out each row's own error, for the expected shares.
    """
    panel, draws = panel_draws(fit)
    rng = np.random.default_rng(seed)
    frame = panel.data.frame if frame is None else frame.rename(columns=str)
    labels, levels = row_labels(frame, panel.data.id_columns), {}
    for level in panel.levels:
        known = level.labels.append(pd.Index(labels[level.name])).unique()
        fresh = panel.new_effects(draws, level, len(known) - len(level.labels), rng)
        draws[f"{level.name}_effect"] = np.concatenate([draws[f"{level.name}_effect"], fresh], axis=1)
        levels[level.name] = level.terms.for_frame(frame), known.get_indexer(labels[level.name])
    rows, parts = Rows(panel.terms.for_frame(frame), levels), panel.data.parts
    tables = [
        pd.DataFrame(summarise(rows.predicted(draws, where, rng if noise else None), prob))
        for where in panel.chunks(draws, len(frame))
    ]
    names = labels.loc[labels.index.repeat(len(parts))].assign(part=parts * len(frame)).reset_index(drop=True)
    return names.join(pd.concat(tables, ignore_index=True))


def _default_pairs(values: pd.Series, is_number: bool) -> list[tuple[Any, Any]]:
    distinct = values.drop_duplicates().sort_values().tolist()
    if not is_number or len(distinct) == 2:
        return [(distinct[0], other) for other in distinct[1:]]
    low, high = values.quantile([0.25, 0.75])
    return [(low, high) if low < high else (distinct[0], distinct[-1])]
