"""What the three models of Rosas, Shomer and Haptonstahl share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from idealpy.data.codes import ABSENT, ABSTAIN
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option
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
        return super().default_priors() | {"difficulty": Normal(0, 2), "propensity_sd": Normal(0, 1.5)}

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
        return super().default_priors() | {"item_propensity_sd": Normal(0, 1.5)}

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        effects = {"absence_propensity": ("person",), "item_propensity": ("item",)}
        scales = dict.fromkeys(("propensity_sd", "item_propensity_sd"), ())
        return super().variables(design) | (effects | scales if self.propensity else {})

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        draws = super().draw_prior(design, rng)
        for name, prefix, size in _effects(design) if self.propensity else ():
            draws |= draw_effects(name, f"{prefix}_sd", size, design, rng)
        return draws

    def away(self, draws: Draws, design: Design, cells: Where) -> np.ndarray | float:
        if not self.propensity:
            return 0.0
        return draws["absence_propensity"].take(design.person[cells], 1) + draws["item_propensity"].take(
            design.item[cells], 1
        )

    def centre_propensities(self, draws: Draws) -> tuple[Draws, np.ndarray]:
        """The draws with both sets of effects at mean zero, and the sum of the means taken out."""
        if not self.propensity:
            return draws, np.zeros(len(draws["ideal_point"]))
        means = {name: draws[name].mean(axis=1) for name in ("absence_propensity", "item_propensity")}
        return draws | {name: draws[name] - mean[:, None] for name, mean in means.items()}, np.sum(
            [*means.values()], axis=0
        )

    def start_attendance(self, design: Design, rough: RoughFit, **own: np.ndarray) -> Scoring:
        """A first point: the rough fit, the model's `own` parameters and no propensities."""
        point = rough.point() | {name: values[None] for name, values in own.items()}
        for name, prefix, size in _effects(design):
            point |= {name: np.zeros((1, size)), f"{prefix}_sd": np.ones(1)}
        return Scoring(design, point)

    def improve_attendance(self, inputs: StanInputs, scoring: Scoring) -> None:
        """Improve the propensities by a step, and put their scaling in the inputs."""
        design, point = scoring.design, scoring.point
        for (name, prefix, size), owner in zip(_effects(design), (design.person, design.item), strict=True):
            sd = point[f"{prefix}_sd"].item()
            precision = scoring.improve(name, owner, 0, sd) if self.propensity else np.ones(size)
            variance = 1 / (precision + sd**-2)
            estimate = point[name][0] / (precision * variance)
            # MacKay's update, which finds a small sd in far fewer steps than EM's.
            sd = np.sqrt(np.sum(point[name] ** 2) / np.sum(precision * variance)).clip(0.1, 3)
            point[f"{prefix}_sd"] = np.array([sd])
            stretch = max(0, sd * np.sqrt(precision.mean()) - 1)
            inputs.data |= {
                f"{prefix}_estimate": estimate,
                f"{prefix}_precision": precision,
                f"{prefix}_drift": stretch * precision / precision.sum(),
            }
            inputs.add_raw(prefix, size * self.propensity)
            inputs.start[f"{prefix}_sd"] = np.full(int(self.propensity), sd)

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


def _effects(design: Design) -> list[tuple[str, str, int]]:
    """Each set of propensities: its name, the prefix of its Stan data, and its size."""
    return [
        ("absence_propensity", "propensity", design.n_persons),
        ("item_propensity", "item_propensity", design.n_items),
    ]


def require_nonresponse(model: VoteModel, votes: Votes) -> None:
    if not np.isin(votes.cells.state, model.nonresponse_states()).any():
        raise ModelError(
            f"{type(model).__name__} models non-response, and these data have none that it counts. If empty cells "
            'or missing rows are absences, read the data with blank="absent". Otherwise use ip.Binary().'
        )


def draw_effects(name: str, sd_name: str, size: int, design: Design, rng: np.random.Generator) -> Draws:
    sd = design.priors[sd_name].draw(rng, 1, positive=True)
    return {name: rng.normal(0, sd, (1, size)), sd_name: sd}
