"""The experiments of Rosas, Shomer and Haptonstahl: their legislature and their five missingness processes."""

from dataclasses import replace

import numpy as np

from idealpy.data.codes import ABSENT, YEA
from idealpy.data.frames import show_party
from idealpy.data.party_lines import NAY_LINE, YEA_LINE
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option
from idealpy.models.base import Draws
from idealpy.models.design import Design

PERSONS, ON_THE_LEFT = 31, 18
PROCESSES = ("random", "by_person", "by_ideology", "yeas", "own_side")
# The strength of each mechanism: a curvature of 0.8, and turnout higher by 2 on agreeing with the line.
_MECHANISMS = {"alienation": np.array([[1.0, 0.0, 0.8]]), "turnout": np.array([[0.0, 2.0, 1.0, -1.0]])}


def legislature(design: Design, prior: Draws, rng: np.random.Generator) -> tuple[Votes, Draws]:
    """Two parties, 80% of the bills favouring the larger, left one, and lines set by each party's median member."""
    if prior["ideal_point"].shape[1:] != (design.n_persons, 1):
        raise ModelError('legislature="rosas" has one dimension and no periods.')
    right = np.arange(design.n_persons) >= round(design.n_persons * ON_THE_LEFT / PERSONS)
    x = rng.normal(np.where(right, 0.8, -0.6), 0.6)
    x = (x - x.mean()) / x.std()
    slope = np.abs(rng.normal(1.5, 0.7, design.n_items)) * np.where(rng.random(design.n_items) < 0.8, -1, 1)
    intercept = slope * rng.normal(0, 0.7, design.n_items)
    truth = prior | {name: values for name, values in _MECHANISMS.items() if name in prior}
    truth |= {"ideal_point": x[None, :, None], "discrimination": slope[None, :, None], "difficulty": intercept[None]}

    cells = design.votes.cells
    party = right[cells.person].astype(np.int32)
    median = np.array([np.median(x[~right]), np.median(x[right])])
    line = np.where(slope[cells.item] * median[party] > intercept[cells.item], YEA_LINE, NAY_LINE).astype(np.int8)
    parts = replace(
        design.votes.parts,
        cells=replace(cells, party=party, line=line),
        parties=("Left", "Right"),
        positive_party="Right",
    )
    return Votes(show_party(parts)), truth


def remove_votes(
    process: str, state: np.ndarray, x: np.ndarray, person: np.ndarray, rate: float, rng: np.random.Generator
) -> np.ndarray:
    """Make cells absent by one of the five processes. `rate` is the chance for a cell that the process can touch.

    "random" touches all alike; "by_person" varies it by person, and "by_ideology" falls from left to right;
    "yeas" removes only yeas; "own_side" removes the left's yeas and the right's nays.
    """
    check_option("missingness", process, PROCESSES)
    weight = {
        "random": 1.0,
        "by_person": rng.uniform(0.5, 1.5, person.max() + 1)[person],
        "by_ideology": 1 - 0.8 * x,
        "yeas": state == YEA,
        "own_side": (state == YEA) == (x < 0),
    }[process]
    return np.where(rng.random(len(state)) < rate * np.asarray(weight), np.int8(ABSENT), state)
