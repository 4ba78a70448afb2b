"""`simulate`, for any model."""

from typing import Any

import numpy as np

from idealpy.errors import ModelError
from idealpy.models.base import Model
from idealpy.models.catalogue import as_model
from idealpy.models.vote_model import VoteModel
from idealpy.simulation.votes import Simulation, simulate_votes


def simulate(model: Model | str, *, seed: int | None = None, **options: Any) -> Simulation:
    """Draw parameters, and data from them. The result has `.data` and `.truth`.

    For a vote model: `persons` and `items` set the size, and `observations` fills only that many cells.
    `legislature` is "prior" (everything from the model's priors) or "rosas" (his two parties).
    `nonresponse` is the share of missed votes to aim for. `missingness` removes votes by one of Rosas's
    processes: "random", "by_person", "by_ideology", "yeas" or "own_side". `levels=5` makes ratings.
    """
    model = as_model(model)
    if not isinstance(model, VoteModel):
        raise ModelError(f"Cannot simulate {model!r}.")
    return simulate_votes(model, np.random.default_rng(seed), **options)
