"""Rules that say which end of a dimension is which, and what its unit is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.ids import as_text
from idealpy.errors import IdentificationError, check_known, check_option, listing
from idealpy.models.base import Draws
from idealpy.models.design import Design

POLE_SUPPORT = 0.975  # the share of the draws that must agree with a pole
ANCHOR_GAP = 4.0  # posterior sds between two anchors, below which the unit itself is noise


@dataclass(frozen=True, kw_only=True)
class Polarity:
    """Put `high` above `low`, or either on its side of the centre. Each is a name or a list of names.

    `by` says what is named: a "person", a "party", or an "item" (whose yea voters are meant).
    """

    high: Any = None
    low: Any = None
    by: str = "person"
    dimension: int = 1
    period: Any = None

    def __post_init__(self) -> None:
        check_option("by", self.by, ("person", "party", "item"), IdentificationError)
        if self.high is None and self.low is None:
            raise IdentificationError("Polarity needs high=, low= or both.")

    def weights(self, design: Design) -> np.ndarray:
        """The contrast, over ideal points or items, that must be positive."""
        poles = [(sign, _names(pole)) for sign, pole in ((1, self.high), (-1, self.low)) if pole is not None]
        return np.sum([sign * _average(design, self.by, names, self.period) for sign, names in poles], axis=0)

    def line(self, design: Design, draws: Draws) -> tuple[np.ndarray | float, np.ndarray | float]:
        """The slope and intercept that take the standard scale to this rule's, in each draw."""
        values = draws["discrimination" if self.by == "item" else "ideal_point"][..., self.dimension - 1]
        contrast = values @ self.weights(design)
        support = max(np.mean(contrast > 0), np.mean(contrast < 0))
        if support < POLE_SUPPORT:
            raise IdentificationError(
                f"{self} does not fix a direction: only {support:.0%} of the draws agree on its side. "
                + _candidates(design, self.by, values)
            )
        return np.sign(contrast.mean()), 0.0

    def describe(self) -> str:
        poles = {"high": self.high, "low": self.low}
        voters = "yeas on " if self.by == "item" else ""
        return " and ".join(f"{voters}{listing(_names(pole))} {end}" for end, pole in poles.items() if pole is not None)


@dataclass(frozen=True)
class Anchors:
    """Put two persons at given values in every draw, as in `Anchors({"A": -1, "B": 1})`."""

    positions: Mapping[Any, float]
    _: KW_ONLY
    dimension: int = 1
    period: Any = None

    def __post_init__(self) -> None:
        values = list(self.positions.values()) if isinstance(self.positions, Mapping) else []
        if (
            len(values) != 2
            or len(set(values)) != 2
            or not all(isinstance(v, Real) and math.isfinite(v) for v in values)
        ):
            raise IdentificationError('Anchors takes two persons at two different values, as in {"A": -1, "B": 1}.')

    def weights(self, design: Design) -> np.ndarray:
        return np.array([_average(design, "person", [name], self.period) for name in self.positions])

    def line(self, design: Design, draws: Draws) -> tuple[np.ndarray | float, np.ndarray | float]:
        values = draws["ideal_point"][..., self.dimension - 1]
        first, second = self.weights(design) @ values.T
        gap = second - first
        if abs(gap.mean()) <= ANCHOR_GAP * gap.std() or gap.min() * gap.max() <= 0:
            raise IdentificationError(
                f"{listing(self.positions)} are too close together, or too uncertain, to set the unit. "
                + _candidates(design, "person", values)
            )
        at_first, at_second = self.positions.values()
        slope = (at_second - at_first) / gap
        return slope, at_first - slope * first

    def describe(self) -> str:
        return " and ".join(f"{name} at {value:g}" for name, value in self.positions.items())


type Rule = Polarity | Anchors
type Rules = Rule | Sequence[Rule] | None


def checked_rules(rules: Rules, design: Design) -> list[Rule]:
    """The rules as a list, once every name in them is known to exist."""
    listed: list[Any] = [] if rules is None else list(rules) if isinstance(rules, list | tuple) else [rules]
    for rule in listed:
        if not isinstance(rule, Polarity | Anchors):
            raise IdentificationError(f"A rule is ip.Polarity(...) or ip.Anchors(...), not {rule!r}.")
        check_option("dimension", rule.dimension, range(1, design.model.dims + 1), IdentificationError)
        rule.weights(design)
    if len({rule.dimension for rule in listed}) < len(listed):
        raise IdentificationError("Give at most one rule for each dimension.")
    return listed


def _names(pole: Any) -> list[Any]:
    return list(pole) if pd.api.types.is_list_like(pole) else [pole]


def _average(design: Design, by: str, names: list[Any], period: Any) -> np.ndarray:
    """Weights that average the named items, or the ideal points of the named persons or parties."""
    parts = design.votes.parts
    if by == "item":
        chosen = np.isin(np.arange(design.n_items), design.locate("item", names))
    elif by == "party":
        party = parts.persons.get("party", pd.Series())
        check_known("party", map(as_text, names), party.dropna().unique(), IdentificationError)
        chosen = party.isin([as_text(name) for name in names]).to_numpy()[design.side.row_person]
    else:
        chosen = np.isin(design.side.row_person, design.locate("person", names))
    if period is not None:
        if by == "item":
            raise IdentificationError("An item has its own period. Leave period= out.")
        chosen = chosen & np.isin(np.arange(len(chosen)), design.side.rows_at(period))
        if not chosen.any():
            raise IdentificationError(f"{listing(names)} did not serve in period {period}.")
    return chosen / chosen.sum()


def _candidates(design: Design, by: str, values: np.ndarray) -> str:
    if by == "item":
        labels = design.votes.items.index
    else:
        persons = design.votes.persons.iloc[design.side.row_person]
        labels = persons["party"].to_numpy() if by == "party" else persons.index
    means = pd.DataFrame(values.T).groupby(np.asarray(labels)).mean()
    clarity = (means.mean(axis=1) / means.std(axis=1)).sort_values()
    ends = clarity.index[clarity < 0][:3], clarity.index[clarity > 0][::-1][:3]
    return "Clearly at one end: {}. At the other: {}.".format(*(listing(map(repr, end)) for end in ends))
