"""The coefficients of a fit's formulas."""

import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_table
from idealpy.analysis.summaries import pooled_draws, tidy
from idealpy.errors import ModelError


@marked_table
def coefficients(fit: xr.DataTree, prob: float = 0.9, *, wide: bool = False) -> pd.DataFrame:
    """A row for each term (and part or dimension), on the predictors' own scale.

    `wide=True` gives a table to print: a column for each part, holding "mean (lower, upper)".
    """
    pooled_draws(fit)
    tables = {}
    for name, variable in fit["posterior"].to_dataset().items():
        if str(name).endswith("coefficient"):
            labels = {
                "term" if str(dim).endswith("term") else str(dim): variable[dim].to_numpy() for dim in variable.dims[2:]
            }
            tables[name] = tidy(variable.to_numpy().reshape(-1, *variable.shape[2:]), prob, **labels)
    if not tables:
        raise ModelError("This fit has no coefficients. Give its model covariates= or item_covariates=.")
    table = pd.concat(tables, names=["variable"]).reset_index(level=0).reset_index(drop=True)
    table = table.drop(columns="variable") if list(tables) == ["coefficient"] else table
    if not wide:
        return table
    keys = [column for column in table if column in ("variable", "part", "dimension")]
    text = table.apply(lambda row: f"{row.estimate:.3g} ({row.lower:.3g}, {row.upper:.3g})", axis=1)
    column = table[keys].astype(str).agg(" ".join, axis=1) if keys else "estimate"
    wide_table = table.assign(text=text, column=column).set_index(["term", "column"])["text"].unstack(sort=False)
    return wide_table.rename_axis(columns=None).reset_index()
