"""Fits in format 1, whose options had other meanings: how to read their models, and which of them misled."""

import json
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import xarray as xr

from idealpy.data import party_lines
from idealpy.data.codes import NAY, YEA
from idealpy.data.votes import Votes
from idealpy.errors import DataError
from idealpy.models.alienation import Alienation
from idealpy.models.base import Draws, Model, Where
from idealpy.models.catalogue import from_json
from idealpy.models.competing_principals import CompetingPrincipals
from idealpy.models.design import Design
from idealpy.models.hurdle import Hurdle
from idealpy.models.indifference import Indifference
from idealpy.models.links import log_cdf
from idealpy.models.vote_model import VoteModel

MAX_DEPTH = 10  # of NUTS's trees
UNCHECKED = "Its approximation was not checked against the posterior, and its LOO takes the draws for exact."
_FEW_VOTES = 10
_FORMULAS = ("covariates", "item_covariates", "formula", "election_effects", "district_effects")


@dataclass(frozen=True, kw_only=True)
class OneWayHurdle(Hurdle):
    """P(absent) = F(absence_discrimination * ideal_point - absence_difficulty + absence_propensity)."""

    pools_discrimination = pools_difficulty = has_party_days = has_spells = False

    def resolve(self, votes: Votes) -> tuple[Hurdle, list[str]]:
        return _as(Hurdle, self).resolve(votes)

    def for_simulation(self, template: Votes) -> Any:
        return _as(Hurdle, self).for_simulation(template)

    def absence_variables(self) -> dict[str, tuple[str, ...]]:
        return {"absence_propensity": ("person",), "propensity_sd": ()}

    def log_attendance(self, draws: Draws, design: Design, cells: Where) -> tuple[np.ndarray, np.ndarray]:
        away = self.avoidance(draws, design, cells) + draws["absence_propensity"].take(design.person[cells], 1)
        return log_cdf(-away, self.link), log_cdf(away, self.link)

    def settle_propensities(self, draws: Draws, design: Design) -> Draws:
        """They were saved with mean zero and no trend in x, which a change of scale keeps."""
        return draws


@dataclass(frozen=True, kw_only=True)
class SittingMajorityPrincipals(CompetingPrincipals):
    """A party's line is the side of more than half of its sitting members, each person's own vote included."""

    has_line_pull = False

    def resolve(self, votes: Votes) -> tuple[Any, list[str]]:
        return _as(CompetingPrincipals, self).resolve(votes)

    def for_simulation(self, template: Votes) -> Any:
        return _as(CompetingPrincipals, self).for_simulation(template)

    def lines_of(self, votes: Votes) -> np.ndarray:
        group = party_lines.party_and_item(votes.parts)
        sitting = np.bincount(group)[group]
        yeas, nays = (np.bincount(group, votes.cells.state == side)[group] for side in (YEA, NAY))
        majority = np.maximum(sitting / 2, 1)  # one person alone had no line
        return party_lines.lines_where(votes.parts, yea=yeas > majority, nay=nays > majority)


def read_model(text: str) -> Model:
    """The model as it was fitted. Fitting it again gives today's form of it."""
    stored = json.loads(text)
    if stored.get("dynamics"):
        stored["dynamics"]["stationary"] = False
    model = from_json(json.dumps(stored | {"priors": None}))
    priors = from_json(json.dumps(stored["priors"])) or {}
    if isinstance(model, Indifference) and model.propensity:
        priors = {"tolerance": model.default_priors()["tolerance"]} | priors
    model = replace(model, priors={name: p for name, p in priors.items() if name not in model.unused_priors()})
    if isinstance(model, Hurdle) and model.propensity:
        model = _as(OneWayHurdle, model)
    if isinstance(model, CompetingPrincipals) and model.lines == "majority":
        model = _as(SittingMajorityPrincipals, model)
    for name in stored.keys() & _FORMULAS:
        object.__setattr__(model, name, stored[name])  # with any ^ left as Python's XOR
    return model


def faults(model: Model, data: Any, posterior: xr.Dataset) -> list[str]:
    """The ways in which the defaults of format 1 may have misled a fit. No formula is run to find them."""
    found = []
    if any("^" in (getattr(model, name, None) or "") for name in _FORMULAS):
        found.append("Within I() or braces, its formula computed ^ as XOR, not as a power.")
    if not isinstance(model, VoteModel):
        return found
    if isinstance(model, OneWayHurdle):
        found.append("Its hurdle reads absences on the same days as shared ideology, and overstates propensity_sd.")
    if isinstance(model, SittingMajorityPrincipals):
        found.append("Its party lines count each person's own vote, which creates loyalty where there is none.")
    if isinstance(model, Indifference) and model.propensity:
        found.append(
            "Its tolerances are not pooled, so it can read a long absence as indifference. Use a new ip.Indifference()."
        )
    if model.dynamics:
        found.append(
            "Its prior lets the spread of the ideal points grow with time, which invents polarisation. "
            f"Use a new ip.{type(model.dynamics).__name__}(), since the stored one has stationary=False."
        )
    design = without_formulas(model).bind(data, posterior)
    if isinstance(model, Alienation) and np.bincount(design.person, design.voted).min() <= _FEW_VOTES:
        found.append("Its chains could not move those with very few votes from one extreme to the other.")
    try:
        design.require_firm_links()
    except DataError as error:
        found.append(" ".join(str(error).split()))
    return found


def without_formulas(model: Any) -> Any:
    """A vote model that uses the same cells as this one, and needs no formula to find them."""
    return replace(model, covariates=None, item_covariates=None, priors=None)


def _as[Kind: Model](kind: type[Kind], model: Model) -> Kind:
    return kind(**{field.name: getattr(model, field.name) for field in fields(model)})
