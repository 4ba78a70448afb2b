"""The standard scale: in every draw the ideal points have mean 0 and sd 1, and one orientation."""

import numpy as np

from idealpy.data.congress import conventional_lean
from idealpy.models.base import Draws, Problem
from idealpy.models.design import Design
from idealpy.models.rescaling import Rescaling


def standard_scale(design: Design, draws: Draws) -> Rescaling:
    """The change to the standard scale, oriented by the data alone, from whatever scale the draws are on."""
    x = draws["ideal_point"]
    white = whitening(x[:, design.side.served])
    points = white.points(x)
    reference = points[0]
    for _ in range(4):
        turn = procrustes(points, reference)
        reference = (points @ turn).mean(axis=0)
    matrix = white.matrix @ turn
    # The axes are the directions along which the items discriminate most, in order.
    slopes = (draws["discrimination"] @ np.linalg.inv(matrix).mT).mean(axis=0)
    axes = np.linalg.eigh(slopes.T @ slopes)[1][:, ::-1]
    return Rescaling(white.shift, matrix @ axes * _orientation(design, reference @ axes))


def standardised(problem: Problem, draws: Draws) -> Draws:
    """The draws on the standard scale. Only vote models have a scale to settle."""
    if not isinstance(problem, Design):
        return draws
    return problem.model.rescale(draws, standard_scale(problem, draws), problem)


def aligned(problem: Problem, draws: Draws, standard: Draws) -> Draws:
    """The draws on the scale of others of the same problem, which are standardised."""
    if not isinstance(problem, Design):
        return draws
    change = matching(problem, draws["ideal_point"], standard["ideal_point"].mean(axis=0))
    return problem.model.rescale(draws, change, problem)


def whitening(x: np.ndarray) -> Rescaling:
    """The change that gives each draw mean 0, sd 1 and uncorrelated dimensions."""
    shift = x.mean(axis=1)
    centred = x - shift[:, None]
    variance, axes = np.linalg.eigh(centred.mT @ centred / x.shape[1])
    return Rescaling(shift, axes / np.sqrt(variance)[:, None])


def matching(design: Design, x: np.ndarray, target: np.ndarray) -> Rescaling:
    """The change that standardises each draw of x and turns it nearest to the target."""
    white = whitening(x[:, design.side.served])
    return Rescaling(white.shift, white.matrix @ procrustes(white.points(x), target))


def procrustes(points: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The rotation or reflection that takes each set of points nearest to the target."""
    left, _, right = np.linalg.svd(points.mT @ target)
    return left @ right


def _orientation(design: Design, mean: np.ndarray) -> np.ndarray:
    agreement = mean.T @ design.scores[design.side.row_person]
    side = agreement[np.arange(len(agreement)), np.abs(agreement).argmax(axis=1)]
    parts = design.votes.parts
    lean = conventional_lean(parts.persons) if parts.positive_party else None
    if lean is not None:
        side[0] = mean[:, 0] @ lean[design.side.row_person]
    elif conventional := conventional_pole(design):
        members = (design.votes.persons["party"] == conventional).to_numpy(bool)[design.side.row_person]
        side[0] = mean[members, 0].mean()
    return np.where(side < 0, -1.0, 1.0)


def conventional_pole(design: Design) -> str | None:
    """The party that convention puts at the high end, if it has both members and opponents here."""
    party = design.votes.parts.positive_party
    if party and design.votes.parts.parties and 0.1 < (design.votes.persons["party"] == party).mean() < 0.9:
        return party
    return None
