"""The ordinal model: nay < abstain < yea, or the levels of a rating."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option
from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.cutpoints import CUTPOINT_VARIABLES, KINDS, PRIORS, Cutpoints, unused_priors
from idealpy.models.design import Design
from idealpy.models.vote_model import VoteModel

COMMON_ABSTENTION = 0.01  # the share at which abstentions become a category by default


def abstention_share(votes: Votes) -> float:
    counts = votes.counts()
    return counts["abstain"] / max(1, counts[["yea", "nay", "abstain"]].sum())


@dataclass(frozen=True, kw_only=True)
class Ordinal(VoteModel):
    """P(response above level k) = F(discrimination * ideal_point - difficulty - cutpoint[k]). Absences are ignored.

    `cutpoints="item"` gives each item its own, partly pooled; `"shared"` gives all the same.
    """

    cutpoints: str = "item"
    drop_unanimous: bool = True

    name = "ordinal"
    incidental = CUTPOINT_VARIABLES

    def __post_init__(self) -> None:
        check_option("cutpoints", self.cutpoints, KINDS)
        super().__post_init__()

    def default_priors(self) -> dict[str, Any]:
        return super().default_priors() | PRIORS

    def unused_priors(self) -> dict[str, str]:
        return super().unused_priors() | unused_priors(self.cutpoints)

    def resolve(self, votes: Votes) -> tuple[Self, list[str]]:
        if len(votes.levels) < 3:
            raise ModelError("These ratings have two levels. Use ip.Binary().")
        if not votes.is_ratings and not votes.counts()["abstain"]:
            raise ModelError("Ordinal puts abstentions between nay and yea, and these data have none. Use ip.Binary().")
        return self, []

    def categories(self, votes: Votes) -> tuple[int, ...]:
        return tuple(range(len(votes.levels)))

    def keeps_unanimous(self) -> bool:
        return not self.drop_unanimous

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        return super().variables(design) | Cutpoints(design, self.cutpoints).variables()

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        Cutpoints(design, self.cutpoints).add_inputs(inputs)

    def under_priors(self, draws: Draws, design: Design) -> Draws:
        return super().under_priors(draws, design) | Cutpoints(design, self.cutpoints).under_priors(draws)

    def from_stan(self, draws: Draws, design: Design) -> Draws:
        return Cutpoints(design, self.cutpoints).from_stan(draws)

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        return Cutpoints(design, self.cutpoints).log_probabilities(draws, cells)

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        return super().draw_prior(design, rng) | Cutpoints(design, self.cutpoints).draw_prior(rng)

    def ignoring_nonresponse(self) -> Self:
        return self
