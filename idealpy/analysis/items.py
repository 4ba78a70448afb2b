"""Tables of items."""

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.summaries import summarise, vote_draws, with_details
from idealpy.data.codes import ABSENT


def item_parameters(fit: xr.DataTree, prob: float = 0.9) -> pd.DataFrame:
    """A row for each item: every item parameter's mean, sd and interval, and the count of each response."""
    design, draws = vote_draws(fit)
    table = {"item": design.votes.items.index}
    for name, dims in design.variables.items():
        if dims[:1] == ("item",):
            by_part = draws[name].reshape(-1, design.n_items, draws[name][0, 0].size)
            for k in range(by_part.shape[2]):
                label = f"{name}_{k + 1}" if by_part.shape[2] > 1 else name
                for column, values in summarise(by_part[..., k], prob).items():
                    table[label if column == "estimate" else f"{label}_{column}"] = values
    cells = design.votes.cells
    for state, label in [*reversed(list(enumerate(design.votes.levels))), (ABSENT, "absent")]:
        table[f"n_{label}"] = np.bincount(cells.item[cells.state == state], minlength=design.n_items)
    return with_details(pd.DataFrame(table), design.votes.items)
