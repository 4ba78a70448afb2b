"""`simulate`, for any model."""

from typing import Any

import numpy as np

from idealpy.models.base import Model
from idealpy.models.catalogue import as_model
from idealpy.models.vote_model import VoteModel
from idealpy.simulation.elections import simulate_elections
from idealpy.simulation.votes import Simulation, simulate_votes


def simulate(model: Model | str, *, seed: int | None = None, **options: Any) -> Simulation:
    """Draw parameters, and data from them. The result has `.data` and `.truth`.

    For a vote model: `persons` and `items` set the size, and `observations` fills only that many cells.
    `legislature` is "prior" (everything from the model's priors) or "rosas" (his two parties).
    `nonresponse` is the share of missed votes to aim for. `missingness` removes votes by one of Rosas's
    processes: "random", "by_person", "by_ideology", "yeas" or "own_side". `levels=5` makes ratings.
    `periods` is for a model with dynamics. For formulas, persons have `party` and `age`, and items `salience`.

    For `Compositional`: `districts`, `elections` and `parts` set the size, or `frame` gives predictors with columns
    `district` and `election`. Parameters come from the priors or, with `preset="katz"`, from the paper's tables.
    """
    model = as_model(model)
    simulator: Any = simulate_votes if isinstance(model, VoteModel) else simulate_elections
    return simulator(model, np.random.default_rng(seed), **options)
