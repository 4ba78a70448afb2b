"""Votes as one model sees them."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import xarray as xr

from idealpy.data.structure import divided_items, principal_scores, require_common_scale
from idealpy.data.votes import Votes
from idealpy.errors import DataError
from idealpy.models.base import Draws, Problem, StanInputs
from idealpy.models.person_side import PersonSide
from idealpy.models.rough import Events, RoughFit

if TYPE_CHECKING:
    from idealpy.models.vote_model import VoteModel

IGNORED = -1
DENSE_ABOVE = 0.3  # the share of cells filled at which whole-matrix arithmetic wins

type Where = slice | np.ndarray


class Design(Problem):
    """The persons, items and cells that a vote model uses. `row`, `item` and `outcome` describe those cells."""

    model: "VoteModel"

    def __init__(self, model: "VoteModel", data: Votes, persons: Any = None, items: Any = None) -> None:
        self.model, self.data = model, data
        self.notes, self.dropped = [], []
        self.votes = data.select(persons=persons, items=items)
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

    def vote_events(self) -> Events:
        cast = self.voted
        priors = self.priors["discrimination"], self.priors["difficulty"]
        return Events(self.row[cast], self.item[cast], self.outcome[cast] > 0, *priors)

    def add_sides(self, inputs: StanInputs, events: Sequence[Events]) -> RoughFit:
        """Fit the events roughly, the votes first, and add what every Stan program takes."""
        rough = RoughFit(self.side, self.scores, self.n_items, events, self.model.link)
        self.side.add_inputs(inputs, rough.x, rough.x_curvature)
        inputs.data["item_centre"], inputs.data["item_axes"] = rough.item_scaling(0)
        inputs.add_raw("item", self.n_items, self.model.dims + 1)
        return rough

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
        draws = self.model.from_stan(draws, self)
        # Stan has no optional scalars, and gives arrays of one instead.
        return {name: draws[name] if dims else draws[name].ravel() for name, dims in self.variables.items()}

    def label(self, draws: Draws, chains: int) -> xr.Dataset:
        posterior = xr.Dataset(
            coords={
                "person": self.votes.persons.index.to_numpy(str),
                "item": self.votes.items.index.to_numpy(str),
            }
        )
        for name, values in draws.items():
            dims = ["person" if dim == "row" else dim for dim in self.variables[name]]
            posterior[name] = ("chain", "draw", *dims), values.reshape(chains, -1, *values.shape[1:])
        return posterior.squeeze("dimension", drop=True)

    def unlabel(self, posterior: xr.Dataset) -> Draws:
        draws = {}
        for name, dims in self.variables.items():
            values = posterior[name].to_numpy()
            values = values.reshape(-1, *values.shape[2:])
            draws[name] = values[..., None] if "dimension" in dims else values
        return draws
