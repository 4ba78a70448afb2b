"""Absence that owes nothing to ideology: a normal effect for each person, and one for each item."""

import numpy as np

from idealpy.models.base import Draws, StanInputs
from idealpy.models.design import Design
from idealpy.models.priors import Normal

VARIABLES: dict[str, tuple[str, ...]] = {
    "absence_propensity": ("person",),
    "item_propensity": ("item",),
    "propensity_sd": (),
    "item_propensity_sd": (),
}
PRIORS = {"propensity_sd": Normal(0, 1.5), "item_propensity_sd": Normal(0, 1.5)}
INTERCEPT_PRIOR = Normal(-1, 2)


def effects(design: Design) -> list[tuple[str, str, int]]:
    """Each set of propensities: its name, the prefix of its sd and its Stan data, and its size."""
    return [
        ("absence_propensity", "propensity", design.n_persons),
        ("item_propensity", "item_propensity", design.n_items),
    ]


def draw_effects(name: str, sd_name: str, size: int, design: Design, rng: np.random.Generator) -> Draws:
    sd = design.priors[sd_name].draw(rng, 1, positive=True)
    return {name: rng.normal(0, sd, (1, size)), sd_name: sd}


def draw_prior(design: Design, rng: np.random.Generator) -> Draws:
    draws: Draws = {}
    for name, prefix, size in effects(design):
        draws |= draw_effects(name, f"{prefix}_sd", size, design, rng)
    return draws


def in_cells(draws: Draws, design: Design, cells: slice | np.ndarray) -> np.ndarray:
    """The person's propensity plus the item's, of shape (draw, cell)."""
    of_person = draws["absence_propensity"].take(design.person[cells], 1)
    return of_person + draws["item_propensity"].take(design.item[cells], 1)


def centred(draws: Draws) -> tuple[Draws, np.ndarray]:
    """The draws with both sets of effects at mean zero, and the sum of the means taken out."""
    means = {name: draws[name].mean(axis=1) for name in ("absence_propensity", "item_propensity")}
    moved = {name: draws[name] - mean[:, None] for name, mean in means.items()}
    return draws | moved, means["absence_propensity"] + means["item_propensity"]


def add_scaling(
    inputs: StanInputs, prefix: str, estimate: np.ndarray, precision: np.ndarray, sd: float, *, used: bool
) -> None:
    """Tell Stan where the data alone put one set of effects, how precisely, and about what their sd is."""
    stretch = max(0, sd * np.sqrt(precision.mean()) - 1)
    inputs.data |= {
        f"{prefix}_estimate": estimate,
        f"{prefix}_precision": precision,
        f"{prefix}_drift": stretch * precision / precision.sum(),
    }
    inputs.add_raw(prefix, len(estimate) * used)
    inputs.start[f"{prefix}_sd"] = np.full(int(used), sd)
