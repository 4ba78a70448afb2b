"""The hurdle model (Kubinec 2018): a person first shows up or not, and then votes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from idealpy.data.codes import ABSENT, ABSTAIN
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option
from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.binary import Binary
from idealpy.models.cutpoints import KINDS, PRIORS, Cutpoints
from idealpy.models.design import Design
from idealpy.models.links import log_cdf
from idealpy.models.nonresponse import draw_effects, require_nonresponse
from idealpy.models.ordinal import COMMON_ABSTENTION, Ordinal, abstention_share
from idealpy.models.priors import Normal
from idealpy.models.rescaling import Rescaling
from idealpy.models.rough import Events, RoughFit
from idealpy.models.vote_model import VoteModel


@dataclass(frozen=True, kw_only=True)
class Hurdle(VoteModel):
    """P(absent) = F(absence_discrimination * ideal_point - absence_difficulty + absence_propensity).

    Someone who is present votes as in `Binary` or `Ordinal`. `abstain` makes abstentions the "middle" category,
    counts them as "absent", or will "ignore" them; by default they are ignored if under 1% of the votes cast.
    `propensity=False` is the paper's form, in which ideology must explain every absence.
    """

    abstain: str | None = None
    propensity: bool = True
    cutpoints: str = "item"

    name = "hurdle"

    def __post_init__(self) -> None:
        check_option("abstain", self.abstain, (None, "middle", "absent", "ignore"))
        check_option("cutpoints", self.cutpoints, KINDS)
        super().__post_init__()

    def default_priors(self) -> dict[str, Any]:
        absence = {"absence_discrimination": Normal(0, 2), "absence_difficulty": Normal(0, 5)}
        return super().default_priors() | PRIORS | absence | {"propensity_sd": Normal(0, 1.5)}

    def resolve(self, votes: Votes) -> tuple[Self, list[str]]:
        if votes.is_ratings:
            if self.abstain not in (None, "middle"):
                raise ModelError("Ratings have no abstentions. Leave abstain= out.")
            require_nonresponse(self, votes)
            return replace(self, abstain="middle"), []
        require_nonresponse(self, votes)
        share = abstention_share(votes)
        if self.abstain == "middle" and not share:
            raise ModelError('These data have no abstentions to put in the middle. Use abstain="ignore".')
        if self.abstain:
            return self, []
        chosen = "ignore" if share < COMMON_ABSTENTION else "middle"
        return replace(self, abstain=chosen), [f'abstain="{chosen}": abstentions are {share:.2%} of the votes cast.']

    def for_simulation(self, template: Votes) -> Self:
        return replace(self, abstain="middle" if template.is_ratings else self.abstain or "ignore")

    def categories(self, votes: Votes) -> tuple[int, ...]:
        return tuple(range(len(votes.levels))) if self.abstain == "middle" else super().categories(votes)

    def nonresponse_states(self) -> tuple[int, ...]:
        return (ABSENT, ABSTAIN) if self.abstain == "absent" else (ABSENT,)

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        variables = super().variables(design) | Cutpoints(design, self.cutpoints).variables()
        variables |= design.item_variables("absence_")
        return variables | ({"absence_propensity": ("person",), "propensity_sd": ()} if self.propensity else {})

    def from_stan(self, draws: Draws, design: Design) -> Draws:
        return Cutpoints(design, self.cutpoints).from_stan(draws)

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        priors = design.item_regression("absence_"), design.priors["absence_difficulty"]
        absences = Events(design.row, design.item, ~design.voted, *priors, shifted=self.propensity)
        rough = Cutpoints(design, self.cutpoints).add_inputs(inputs, absences)
        inputs.data["absence_centre"], inputs.data["absence_axes"] = rough.item_scaling(1)
        inputs.add_raw("absence", design.n_items, self.dims + 1)
        priors[0].add_inputs(inputs, "absence_item", "absence_item_coefficient", self.dims)
        inputs.data |= {
            "absent": design.table(np.where(design.voted, -1, 1)),
            "absence_drift": self._drift(design, rough) * self.propensity,
            "propensity": int(self.propensity),
            "propensity_estimate": rough.shift_estimate(),
            "propensity_precision": rough.shift_precision,
        }
        inputs.add_raw("propensity", design.n_persons * self.propensity)
        inputs.start["propensity_sd"] = np.full(int(self.propensity), rough.shift_sd)

    def _drift(self, design: Design, rough: RoughFit) -> np.ndarray:
        """The map from the items' raw parameters to a common move that only the priors resist."""
        axes = rough.item_scaling(1)[1].transpose(1, 2, 0)
        pull = np.linalg.inv(axes).transpose(2, 1, 0).reshape(self.dims + 1, -1)
        line = self._shared_line(rough.x[None], design)[0]
        fixed = self.dims + 1 - line.shape[1]
        sds = [design.priors["absence_discrimination"].sd] * self.dims + [design.priors["absence_difficulty"].sd]
        resistance = line.T @ line / rough.shift_sd**2 + np.diag(design.n_items / np.square(sds[fixed:]))
        own_step = _inverse_root(pull[fixed:] @ pull[fixed:].T)
        return np.pad((_inverse_root(resistance) - own_step) @ own_step @ pull[fixed:], ((fixed, 0), (0, 0)))

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        away = design.predictor(draws, cells, "absence_discrimination", "absence_difficulty")[..., None]
        if self.propensity:
            away += draws["absence_propensity"][:, design.person[cells], None]
        votes = Cutpoints(design, self.cutpoints).log_probabilities(draws, cells) + log_cdf(-away, self.link)
        return np.concatenate([votes, log_cdf(away, self.link)], axis=-1)

    def rescale(self, draws: Draws, change: Rescaling, design: Design) -> Draws:
        draws = super().rescale(draws, change, design) | change.items(draws, "absence_")
        if not self.propensity:
            return draws
        # Whatever part of the propensities is linear in x could as well belong to the items.
        basis, propensity = self._shared_line(draws["ideal_point"], design), draws["absence_propensity"]
        fitted = np.linalg.solve(basis.mT @ basis, basis.mT @ propensity[..., None])
        draws["absence_propensity"] = propensity - (basis @ fitted)[..., 0]
        draws["absence_difficulty"] = draws["absence_difficulty"] + fitted[:, -1]
        if not self.dynamics:
            draws["absence_discrimination"] += fitted[:, :-1].mT
            if self.item_covariates:
                draws["absence_item_coefficient"][:, :1] += fitted[:, :-1].mT
        return draws

    def _shared_line(self, x: np.ndarray, design: Design) -> np.ndarray:
        """For each person, the terms that items and propensities share: x, unless it moves, and -1."""
        constant = -np.ones((len(x), design.n_persons, 1))
        return constant if self.dynamics else np.concatenate([x, constant], axis=-1)

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        draws = super().draw_prior(design, rng) | Cutpoints(design, self.cutpoints).draw_prior(rng)
        draws |= design.draw_items("absence_", rng)
        if self.propensity:
            draws |= draw_effects("absence_propensity", "propensity_sd", design.n_persons, design, rng)
        return draws

    def more_nonresponse(self, draws: Draws, amount: float) -> Draws:
        return draws | {"absence_difficulty": draws["absence_difficulty"] - amount}

    def ignoring_nonresponse(self) -> VoteModel:
        if self.abstain == "middle":
            return self.twin(Ordinal, cutpoints=self.cutpoints)
        if self.abstain is None and (self.cutpoints != "item" or PRIORS.keys() & (self.priors or {})):
            raise ModelError("The twin depends on how abstentions count. Give abstain=, or use ip.model_of(fit).")
        return self.twin(Binary, abstain="ignore" if self.abstain else None)


def _inverse_root(matrix: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(matrix)
    return vectors / np.sqrt(values) @ vectors.T
