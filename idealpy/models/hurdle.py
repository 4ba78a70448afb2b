"""The hurdle model: a person first shows up or not, and then votes."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from idealpy.data.codes import ABSENT, ABSTAIN
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option
from idealpy.models import cutpoints, hurdle_start, propensities, spells
from idealpy.models.base import Draws, StanInputs, Where, thinned
from idealpy.models.binary import Binary
from idealpy.models.cutpoints import CUTPOINT_VARIABLES, Cutpoints
from idealpy.models.design import Design
from idealpy.models.links import log_cdf
from idealpy.models.nonresponse import require_nonresponse
from idealpy.models.ordinal import COMMON_ABSTENTION, Ordinal, abstention_share
from idealpy.models.party_days import FEWEST_MEMBERS, PartyDays
from idealpy.models.priors import Normal
from idealpy.models.rescaling import Rescaling
from idealpy.models.rough import Events
from idealpy.models.vote_model import VoteModel

# With more, or if it were estimated, any ill-attended item could be read as avoided by all sides alike.
POOLED_DIFFICULTY_SD = 1.0
_AWAY_PRIORS = propensities.PRIORS | {"absence_intercept": propensities.INTERCEPT_PRIOR}
_PARTY_PRIORS = {"party_propensity_sd": Normal(0, 1)}
_SPELL_PRIORS = {"spell_propensity_mean": Normal(-2, 2)}
_POOLING_PRIORS = {"absence_discrimination_sd": Normal(0, 1), "absence_difficulty_mean": Normal(4, 2)}
_BEYOND_THE_PAPER = _AWAY_PRIORS | _PARTY_PRIORS | _SPELL_PRIORS | _POOLING_PRIORS
_DRAWS_FOR_FINDINGS = 40


@dataclass(frozen=True, kw_only=True)
class Hurdle(VoteModel):
    """There are two ways to miss a vote: to be away whatever the bill says, and to avoid the bill.

    P(avoids) = F(absence_discrimination * ideal_point - absence_difficulty). The data decide how ideological absence
    is, as `absence_discrimination_sd`; `ip.absence_reasons` reports it, with the share that each way explains.

    P(not away) = exp(-hazard), where the hazard is exp(absence_intercept + absence_propensity + item_propensity +
    party_propensity), plus exp(spell_propensity) for someone who missed the item before. `party_days` says whether
    there is a party's term; by default there is if the parties' attendance differs over runs of items. `spells=False`
    leaves out the last term. `propensity=False` is Kubinec's (2018) form, in which avoidance explains every absence.

    Someone who is present votes as in `Binary` or `Ordinal`. `abstain` makes abstentions the "middle" category,
    counts them as "absent", or will "ignore" them; by default they are ignored if under 1% of the votes cast.
    """

    abstain: str | None = None
    propensity: bool = True
    party_days: bool | None = None
    spells: bool = True
    cutpoints: str = "item"

    name = "hurdle"
    incidental = CUTPOINT_VARIABLES
    stan_extras = ("party_contrast",)

    def __post_init__(self) -> None:
        check_option("abstain", self.abstain, (None, "middle", "absent", "ignore"))
        check_option("party_days", self.party_days, (None, True, False))
        check_option("cutpoints", self.cutpoints, cutpoints.KINDS)
        super().__post_init__()

    @property
    def pools_discrimination(self) -> bool:
        """Whether the absence discriminations' sd is estimated. A prior for them fixes it instead."""
        return self.propensity and "absence_discrimination" not in (self.priors or {})

    @property
    def pools_difficulty(self) -> bool:
        """Whether the absence difficulties' mean is estimated. A prior for them fixes it instead."""
        return self.propensity and "absence_difficulty" not in (self.priors or {})

    @property
    def has_party_days(self) -> bool:
        return self.propensity and bool(self.party_days)

    @property
    def has_spells(self) -> bool:
        return self.propensity and self.spells

    @property
    def _has_party_prior(self) -> bool:
        return bool(_PARTY_PRIORS.keys() & (self.priors or {}))

    def default_priors(self) -> dict[str, Any]:
        difficulty = Normal(0, POOLED_DIFFICULTY_SD if self.pools_difficulty else 5)
        avoidance = {"absence_discrimination": Normal(0, 2), "absence_difficulty": difficulty}
        return super().default_priors() | cutpoints.PRIORS | avoidance | _BEYOND_THE_PAPER

    def unused_priors(self) -> dict[str, str]:
        unused = super().unused_priors() | cutpoints.unused_priors(self.cutpoints)
        if self.abstain in ("absent", "ignore"):
            unused |= dict.fromkeys(cutpoints.PRIORS, f'there are no cutpoints with abstain="{self.abstain}"')
        if not self.propensity:
            return unused | dict.fromkeys(_BEYOND_THE_PAPER, "it needs propensity=True")
        if self.party_days is False:
            unused |= dict.fromkeys(_PARTY_PRIORS, "it needs party_days=True")
        if not self.spells:
            unused |= dict.fromkeys(_SPELL_PRIORS, "it needs spells=True")
        if not self.pools_discrimination:
            unused["absence_discrimination_sd"] = "the prior for absence_discrimination fixes that sd"
        if not self.pools_difficulty:
            unused["absence_difficulty_mean"] = "the prior for absence_difficulty fixes that mean"
        return unused

    def resolve(self, votes: Votes) -> tuple["Hurdle", list[str]]:
        if votes.parts.grouped:
            self.refuse_priors(dict.fromkeys(_SPELL_PRIORS, "a group has no spells of absence"))
        model, notes = self._resolve_abstain(votes)
        model, more_notes = model._resolve_party_days(votes)
        return model, notes + more_notes

    def _resolve_party_days(self, votes: Votes) -> tuple["Hurdle", list[str]]:
        days = PartyDays.of(votes)
        if not days.parties:
            self.refuse_priors(dict.fromkeys(_PARTY_PRIORS, f"it needs two parties of {FEWEST_MEMBERS} or more"))
        if self.party_days is not None or not self.propensity:
            return self, []
        if self._has_party_prior:
            return replace(self, party_days=True), []
        cells, absent = self.attendance(votes)
        if not days.show_in(cells, absent, spells.Spells.of(cells, absent, votes.items.index).order):
            return self, []
        return replace(self, party_days=True), ["party_days=True: the parties' attendance differs over runs of items."]

    def _resolve_abstain(self, votes: Votes) -> tuple["Hurdle", list[str]]:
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
        model = replace(self, abstain="middle" if template.is_ratings else self.abstain or "ignore")
        return replace(model, party_days=True) if self._has_party_prior else model

    def categories(self, votes: Votes) -> tuple[int, ...]:
        return tuple(range(len(votes.levels))) if self.abstain == "middle" else super().categories(votes)

    def nonresponse_states(self) -> tuple[int, ...]:
        return (ABSENT, ABSTAIN) if self.abstain == "absent" else (ABSENT,)

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        variables = super().variables(design) | Cutpoints(design, self.cutpoints).variables()
        variables |= design.item_variables("absence_") | self.absence_variables()
        if design.party_days.parties:
            variables |= {"party_propensity": ("party", "item"), "party_propensity_sd": ()}
        if design.has_spells:
            variables |= {"spell_propensity": ("item",), "spell_propensity_mean": ()}
        return variables

    def absence_variables(self) -> dict[str, tuple[str, ...]]:
        """Those beyond the paper's."""
        variables = propensities.VARIABLES | {"absence_intercept": ()} if self.propensity else {}
        if self.pools_discrimination:
            variables["absence_discrimination_sd"] = ("dimension",)
        if self.pools_difficulty:
            variables["absence_difficulty_mean"] = ()
        return variables

    def under_priors(self, draws: Draws, design: Design) -> Draws:
        named = super().under_priors(draws, design) | Cutpoints(design, self.cutpoints).under_priors(draws)
        slopes = "absence_discrimination"
        named[slopes] = design.item_regression("absence_").unexplained(draws, slopes, "absence_item_coefficient")
        pooled = {"absence_discrimination": self.pools_discrimination, "absence_difficulty": self.pools_difficulty}
        return {name: values for name, values in named.items() if not pooled.get(name)}

    def from_stan(self, draws: Draws, design: Design) -> Draws:
        if self.pools_discrimination:
            draws = draws | {"absence_discrimination_sd": draws["absence_discrimination_sd"].repeat(self.dims, 1)}
        if design.party_days.parties:
            draws = draws | {"party_propensity": design.party_days.effects(draws["party_contrast"])}
        return Cutpoints(design, self.cutpoints).from_stan(draws)

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        listed = ~design.voted & self.propensity
        inputs.data |= {
            "absent": design.table(np.where(design.voted, -1, 0 if self.propensity else 1)),
            "n_absences": listed.sum(),
            "absence_row": design.row[listed] + 1,
            "absence_item": design.item[listed] + 1,
            "n_contrasts": design.party_days.contrasts.shape[1],
            "party_contrasts": design.party_days.contrasts,
            "row_party": design.party_days.of_person[design.side.row_person] + 1,
            "propensity": int(self.propensity),
            "pools_discrimination": int(self.pools_discrimination),
            "pools_difficulty": int(self.pools_difficulty),
        }
        _add_spells(inputs, design)
        if self.propensity:
            rough = Cutpoints(design, self.cutpoints).add_inputs(inputs)
            hurdle_start.add_two_ways(inputs, design, rough.x)
        else:
            priors = design.item_regression("absence_"), design.priors["absence_difficulty"]
            absences = Events(design.row, design.item, ~design.voted, *priors)
            rough = Cutpoints(design, self.cutpoints).add_inputs(inputs, absences)
            hurdle_start.add_one_way(inputs, design, *rough.item_scaling(1))

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        present, absent = self.log_attendance(draws, design, cells)
        votes = Cutpoints(design, self.cutpoints).log_probabilities(draws, cells) + present[..., None]
        return np.concatenate([votes, absent[..., None]], axis=-1)

    def log_attendance(self, draws: Draws, design: Design, cells: Where) -> tuple[np.ndarray, np.ndarray]:
        """The log probabilities of being present and of being absent."""
        avoidance = self.avoidance(draws, design, cells)
        present = log_cdf(-avoidance, self.link)
        if not self.propensity:
            return present, log_cdf(avoidance, self.link)
        present -= self._hazard(draws, design, cells)
        with np.errstate(divide="ignore"):
            return present, np.log(-np.expm1(present))

    def avoidance(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        return design.predictor(draws, cells, "absence_discrimination", "absence_difficulty")

    def _hazard(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        log_hazard = draws["absence_intercept"][:, None] + propensities.in_cells(draws, design, cells)
        if design.party_days.parties:
            log_hazard += design.party_days.in_cells(
                draws["party_propensity"], design.person[cells], design.item[cells]
            )
        hazard = np.exp(log_hazard)
        if design.has_spells:
            lasting = np.exp(draws["spell_propensity"].take(design.item[cells], 1))
            hazard += lasting * design.spells.follows_absence[cells]
        return hazard

    def share_away(self, draws: Draws, design: Design, cells: np.ndarray) -> np.ndarray:
        """In each draw, the expected share of some absences in which the person was away. The rest were avoided."""
        total = np.zeros(len(draws["ideal_point"]))
        for chunk in design.chunks(draws, len(cells)):
            away = -np.expm1(-self._hazard(draws, design, cells[chunk]))
            absent = np.exp(self.log_attendance(draws, design, cells[chunk])[1])
            total += (away / absent).sum(axis=1)
        return total / len(cells)

    def findings(self, draws: Draws, design: Design) -> list[str]:
        if not self.propensity:
            return []
        away = self.share_away(thinned(draws, _DRAWS_FOR_FINDINGS), design, np.flatnonzero(~design.voted)).mean()
        finding = f"Absences: about {away:.0%} are being away, and {1 - away:.0%} avoiding the bill"
        if self.pools_discrimination:
            sds = ", ".join(f"{sd:.2f}" for sd in draws["absence_discrimination_sd"].mean(axis=0))
            finding += f" (absence_discrimination_sd {sds})"
        return [f"{finding}; ip.absence_reasons(fit) has the intervals."]

    def rescale(self, draws: Draws, change: Rescaling, design: Design) -> Draws:
        moved = super().rescale(draws, change, design) | change.items(draws, "absence_")
        if self.pools_discrimination:
            moved["absence_discrimination_sd"] = change.slope_sd(draws["absence_discrimination_sd"])
        return self.settle_propensities(moved, design) if self.propensity else moved

    def settle_propensities(self, draws: Draws, design: Design) -> Draws:
        """The draws with their propensities centred, and every probability as it was."""
        draws, mean = propensities.centred(draws)
        return draws | {"absence_intercept": draws["absence_intercept"] + mean}

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        draws = super().draw_prior(design, rng) | Cutpoints(design, self.cutpoints).draw_prior(rng)
        draws |= design.draw_items("absence_", rng)
        priors = design.priors
        if self.propensity:
            draws |= propensities.draw_prior(design, rng)
            draws["absence_intercept"] = priors["absence_intercept"].draw(rng, 1)
        if self.pools_discrimination:
            sd = draws["absence_discrimination_sd"] = priors["absence_discrimination_sd"].draw(
                rng, (1, 1), positive=True
            )
            expected = design.item_regression("absence_").columns @ draws["absence_item_coefficient"]
            draws["absence_discrimination"] = rng.normal(expected, sd)
            draws["absence_discrimination_sd"] = sd.repeat(self.dims, 1)
        if self.pools_difficulty:
            draws["absence_difficulty_mean"] = priors["absence_difficulty_mean"].draw(rng, 1)
            draws["absence_difficulty"] += draws["absence_difficulty_mean"]
        if design.party_days.parties:
            sd = draws["party_propensity_sd"] = priors["party_propensity_sd"].draw(rng, 1, positive=True)
            draws["party_propensity"] = design.party_days.draw(sd, design.n_items, rng)
        if design.has_spells:
            mean = draws["spell_propensity_mean"] = priors["spell_propensity_mean"].draw(rng, 1)
            draws["spell_propensity"] = rng.normal(mean, spells.PROPENSITY_SD, (1, design.n_items))
        return draws

    def more_nonresponse(self, draws: Draws, amount: float) -> Draws:
        changes = {"absence_difficulty": -amount, "absence_difficulty_mean": -amount, "absence_intercept": amount}
        changes |= {"spell_propensity": amount, "spell_propensity_mean": amount}
        return draws | {name: draws[name] + change for name, change in changes.items() if name in draws}

    def ignoring_nonresponse(self) -> VoteModel:
        if self.abstain == "middle":
            return self.twin(Ordinal, cutpoints=self.cutpoints)
        if self.abstain is None and (self.cutpoints != "item" or cutpoints.PRIORS.keys() & (self.priors or {})):
            raise ModelError("The twin depends on how abstentions count. Give abstain=, or use ip.model_of(fit).")
        return self.twin(Binary, abstain="ignore" if self.abstain else None)


def _add_spells(inputs: StanInputs, design: Design) -> None:
    inputs.data |= {"spells": int(design.has_spells), "spell_propensity_sd": spells.PROPENSITY_SD}
    if design.has_spells:
        follows = design.spells.follows_absence
        inputs.data |= {
            "absence_spell": np.where(follows, design.item, design.n_items)[~design.voted] + 1,
            "n_returns": np.bincount(design.item, follows & design.voted, design.n_items),
        }
