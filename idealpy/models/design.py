"""Votes as one model sees them."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.data import linkage
from idealpy.data.cells import Cells
from idealpy.data.codes import ABSENT
from idealpy.data.ids import locate_all
from idealpy.data.structure import divided_items, principal_scores
from idealpy.data.votes import Votes
from idealpy.errors import DataError
from idealpy.models.base import Draws, Problem, StanInputs, Where, labelled
from idealpy.models.covariates import Regression
from idealpy.models.first_guess import first_guess
from idealpy.models.moving_side import MovingSide
from idealpy.models.party_days import PartyDays
from idealpy.models.person_side import PersonSide
from idealpy.models.rough import Events, RoughFit
from idealpy.models.spells import Spells

if TYPE_CHECKING:
    from idealpy.models.vote_model import VoteModel

IGNORED = -1
DENSE_ABOVE = 0.3  # the share of cells filled at which whole-matrix arithmetic wins


class Design(Problem):
    """The persons, items and cells that a vote model uses. `row`, `item` and `outcome` describe those cells."""

    model: "VoteModel"

    def __init__(self, model: "VoteModel", data: Votes, persons: Any = None, items: Any = None) -> None:
        self.model, self.data = model, data
        self.notes, self.dropped = [], []
        self.votes = model.annotate(data).select(persons=persons, items=items)
        self.n_persons, self.n_items = self.votes.shape
        self.n_categories = len(model.categories(data))
        self.priors = model.all_priors()
        shape = self.votes, model.dims, self.priors, model.covariates
        self.side = MovingSide(*shape, model.dynamics) if model.dynamics else PersonSide(*shape)
        self._item_regressions: dict[str, Regression] = {}
        outcome = model.outcomes(self.votes)
        used = outcome != IGNORED
        self.cells, self.outcome = self.votes.cells.take(used), outcome[used]
        self.row, self.item, self.person = self.side.cell_row[used], self.cells.item, self.cells.person
        self.voted = self.outcome < self.n_categories
        self.dense = not data.parts.grouped and len(self.outcome) > DENSE_ABOVE * self.side.n_rows * self.n_items
        self.has_spells = model.has_spells and not data.parts.grouped

    @classmethod
    def of_data(cls, model: "VoteModel", notes: list[str], data: Votes) -> Self:
        used, silent = model.attendance(data)
        cast = used.take(~silent)
        divided = divided_items(cast, data.shape[1])
        if not divided.any():
            raise DataError("Nobody disagrees on any item, so there is no scale to estimate.")
        stray = linkage.strays(data, cast.take(divided[cast.item]))
        divided = divided_items(cast.take(~stray[cast.person]), data.shape[1])
        recorded = np.bincount(used.item[~stray[used.person]], minlength=data.shape[1]) > 0
        items = recorded if model.keeps_unanimous() else divided
        persons = ~stray & (np.bincount(used.person[items[used.item]], minlength=data.shape[0]) > 0)
        if persons.sum() < model.dims + 2:
            raise DataError(f"At least {model.dims + 2} persons must have votes; {persons.sum()} do.")
        if divided.sum() < model.dims:
            raise DataError(f"{model.dims} dimensions need at least as many divided items; there are {divided.sum()}.")
        if model.dynamics and isinstance(model.dynamics.scale, Mapping):
            locate_all(data.parts.persons, data.parts.person_ids, list(model.dynamics.scale))
        design = cls(model, data, persons, items)
        design.require_firm_links()
        design.side.regression.terms.require_as_meant(design.votes.persons)
        design.item_regression("").terms.require_as_meant(design.votes.items)
        design.notes = notes
        design.dropped = [
            *(("person", label, "no usable votes") for label in data.persons.index[~persons & ~stray]),
            *(("person", label, "shares no item with the rest") for label in data.persons.index[stray]),
            *(("item", label, "no usable votes") for label in data.items.index[~recorded]),
            *(("item", label, "unanimous") for label in data.items.index[recorded & ~items]),
        ]
        return design

    @classmethod
    def of_posterior(cls, model: "VoteModel", data: Votes, posterior: xr.Dataset) -> Self:
        kept = (
            data.persons.index.isin(posterior["person"].values),
            data.items.index.isin(posterior["item"].values),
        )
        design = cls(model, data, *kept)
        if "party" in posterior.dims:  # those that were fitted, however few of their members are selected
            design.party_days = PartyDays.among(posterior["party"].values.tolist(), design.votes.persons["party"])
        return design

    def require_firm_links(self) -> None:
        cast = self.cells.take(self.voted)
        linkage.require_firm_links(self.votes, cast.take(self._divided[cast.item]), self.model.dims)

    @cached_property
    def _divided(self) -> np.ndarray:
        return divided_items(self.cells.take(self.voted), self.n_items)

    @cached_property
    def ranked(self) -> np.ndarray:
        """The rows of those who are serving and have voted on a divided item. Absences alone earn nobody a rank."""
        cells = self.votes.cells
        votes = np.bincount(cells.person[self.votes.is_vote() & self._divided[cells.item]], minlength=self.n_persons)
        return self.side.served & (votes > 0)[self.side.row_person]

    @cached_property
    def party_days(self) -> PartyDays:
        return PartyDays.of(self.votes) if self.model.has_party_days else PartyDays.none(self.n_persons)

    @cached_property
    def spells(self) -> Spells:
        """Found in all the data, since the item before may not be among those selected."""
        data, kept = self.data, self.votes
        persons, items = data.persons.index.isin(kept.persons.index), data.items.index.isin(kept.items.index)
        return Spells.of(*self.model.attendance(data), data.items.index).within(persons, items, self.cells)

    def without_spells(self) -> Self:
        """As if nobody had missed the item before."""
        fresh = copy(self)
        fresh.has_spells = False
        return fresh

    @cached_property
    def variables(self) -> dict[str, tuple[str, ...]]:
        return self.model.variables(self)

    @property
    def stan_variables(self) -> list[str]:
        return [*self.variables, *self.model.stan_extras]

    @property
    def monitored(self) -> list[str]:
        """The ideal points and the global parameters."""
        local = {"row", "person", "item"}
        return ["ideal_point", *(name for name, dims in self.variables.items() if not local & set(dims))]

    @property
    def incidental(self) -> tuple[str, ...]:
        return self.model.incidental

    @property
    def draw_size(self) -> int:
        periods = 1 if self.side.periods is None else len(self.side.periods)
        sizes = {
            "row": self.n_persons * periods,
            "person": self.n_persons,
            "item": self.n_items,
            "dimension": self.model.dims,
            "cut": self.n_categories,
            "party": len(self.party_days.parties),
        }
        return sum(math.prod(sizes.get(dim, 1) for dim in dims) for dims in self.variables.values())

    @cached_property
    def scores(self) -> np.ndarray:
        """A first guess at the persons' positions, which depends on neither the model nor the seed."""
        return principal_scores(self.data, self.model.dims)[0][self.data.persons.index.isin(self.votes.persons.index)]

    def locate(self, kind: str, names: Sequence[object]) -> np.ndarray:
        """The positions of "person"s or "item"s, by label or id."""
        given, kept = (getattr(votes.parts, f"{kind}s") for votes in (self.data, self.votes))
        labels = given.index[locate_all(given, getattr(self.data.parts, f"{kind}_ids"), names)]
        for label in labels.difference(kept.index):
            raise DataError(f"The fit drops {kind} {label!r}, for the reason that ip.dropped gives.")
        return kept.index.get_indexer(labels)

    def predictor(
        self, draws: Draws, cells: Where, slope: str = "discrimination", intercept: str = "difficulty"
    ) -> np.ndarray:
        """slope'x - intercept, of shape (draw, cell)."""
        row, item = self.row[cells], self.item[cells]
        product = np.einsum("snd,snd->sn", draws["ideal_point"].take(row, 1), draws[slope].take(item, 1))
        return product - draws[intercept].take(item, 1)

    def table(self, values: np.ndarray) -> np.ndarray:
        """A value for each cell, as Stan's table of cells."""
        if not self.dense:
            return values[:, None]
        table = np.zeros((self.side.n_rows, self.n_items), dtype=values.dtype)
        table[self.row, self.item] = values
        return table

    def place(self) -> np.ndarray:
        """Each cell's position in Stan's table of cells, read column by column."""
        return self.item.astype(np.int64) * self.side.n_rows + self.row if self.dense else np.arange(len(self.row))

    def vote_events(self) -> Events:
        cast = self.voted
        priors = self.item_regression(""), self.priors["difficulty"]
        return Events(self.row[cast], self.item[cast], self.outcome[cast] > 0, *priors)

    def add_sides(self, inputs: StanInputs, events: Sequence[Events]) -> RoughFit:
        """Fit the events roughly, the votes first, and add what every Stan program takes."""
        guess = self.scores[self.side.row_person]
        if not self.data.is_ratings:
            guess = first_guess(self.side, self.votes.cells, self.scores, self.n_items)
        rough = RoughFit(self.side, guess, self.n_items, events, self.model.link)
        self.add_rough(inputs, rough)
        return rough

    def add_vote_table(self, inputs: StanInputs) -> None:
        vote = self.table((self.outcome == self.n_categories - 1).astype(np.int8) - (self.outcome == 0))
        inputs.data |= {"vote": vote, "height": vote.shape[0], "width": vote.shape[1]}

    def add_rough(self, inputs: StanInputs, rough: RoughFit) -> None:
        self.side.add_inputs(inputs, rough.x, rough.x_curvature)
        inputs.data["item_centre"], inputs.data["item_axes"] = rough.item_scaling(0)
        inputs.add_raw("item", self.n_items, self.model.dims + 1)
        regression = self.item_regression("")
        inputs.data |= {"n_item_terms": regression.width, "item_terms": regression.columns}
        regression.add_inputs(inputs, "item", "item_coefficient", self.model.dims)

    def item_regression(self, prefix: str) -> Regression:
        """The prior of the discriminations, or with the prefix "absence_" of the absence discriminations."""
        if prefix not in self._item_regressions:
            priors = self.priors[f"{prefix}discrimination"], self.priors["coefficient"]
            self._item_regressions[prefix] = Regression(self.model.item_covariates, self.votes.items, *priors)
        return self._item_regressions[prefix]

    def item_variables(self, prefix: str) -> dict[str, tuple[str, ...]]:
        variables = {"discrimination": ("item", "dimension"), "difficulty": ("item",)}
        variables |= {"item_coefficient": ("item_term", "dimension")} if self.model.item_covariates else {}
        return {prefix + name: dims for name, dims in variables.items()}

    def draw_items(self, prefix: str, rng: np.random.Generator) -> Draws:
        slope, coefficient = self.item_regression(prefix).draw_prior(self.model.dims, rng)
        intercept = self.priors[f"{prefix}difficulty"].draw(rng, (1, self.n_items))
        return {
            f"{prefix}discrimination": slope,
            f"{prefix}difficulty": intercept,
            f"{prefix}item_coefficient": coefficient,
        }

    def draw_prior(self, rng: np.random.Generator) -> Draws:
        return self._on_users_scale(self.model.draw_prior(self, rng))

    def stan_inputs(self) -> StanInputs:
        listed = slice(0 if self.dense else None)
        inputs = StanInputs(self.model.prior_data())
        inputs.data |= {
            "n_items": self.n_items,
            "probit": int(self.model.link == "probit"),
            "n_listed": len(self.row[listed]),
            "cell_row": self.row[listed] + 1,
            "cell_item": self.item[listed] + 1,
        }
        self.model.add_inputs(inputs, self)
        return inputs

    def choose_modes(self, draws: Draws, inputs: StanInputs, rng: np.random.Generator) -> Draws:
        return self.model.choose_modes(draws, inputs, self, rng)

    def under_priors(self, draws: Draws) -> Draws:
        return self.model.under_priors(draws, self)

    def findings(self, draws: Draws) -> list[str]:
        return self.model.findings(draws, self)

    def from_stan(self, draws: Draws, rng: np.random.Generator) -> Draws:
        return self._on_users_scale(self.model.from_stan(draws, self))

    def _on_users_scale(self, draws: Draws) -> Draws:
        draws = self.model.derived(self.side.from_stan(draws), self)
        for prefix in (
            name.removesuffix("item_coefficient") for name in self.variables if name.endswith("item_coefficient")
        ):
            draws[f"{prefix}item_coefficient"] = self.item_regression(prefix).on_users_scale(
                draws[f"{prefix}item_coefficient"]
            )
        # Stan has no optional scalars, and gives arrays of one instead.
        return {name: draws[name] if dims else draws[name].ravel() for name, dims in self.variables.items()}

    def label(self, draws: Draws, chains: int) -> xr.Dataset:
        side = self.side
        coordinates = self.model.coordinates() | {
            "person": self.votes.persons.index,
            "item": self.votes.items.index,
            "dimension": range(1, side.dims + 1),
            "party": self.party_days.parties,
            "period": side.periods,
            "term": side.regression.names,
            "item_term": self.item_regression("").names,
            "cut": [f"{low}|{high}" for low, high in pairwise(self.votes.levels)],
        }
        dims = self.variables | {"ideal_point": ("person", "dimension")}
        if side.periods is not None and "ideal_point" in draws:
            x = draws["ideal_point"]
            by_period = np.full((len(x), self.n_persons, len(side.periods), side.dims), np.nan)
            by_period[:, side.row_person, side.row_period] = x
            draws, dims = (
                draws | {"ideal_point": by_period.mT},
                dims | {"ideal_point": ("person", "dimension", "period")},
            )
        posterior = labelled(draws, dims, coordinates, chains)
        return posterior.squeeze("dimension", drop=True) if posterior.sizes.get("dimension") == 1 else posterior

    def unlabel(self, posterior: xr.Dataset) -> Draws:
        return {name: self.unlabel_variable(name, posterior[name]) for name in self.variables}

    def unlabel_variable(self, name: str, variable: xr.DataArray) -> np.ndarray:
        side = self.side
        for dim, labels in (
            ("person", self.votes.persons.index),
            ("item", self.votes.items.index),
            ("period", side.periods),
        ):
            if dim in variable.dims and labels is not None and not labels.equals(variable.get_index(dim)):
                variable = variable.sel({dim: labels.tolist()})
        if "dimension" in self.variables[name]:
            variable = (variable.expand_dims("dimension") if side.dims == 1 else variable).transpose(..., "dimension")
        values = variable.to_numpy().reshape(-1, *variable.shape[2:])
        return values[:, side.row_person, side.row_period] if "period" in variable.dims else values

    @property
    def n_observations(self) -> int:
        return len(self.outcome)

    def log_likelihood(self, draws: Draws, where: Where) -> np.ndarray:
        outcome = self.outcome[where]
        return self.model.log_probabilities(draws, self, where)[:, np.arange(len(outcome)), outcome]

    def replicate(self, draws: Draws, where: Where, rng: np.random.Generator) -> np.ndarray:
        below = np.exp(self.model.log_probabilities(draws, self, where)[..., :-1]).cumsum(axis=-1)
        return (rng.random(below.shape[:2])[..., None] > below).sum(axis=-1, dtype=np.int8)

    def replicate_all(self, draws: Draws, rng: np.random.Generator) -> np.ndarray:
        fresh = self.without_spells()
        outcomes = np.hstack([fresh.replicate(draws, where, rng) for where in self.chunks(draws)])
        if self.has_spells:
            self.spells.prolong(outcomes, self.n_categories, draws, rng)
        return outcomes

    def nonresponse_rate(self, draws: Draws) -> float:
        """The share of the cells that is expected to be non-response."""
        chances = np.exp(self.model.log_probabilities(draws, self.without_spells(), slice(None))[..., -1])
        if self.has_spells:
            self.spells.prolong_chances(chances, draws)
        return chances.mean()

    def probabilities_at(self, draws: Draws, item: int, x: np.ndarray) -> np.ndarray:
        """The chances (draw, point, outcome) on one item, for otherwise average persons at the points `x`."""
        probe, zeros = self.without_spells(), np.zeros(len(x), dtype=int)
        probe.row, probe.item, probe.person, probe.side = np.arange(len(x)), zeros + item, zeros, copy(self.side)
        probe.cells, probe.side.row_person = Cells(zeros, probe.item, zeros, zeros), zeros
        probe.party_days = PartyDays.none(1)
        average = {
            name: draws[name].mean(axis=1, keepdims=True)
            for name, dims in self.variables.items()
            if dims == ("person",)
        }
        points = np.broadcast_to(x, (len(draws["ideal_point"]), *x.shape))
        return np.exp(self.model.log_probabilities(draws | average | {"ideal_point": points}, probe, slice(None)))

    def states(self, outcomes: np.ndarray) -> np.ndarray:
        """Outcomes as states. A non-response is an absence, unless the model counts only abstentions."""
        silent = min(self.model.nonresponse_states(), default=ABSENT)
        return np.array([*self.model.categories(self.data), silent], dtype=np.int8)[outcomes]

    def outcome_names(self) -> list[str]:
        """What each outcome, from 0 up, stands for."""
        names = [self.votes.levels[state] for state in self.model.categories(self.data)]
        return names + ["non-response"] * bool(self.model.nonresponse_states())

    def observations(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"person": self.votes.persons.index[self.person], "item": self.votes.items.index[self.item]}
        )

    def label_observations(self, values: np.ndarray) -> xr.Dataset:
        coordinates = {name: ("observation", column.to_numpy(object)) for name, column in self.observations().items()}
        return xr.Dataset({"vote": (("chain", "draw", "observation"), values)}, coordinates)
