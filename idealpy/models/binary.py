"""The binary model: yeas and nays alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.design import Design
from idealpy.models.vote_model import VoteModel


@dataclass(frozen=True, kw_only=True)
class Binary(VoteModel):
    """P(yea) = F(discrimination * ideal_point - difficulty). Abstentions and absences are ignored."""

    drop_unanimous: bool = True

    name = "binary"

    def keeps_unanimous(self) -> bool:
        return not self.drop_unanimous

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        design.add_sides(inputs, [design.vote_events()])

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        return self.vote_log_probabilities(draws, design, cells)

    def ignoring_nonresponse(self) -> Self:
        return self
