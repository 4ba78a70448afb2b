"""The binary model: yeas and nays alone."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from idealpy.data.votes import Votes
from idealpy.errors import check_option
from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.design import Design
from idealpy.models.ordinal import COMMON_ABSTENTION, Ordinal, abstention_share
from idealpy.models.vote_model import VoteModel


@dataclass(frozen=True, kw_only=True)
class Binary(VoteModel):
    """P(yea) = F(discrimination * ideal_point - difficulty). Abstentions and absences are ignored.

    `abstain=None` decides as `Hurdle` does, and becomes `Ordinal` where abstentions are common.
    """

    abstain: str | None = "ignore"
    drop_unanimous: bool = True

    name = "binary"

    def __post_init__(self) -> None:
        check_option("abstain", self.abstain, ("ignore", None))
        super().__post_init__()

    def resolve(self, votes: Votes) -> tuple[VoteModel, list[str]]:
        if len(votes.levels) > 2:
            if self.abstain is None and (votes.is_ratings or abstention_share(votes) >= COMMON_ABSTENTION):
                return self.twin(Ordinal, drop_unanimous=self.drop_unanimous).resolve(votes)
            super().resolve(votes)
        return replace(self, abstain="ignore"), []

    def categories(self, votes: Votes) -> tuple[int, ...]:
        """Ratings with two levels, such as wrong and right, will do too."""
        return (0, 1) if len(votes.levels) == 2 else super().categories(votes)

    def keeps_unanimous(self) -> bool:
        return not self.drop_unanimous

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        design.add_vote_table(inputs)
        design.add_sides(inputs, [design.vote_events()])

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        return self.vote_log_probabilities(draws, design, cells)

    def ignoring_nonresponse(self) -> Self:
        return self
