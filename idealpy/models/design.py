"""Votes as one model sees them."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.data.codes import ABSENT
from idealpy.data.structure import divided_items, principal_scores, require_common_scale
from idealpy.data.votes import Votes
from idealpy.errors import DataError
from idealpy.models.base import Draws, Problem, StanInputs, Where, labelled
from idealpy.models.person_side import PersonSide
from idealpy.models.rough import Events, RoughFit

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
        self.side = PersonSide(self.votes, model.dims, self.priors["ideal_point"])
        outcome = model.outcomes(self.votes)
        used = outcome != IGNORED
        self.cells, self.outcome = self.votes.cells.take(used), outcome[used]
        self.row, self.item, self.person = self.side.cell_row[used], self.cells.item, self.cells.person
        self.voted = self.outcome < self.n_categories
        self.dense = len(self.outcome) > DENSE_ABOVE * self.side.n_rows * self.n_items

    @classmethod
    def of_data(cls, model: "VoteModel", notes: list[str], data: Votes) -> Self:
        outcome = model.outcomes(data)
        used = data.cells.take(outcome != IGNORED)
        cast = data.cells.take((outcome != IGNORED) & (outcome < len(model.categories(data))))
        recorded = np.bincount(used.item, minlength=data.shape[1]) > 0
        divided = divided_items(cast, data.shape[1])
        if not divided.any():
            raise DataError("Nobody disagrees on any item, so there is no scale to estimate.")
        items = recorded if model.keeps_unanimous() else divided
        persons = np.bincount(used.person[items[used.item]], minlength=data.shape[0]) > 0
        if persons.sum() < model.dims + 2:
            raise DataError(f"At least {model.dims + 2} persons must have votes; {persons.sum()} do.")
        require_common_scale(data, cast.take(divided[cast.item]))
        design = cls(model, data, persons, items)
        design.notes = notes
        design.dropped = [
            *(("person", label, "no usable votes") for label in data.persons.index[~persons]),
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
        return cls(model, data, *kept)

    @cached_property
    def variables(self) -> dict[str, tuple[str, ...]]:
        return self.model.variables(self)

    @property
    def monitored(self) -> list[str]:
        """The ideal points and the global parameters."""
        local = {"row", "person", "item"}
        return ["ideal_point", *(name for name, dims in self.variables.items() if not local & set(dims))]

    @cached_property
    def scores(self) -> np.ndarray:
        """A first guess at the persons' positions, which depends on neither the model nor the seed."""
        return principal_scores(self.data, self.model.dims)[0][self.data.persons.index.isin(self.votes.persons.index)]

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
        priors = self.priors["discrimination"], self.priors["difficulty"]
        return Events(self.row[cast], self.item[cast], self.outcome[cast] > 0, *priors)

    def add_sides(self, inputs: StanInputs, events: Sequence[Events]) -> RoughFit:
        """Fit the events roughly, the votes first, and add what every Stan program takes."""
        rough = RoughFit(self.side, self.scores, self.n_items, events, self.model.link)
        self.add_rough(inputs, rough)
        return rough

    def add_rough(self, inputs: StanInputs, rough: RoughFit) -> None:
        self.side.add_inputs(inputs, rough.x, rough.x_curvature)
        inputs.data["item_centre"], inputs.data["item_axes"] = rough.item_scaling(0)
        inputs.add_raw("item", self.n_items, self.model.dims + 1)

    def draw_items(self, slope: str, intercept: str, rng: np.random.Generator) -> Draws:
        return {
            slope: self.priors[slope].draw(rng, (1, self.n_items, self.model.dims)),
            intercept: self.priors[intercept].draw(rng, (1, self.n_items)),
        }

    def stan_inputs(self) -> StanInputs:
        vote = self.table((self.outcome == self.n_categories - 1).astype(np.int8) - (self.outcome == 0))
        listed = slice(0 if self.dense else None)
        inputs = StanInputs(self.model.prior_data())
        inputs.data |= {
            "n_items": self.n_items,
            "probit": int(self.model.link == "probit"),
            "height": vote.shape[0],
            "width": vote.shape[1],
            "n_listed": len(self.row[listed]),
            "cell_row": self.row[listed] + 1,
            "cell_item": self.item[listed] + 1,
            "vote": vote,
        }
        self.model.add_inputs(inputs, self)
        return inputs

    def from_stan(self, draws: Draws, rng: np.random.Generator) -> Draws:
        draws = self.model.derived(self.model.from_stan(draws, self), self)
        # Stan has no optional scalars, and gives arrays of one instead.
        return {name: draws[name] if dims else draws[name].ravel() for name, dims in self.variables.items()}

    def label(self, draws: Draws, chains: int) -> xr.Dataset:
        coordinates = self.model.coordinates() | {
            "person": self.votes.persons.index,
            "item": self.votes.items.index,
            "cut": [f"{low}|{high}" for low, high in pairwise(self.votes.levels)],
        }
        dims = {name: ["person" if dim == "row" else dim for dim in self.variables[name]] for name in draws}
        return labelled(draws, dims, coordinates, chains).squeeze("dimension", drop=True)

    def unlabel(self, posterior: xr.Dataset) -> Draws:
        return {name: self.unlabel_variable(name, posterior[name]) for name in self.variables}

    def unlabel_variable(self, name: str, variable: xr.DataArray) -> np.ndarray:
        for dim, labels in (("person", self.votes.persons.index), ("item", self.votes.items.index)):
            if dim in variable.dims and not labels.equals(variable.get_index(dim)):
                variable = variable.sel({dim: labels.to_numpy(str)})
        values = variable.to_numpy().reshape(-1, *variable.shape[2:])
        return values[..., None] if "dimension" in self.variables[name] else values

    @property
    def n_observations(self) -> int:
        return len(self.outcome)

    def log_likelihood(self, draws: Draws, where: Where) -> np.ndarray:
        outcome = self.outcome[where]
        return self.model.log_probabilities(draws, self, where)[:, np.arange(len(outcome)), outcome]

    def replicate(self, draws: Draws, where: Where, rng: np.random.Generator) -> np.ndarray:
        below = np.exp(self.model.log_probabilities(draws, self, where)[..., :-1]).cumsum(axis=-1)
        return (rng.random(below.shape[:2])[..., None] > below).sum(axis=-1, dtype=np.int8)

    def states(self, outcomes: np.ndarray) -> np.ndarray:
        """Outcomes as states. A non-response is an absence, unless the model counts only abstentions."""
        silent = min(self.model.nonresponse_states(), default=ABSENT)
        return np.array([*self.model.categories(self.data), silent], dtype=np.int8)[outcomes]

    def observations(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"person": self.votes.persons.index[self.person], "item": self.votes.items.index[self.item]}
        )

    def label_observations(self, values: np.ndarray) -> xr.Dataset:
        coordinates = {name: ("observation", column.to_numpy(object)) for name, column in self.observations().items()}
        return xr.Dataset({"vote": (("chain", "draw", "observation"), values)}, coordinates)
