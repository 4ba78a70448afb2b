"""What the three models of Rosas, Shomer and Haptonstahl share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from idealpy.data.codes import ABSENT, ABSTAIN
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option
from idealpy.models import propensities
from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.binary import Binary
from idealpy.models.design import Design
from idealpy.models.priors import Normal
from idealpy.models.rough import RoughFit
from idealpy.models.scoring import Scoring
from idealpy.models.vote_model import VoteModel

_STATES = {"abstain": ABSTAIN, "absent": ABSENT}


@dataclass(frozen=True, kw_only=True)
class NonResponseModel(VoteModel):
    """Nay, yea or non-response. `propensity=False` is the paper's form: ideology explains every missed vote."""

    link: str = "probit"
    propensity: bool = True
    nonresponse: Sequence[str] = ("abstain", "absent")

    def __post_init__(self) -> None:
        states = (self.nonresponse,) if isinstance(self.nonresponse, str) else tuple(self.nonresponse)
        for state in states or (None,):
            check_option("A state in nonresponse", state, _STATES)
        object.__setattr__(self, "nonresponse", states)
        super().__post_init__()

    def default_priors(self) -> dict[str, Any]:
        return super().default_priors() | {
            "difficulty": Normal(0, 2),
            "propensity_sd": propensities.PRIORS["propensity_sd"],
        }

    def unused_priors(self) -> dict[str, str]:
        own = () if self.propensity else (*propensities.PRIORS, "absence_intercept")
        return super().unused_priors() | dict.fromkeys(own, "it needs propensity=True")

    def resolve(self, votes: Votes) -> tuple[Self, list[str]]:
        super().resolve(votes)
        require_nonresponse(self, votes)
        return self, []

    def nonresponse_states(self) -> tuple[int, ...]:
        return tuple(_STATES[state] for state in self.nonresponse)

    def ignoring_nonresponse(self) -> VoteModel:
        return self.twin(Binary)


@dataclass(frozen=True, kw_only=True)
class AttendanceModel(NonResponseModel):
    """A model whose propensity has a part for each item as well as for each person."""

    def default_priors(self) -> dict[str, Any]:
        return super().default_priors() | propensities.PRIORS

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        return super().variables(design) | (propensities.VARIABLES if self.propensity else {})

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        return super().draw_prior(design, rng) | (propensities.draw_prior(design, rng) if self.propensity else {})

    def away(self, draws: Draws, design: Design, cells: Where) -> np.ndarray | float:
        return propensities.in_cells(draws, design, cells) if self.propensity else 0.0

    def centre_propensities(self, draws: Draws) -> tuple[Draws, np.ndarray]:
        return propensities.centred(draws) if self.propensity else (draws, np.zeros(len(draws["ideal_point"])))

    def start_attendance(self, design: Design, rough: RoughFit, **own: np.ndarray) -> Scoring:
        """A first point: the rough fit, the model's `own` parameters and no propensities."""
        point = rough.point() | {name: values[None] for name, values in own.items()}
        for name, prefix, size in propensities.effects(design):
            point |= {name: np.zeros((1, size)), f"{prefix}_sd": np.ones(1)}
        return Scoring(design, point)

    def improve_attendance(self, inputs: StanInputs, scoring: Scoring) -> None:
        """Improve the propensities by a step, and put their scaling in the inputs."""
        design, point = scoring.design, scoring.point
        for (name, prefix, size), owner in zip(propensities.effects(design), (design.person, design.item), strict=True):
            sd = point[f"{prefix}_sd"].item()
            precision = scoring.improve(name, owner, 0, sd) if self.propensity else np.ones(size)
            variance = 1 / (precision + sd**-2)
            estimate = point[name][0] / (precision * variance)
            # MacKay's update, which finds a small sd in far fewer steps than EM's.
            sd = np.sqrt(np.sum(point[name] ** 2) / np.sum(precision * variance)).clip(0.1, 3)
            point[f"{prefix}_sd"] = np.array([sd])
            propensities.add_scaling(inputs, prefix, estimate, precision, sd, used=self.propensity)

    def add_cell_lists(self, inputs: StanInputs, design: Design, silent: np.ndarray) -> None:
        cast = np.flatnonzero(design.voted)
        for name, listed in (("cast", cast), ("silent", silent)):
            inputs.data |= {
                f"n_{name}": len(listed),
                name: design.place()[listed] + 1,
                f"{name}_person": design.person[listed] + 1,
            }
        inputs.data["silent_item"] = design.item[silent] + 1
        inputs.data |= {"cast_side": 2 * design.outcome[cast] - 1, "propensity": int(self.propensity)}


def require_nonresponse(model: VoteModel, votes: Votes) -> None:
    if not np.isin(votes.cells.state, model.nonresponse_states()).any():
        raise ModelError(
            f"{type(model).__name__} models non-response, and these data have none that it counts. If empty cells "
            'or missing rows are absences, read the data with blank="absent". Otherwise use ip.Binary().'
        )
