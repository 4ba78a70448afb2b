"""The verdict on a fit, and the named quantities that it is about."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from idealpy.errors import listing
from idealpy.models.base import Draws, Problem

_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """`problems` says what is wrong and what to do. `table` has the measures for each parameter judged.

    `outdated` says how an earlier release's defaults may have misled a stored fit, converged or not.
    """

    problems: tuple[str, ...]
    summary: str
    table: pd.DataFrame
    modes: tuple[tuple[int, ...], ...] = ()
    outdated: tuple[str, ...] = ()
    approximate: bool = False

    @property
    def ok(self) -> bool:
        return not self.problems

    def __repr__(self) -> str:
        good, bad = (
            ("Approximate", "Approximate, and NOT confirmed") if self.approximate else ("Converged", "NOT converged")
        )
        return "\n".join(
            [
                f"{good if self.ok else bad}: {self.summary}",
                *(f"- {p}" for p in self.problems),
                *(f"Outdated, so fit it again. {fault}" for fault in self.outdated),
            ]
        )


def named_draws(problem: Problem, draws: Draws, variables: Sequence[str], chains: int) -> tuple[list[str], np.ndarray]:
    """The names of some variables' estimated elements, and their draws as (chain, draw, parameter)."""
    names, columns = [], []
    for name, variable in problem.label({name: draws[name] for name in variables}, chains).items():
        values = variable.to_numpy().reshape(*variable.shape[:2], -1)
        labels = [variable[dim].to_numpy() for dim in variable.dims[2:]]
        estimated = np.flatnonzero(is_estimated(values))
        for index in zip(*np.unravel_index(estimated, variable.shape[2:] or (1,)), strict=True):
            where = ", ".join(str(label[k]) for label, k in zip(labels, index, strict=False))
            names.append(f"{name}[{where}]" if where else str(name))
        columns.append(values[..., estimated])
    return names, np.concatenate(columns, axis=2)


def is_estimated(values: np.ndarray) -> np.ndarray:
    """Which elements, along the last axis, are neither missing nor a constant."""
    return np.ptp(values, axis=tuple(range(values.ndim - 1))) > _ROUNDING


def first_few(values: pd.Series, digits: int) -> str:
    return listing((f"{name} {value:.{digits}f}" for name, value in values.items()), 4)
