"""Election panels drawn from the compositional model."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtr

from idealpy.data.elections import Elections
from idealpy.errors import ModelError, check_count, check_option
from idealpy.models.base import Draws
from idealpy.models.compositional import Compositional
from idealpy.models.panel import Panel
from idealpy.simulation.votes import Simulation

PARTS = ("valid", "invalid", "absent")
IDS: dict[str, Any] = {"district": "district", "election": "election"}

# Katz's Table 1, with percentages as fractions: the minimum, lower quartile, upper quartile and maximum.
BY_DISTRICT = {
    "illiteracy": (0.798, 0.589, 0.246, 0.047),  # listed high to low, since it falls over time
    "urbanization": (0.026, 0.381, 0.721, 0.966),
    "feap": (0.030, 0.103, 0.408, 0.581),
    "candidates_per_seat": (1.0, 2.3, 6.0, 15.4),
    "electorate": (0.069, 0.243, 0.590, 0.744),
}
BY_ELECTION = {"growth": (-0.017, 0.037, 0.076, 0.111), "inflation": (1.7, 2.7, 4.2, 7.5)}
# Tables 2 and 3, for Student-t errors: invalid, then absent.
COEFFICIENTS = {
    "Intercept": (-5.3, -2.0),
    "illiteracy": (0.24, 0.74),
    "urbanization": (-0.15, -0.17),
    "feap": (1.0, 0.48),
    "candidates_per_seat": (0.02, 0.01),
    "electorate": (1.3, 0.47),
    "illiteracy:franchising": (1.5, 0.49),
    "ballot": (0.22, -0.27),
    "manipulation": (0.41, 0.36),
    "growth": (5.0, -5.5),
    "inflation": (0.34, -0.01),
}
COVARIANCES = {
    "error_covariance": [[0.17, 0.03], [0.03, 0.08]],
    "district_covariance": [[0.16, 0.01], [0.01, 0.11]],
    "election_covariance": [
        [0.27, -0.06, 0.05, -0.01],
        [-0.06, 0.62, -0.07, 0.17],
        [0.05, -0.07, 0.50, -0.12],
        [-0.01, 0.17, -0.12, 0.29],
    ],
}
NU = 3.3


def example_elections() -> Elections:
    """A simulated panel with the shape and the estimates of Katz's Brazil: 388 rows, 27 districts, 16 elections."""
    return simulate_elections(Compositional.katz(), np.random.default_rng(1), preset="katz").data


def simulate_elections(
    model: Compositional,
    rng: np.random.Generator,
    *,
    districts: int = 27,
    elections: int = 16,
    parts: int = 3,
    preset: str | None = None,
    frame: pd.DataFrame | None = None,
) -> Simulation[Elections]:
    check_option("preset", preset, (None, "katz"))
    for name, value in (("districts", districts), ("elections", elections), ("parts", parts)):
        check_count(name, value, 2)
    frame = predictors(districts, elections, rng) if frame is None else frame
    names = list(PARTS) if parts == len(PARTS) else [f"party_{k}" for k in range(1, parts + 1)]
    panel = model.bind(Elections(frame.assign(**dict.fromkeys(names, 1 / parts)), parts=names, **IDS))
    truth = _published(panel, rng) if preset else panel.draw_prior(rng)
    shares = panel.replicate(truth, slice(None), rng)[0]
    data = Elections(frame.assign(**dict(zip(names, shares.T, strict=True))), parts=names, **IDS)
    return Simulation(data, panel.label(truth, 1).squeeze(["chain", "draw"]))


def predictors(districts: int, elections: int, rng: np.random.Generator) -> pd.DataFrame:
    """Predictors with the quartiles of the paper's, and its share of districts that appear late."""
    district, election = (grid.ravel() for grid in np.indices((districts, elections)))
    time = (election + 0.5) / elections

    def shaped(score: np.ndarray, quartiles: tuple[float, ...]) -> np.ndarray:
        return np.interp(ndtr((score - score.mean()) / score.std()), [0, 0.25, 0.75, 1], quartiles)

    labels = {"district": [f"{k + 1:0{len(str(districts))}}" for k in district], "election": 1946 + 4 * election}
    frame = pd.DataFrame(labels)
    for name, quartiles in BY_DISTRICT.items():
        frame[name] = shaped(
            2.5 * time + rng.normal(0, 0.6, districts)[district] + rng.normal(0, 0.3, len(time)), quartiles
        )
    for name, quartiles in BY_ELECTION.items():
        frame[name] = shaped(rng.normal(size=elections), quartiles)[election]
    frame["franchising"], frame["ballot"] = (time > 0.625).astype(int), (time > 0.25).astype(int)
    frame["manipulation"] = np.array([1, 1, 0, 0, 1, 3, 3, 3, 2, 1, 0, 0, 0, 0, 0, 0])[(16 * time).astype(int)]
    late = np.arange(districts)[::-1] * 27 // districts
    first = np.array([10, 10, 10, 10, 4, 0])[late.clip(max=5)] * elections // 16
    return frame[election >= first[district]].reset_index(drop=True)


def _published(panel: Panel, rng: np.random.Generator) -> Draws:
    paper = Compositional.katz()
    shape = (panel.model.formula, panel.model.election_effects, panel.model.district_effects, panel.model.effects)
    if shape != (paper.formula, paper.election_effects, "1", "normal") or panel.n_ratios != 2:
        raise ModelError('preset="katz" goes with ip.Compositional.katz() and three parts.')
    truth: Draws = {name: np.array([matrix]) for name, matrix in COVARIANCES.items()}
    truth["coefficient"] = np.array([[COEFFICIENTS[term] for term in panel.terms.names]])
    truth |= {"nu": np.array([NU])} if "nu" in panel.variables else {}
    return truth | {
        f"{each.name}_effect": panel.new_effects(truth, each, len(each.labels), rng) for each in panel.levels
    }
