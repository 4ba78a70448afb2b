"""Identification after sampling, draw by draw."""

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.data.structure import CLEAR_SIDE
from idealpy.inference.record import unpack_votes, with_draws
from idealpy.inference.rules import Anchors, Rules, checked_rules
from idealpy.inference.scale import conventional_pole, standardised
from idealpy.models.design import Design
from idealpy.models.rescaling import Rescaling


def identify(fit: xr.DataTree, rule: Rules = None) -> xr.DataTree:
    """A new fit on the scale that `rule` sets, with no sampling. `None` is the automatic scale.

    `rule` is a `Polarity` or `Anchors`, or a list with one for each dimension that needs it.
    """
    design, draws = unpack_votes(fit)
    rules = checked_rules(rule, design)
    draws = standardised(design, draws)
    count, _, dims = draws["ideal_point"].shape
    phrases = describe_automatic(design, draws["ideal_point"])
    slope, intercept = np.ones((count, dims)), np.zeros((count, dims))
    for each in rules:
        k = each.dimension - 1
        slope[:, k], intercept[:, k] = each.line(design, draws)
        phrases[k] = each.describe() if isinstance(each, Anchors) else f"mean 0, sd 1, {each.describe()}"
    change = Rescaling(-intercept / slope, slope[:, None] * np.eye(dims))
    return with_draws(fit, design, design.model.rescale(draws, change, design), identification=join_phrases(phrases))


def describe_automatic(design: Design, x: np.ndarray) -> list[str]:
    """For each dimension of standardised draws, a phrase that says who is at its high end."""
    persons = design.votes.persons.iloc[design.side.row_person]
    phrases = []
    for k, mean in enumerate(x.mean(axis=0).T):
        pole = persons.index[mean.argmax()]
        if design.votes.parts.parties:
            parties = pd.Series(mean, persons.index).groupby(persons["party"]).agg(["sum", "mean"])
            if (parties["mean"] > CLEAR_SIDE).any():
                pole = f"party {parties['sum'][parties['mean'] > CLEAR_SIDE].idxmax()}"
        if k == 0 and conventional_pole(design):
            pole = f"party {conventional_pole(design)}"
        phrases.append(f"mean 0, sd 1, {pole} high")
    return phrases


def join_phrases(phrases: list[str]) -> str:
    return phrases[0] if len(phrases) == 1 else "; ".join(f"dimension {k}: {p}" for k, p in enumerate(phrases, 1))
