"""Several fits, or a fit and the truth, on one scale."""

import warnings
from collections.abc import Hashable, Mapping
from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_table
from idealpy.analysis.notes import with_notes
from idealpy.analysis.persons import rank_draws, row_labels, with_person_details
from idealpy.analysis.ranks import pivot_chances
from idealpy.analysis.summaries import summarise, vote_draws
from idealpy.errors import ModelError, check_option
from idealpy.inference.scale import matching, standard_scale
from idealpy.models.base import thinned
from idealpy.models.design import Design
from idealpy.models.vote_model import VoteModel

HOW_INTERVALS_COMBINE = (
    "Each shift's interval treats the two fits as independent. They share their data, so it is wider than the "
    "uncertainty of the shift itself: it says whether the shift is large beside the uncertainty of the ideal point."
)


@marked_table
def sensitivity(
    fits: Mapping[Hashable, xr.DataTree], baseline: Hashable | None = None, prob: float = 0.9
) -> pd.DataFrame:
    """How each person's ideal point, rank and chance of being the median differ from those in the `baseline` fit.

    All fits are standardised over the persons that they share. The baseline, by default the first, is fair if it is
    `model.ignoring_nonresponse()`; a warning names any other difference. Shifts' intervals treat the fits as
    independent, which makes them conservative. `shift_in_sds` is the shift over the baseline's posterior sd.
    """
    if not isinstance(fits, Mapping) or len(fits) < 2:
        raise ModelError("sensitivity needs two or more fits, as in {'votes only': a, 'hurdle': b}.")
    baseline = next(iter(fits)) if baseline is None else baseline
    check_option("baseline", baseline, fits)
    designs = {name: vote_draws(fit)[0] for name, fit in fits.items()}
    shared = [
        p
        for p in designs[baseline].votes.persons.index
        if all(p in d.votes.parts.persons.index for d in designs.values())
    ]
    if len(shared) < designs[baseline].model.dims + 2:
        raise ModelError(f"These fits share only {len(shared)} persons.")
    base, draws = vote_draws(fits[baseline].sel(person=shared))
    target = draws["ideal_point"].mean(axis=0)
    base_x, labels = _matched(base, draws["ideal_point"], target), row_labels(base)
    base_rank, base_median = _ranks_and_medians(base, base_x)
    tables, notes = [], []
    for name in (name for name in fits if name != baseline):
        design, draws = vote_draws(fits[name].sel(person=shared))
        rows = _same_rows(design, labels, name)
        x = _matched(design, draws["ideal_point"], target[np.argsort(rows)])
        rank, median = (values[rows] for values in _ranks_and_medians(design, x))
        x, count = x[:, rows], min(len(x), len(base_x))
        # Reversed, so that fits with the same seed do not pair draws made from the same random numbers.
        shift = summarise(thinned({"x": x}, count)["x"][::-1] - thinned({"x": base_x}, count)["x"], prob)
        moved = (x.mean(axis=0) - base_x.mean(axis=0)).ravel()
        columns = {
            "baseline": base_x.mean(axis=0).ravel(),
            "estimate": x.mean(axis=0).ravel(),
            "shift": moved,
            "shift_lower": shift["lower"],
            "shift_upper": shift["upper"],
            "shift_in_sds": moved / base_x.std(axis=0).ravel(),
            "rank_shift": _rank_shift(rank.ravel(), base_rank.ravel()),
            "p_median_baseline": base_median.ravel(),
            "p_median": median.ravel(),
        }
        tables.append(pd.concat([pd.DataFrame({"fit": [name] * len(labels)}), labels.assign(**columns)], axis=1))
        if others := _other_differences(designs[name], designs[baseline]):
            notes.append(f"{name!r} also differs from {baseline!r} in {'; '.join(others)}.")
    if notes:
        warnings.warn(" ".join([*notes, "Shifts may come from that, and not from non-response."]), stacklevel=2)
    table = with_person_details(pd.concat(tables, ignore_index=True), base)
    return with_notes(table, [*notes, HOW_INTERVALS_COMBINE])


def with_truth(fit: xr.DataTree, truth: xr.Dataset) -> tuple[np.ndarray, np.ndarray]:
    """The standardised draws (draw, row, dimension) and the truth (row, dimension), turned to match them."""
    design, draws = vote_draws(fit)
    x = standard_scale(design, draws).points(draws["ideal_point"])
    true = design.unlabel_variable("ideal_point", truth["ideal_point"].expand_dims(["chain", "draw"]))
    return x, _matched(design, true, x.mean(axis=0))[0]


def _matched(design: Design, x: np.ndarray, target: np.ndarray) -> np.ndarray:
    return matching(design, x, target).points(x)


def _same_rows(design: Design, labels: pd.DataFrame, name: Hashable) -> np.ndarray:
    """The design's row for each of the baseline's."""
    own = row_labels(design)
    if own.shape == labels.shape and list(own) == list(labels):
        found = pd.MultiIndex.from_frame(own).get_indexer(pd.MultiIndex.from_frame(labels))
        if (found >= 0).all():
            return found[:: design.model.dims] // design.model.dims
    raise ModelError(f"{name!r} has other dimensions or periods than the baseline, so they share no scale.")


def _ranks_and_medians(design: Design, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each row and dimension, the rank of its mean and its chance of being the median."""
    chance = np.column_stack([pivot_chances(design, x[..., d], 0.5) for d in range(x.shape[2])])
    return rank_draws(design, x.mean(axis=0, keepdims=True))[0], chance


def _rank_shift(rank: np.ndarray, base_rank: np.ndarray) -> Any:
    """Missing for those who are not ranked."""
    ranked = (rank > 0) & (base_rank > 0)
    return rank - base_rank if ranked.all() else pd.Series(rank - base_rank, dtype="Int64").where(ranked).array


def _other_differences(one: Design, other: Design) -> list[str]:
    options = [f.name for f in fields(VoteModel) if f.name != "priors"]
    found = [name for name in options if getattr(one.model, name) != getattr(other.model, name)]
    if one.variables.get("cutpoint") != other.variables.get("cutpoint"):
        found.append("how it treats abstentions")
    if priors := [name for name, prior in one.priors.items() if other.priors.get(name, prior) != prior]:
        found.append(f"its priors for {', '.join(priors)}")
    # A vote-only model drops unanimous items by design, so only the data given count here.
    if items := len(one.data.items.index.symmetric_difference(other.data.items.index)):
        found.append(f"{items} items")
    return found
