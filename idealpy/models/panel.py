"""Elections as the compositional model sees them."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import softmax

from idealpy.data.elections import Elections
from idealpy.errors import ModelError
from idealpy.models import student_t
from idealpy.models.base import Draws, Problem, StanInputs, Where, labelled, side_by_side
from idealpy.models.formulas import INTERCEPT, Terms
from idealpy.models.panel_start import add_start

if TYPE_CHECKING:
    from idealpy.models.compositional import Compositional

MAX_SHARED = 1500  # coefficients and election effects, which are factorised together


@dataclass(frozen=True)
class Level:
    """Elections or districts. Their covariance runs over the terms within each log-ratio."""

    name: str
    terms: Terms
    group: np.ndarray
    labels: pd.Index

    @property
    def width(self) -> int:
        return len(self.terms.names)


class Panel(Problem):
    """Draws are on the user's scale: `coefficient` is (draw, term, part), and effects (draw, group, term, part)."""

    model: "Compositional"
    data: Elections

    def __init__(self, model: "Compositional", data: Elections) -> None:
        self.model, self.data, self.notes, self.dropped = model, data, [], []
        self.priors = model.all_priors()
        self.shares = data.shares.to_numpy()
        self.y = np.log(self.shares[:, 1:]) - np.log(self.shares[:, :1])
        self.n_ratios = self.y.shape[1]
        names = list(data.rows["district"] + " in " + data.rows["election"])
        self.terms = Terms(model.formula, data.frame, names)
        self.election = Level("election", Terms(model.election_effects, data.frame, names), *data.groups("election"))
        self.district = Level("district", Terms(model.district_effects, data.frame, names), *data.groups("district"))
        self.levels = [level for level in (self.election, self.district) if level.width]
        if not self.terms.names:
            raise ModelError('The formula has no terms. Use "1" for an intercept alone.')
        for level in self.levels:
            if not 1 < len(level.labels) < len(self.y):
                raise ModelError(
                    f"With {len(level.labels):,} {level.name}s in {len(self.y):,} rows, their effects cannot be "
                    f"told from the intercept or the errors. Use {level.name}_effects=None."
                )
        shared = self.n_ratios * (len(self.terms.names) + self.election.width * len(self.election.labels))
        if shared > MAX_SHARED:
            raise ModelError(
                f"The model has {shared:,} coefficients and election effects; the limit is {MAX_SHARED:,}. "
                "Use fewer terms or parts. Effects by district have no such limit."
            )

    def require_as_meant(self) -> None:
        """Refuse a formula or a prior that would not do what it seems to."""
        for terms in (self.terms, *(level.terms for level in self.levels)):
            terms.require_as_meant(self.data.frame)
        unused = {}
        if INTERCEPT not in self.terms.names:
            unused["intercept"] = "the formula has no intercept"
        if self.terms.names == [INTERCEPT]:
            unused["coefficient"] = "the formula has only an intercept"
        if self.n_ratios == 1 and all(level.width == 1 for level in self.levels):
            unused["correlation"] = "with two parts and one term a level, nothing can be correlated"
        self.model.refuse_priors(unused)

    @cached_property
    def variables(self) -> dict[str, tuple[str, ...]]:
        variables = {"coefficient": ("term", "part"), "error_covariance": ("part", "other_part")}
        more: dict[str, tuple[str, ...]] = (
            {"nu": (), "weight": ("observation",)} if self.model.errors == "student_t" else {}
        )
        for name in (level.name for level in self.levels):
            more[f"{name}_effect"] = (name, f"{name}_term", "part")
            more[f"{name}_covariance"] = (f"{name}_component", f"other_{name}_component")
            more |= {f"{name}_nu": ()} if self.model.effects == "student_t" else {}
        return variables | more

    @property
    def stan_variables(self) -> list[str]:
        pieces = (f"{name}_{piece}" for name in ("error", "election", "district") for piece in ("sd", "factor"))
        return [*self.variables, *pieces]

    @property
    def monitored(self) -> list[str]:
        local = {"election", "district", "observation"}
        return [name for name, dims in self.variables.items() if not local & set(dims)]

    @property
    def draw_size(self) -> int:
        return len(self.y) + self.n_ratios * sum(level.width * len(level.labels) for level in self.levels)

    def coefficient_priors(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and the sd of each standardised coefficient, the terms within each log-ratio."""
        priors = [self.priors["intercept" if name == INTERCEPT else "coefficient"] for name in self.terms.names]
        mean, sd = np.array([prior.for_stan() for prior in priors] * self.n_ratios).T
        return mean, sd

    def stan_inputs(self) -> StanInputs:
        inputs = StanInputs(self.model.prior_data())
        inputs.data["coefficient_prior_mean"], inputs.data["coefficient_prior_sd"] = self.coefficient_priors()
        inputs.data |= {
            "n_rows": len(self.y),
            "n_ratios": self.n_ratios,
            "n_terms": len(self.terms.names),
            "y": self.y,
            "x": self.terms.standard,
            "student_errors": int("nu" in self.variables),
        }
        for level in (self.election, self.district):
            inputs.data |= {
                f"n_{level.name}s": len(level.labels),
                f"n_{level.name}_terms": level.width,
                f"{level.name}_terms": level.terms.standard,
                level.name: level.group + 1,
                f"student_{level.name}s": int(f"{level.name}_nu" in self.variables),
            }
        add_start(inputs, self)
        return inputs

    def under_priors(self, draws: Draws) -> Draws:
        sources = ["error", *(level.name for level in self.levels)]
        is_intercept = np.array(self.terms.names) == INTERCEPT
        named = {f"{name}_sd": draws[f"{name}_sd"] for name in sources}
        named["intercept"] = draws["coefficient"][:, is_intercept]
        named["coefficient"] = draws["coefficient"][:, ~is_intercept]
        if self.priors["correlation"].shape != 1:  # which is flat
            named["correlation"] = side_by_side([draws[f"{name}_factor"].diagonal(0, 1, 2) for name in sources])
        if nus := [draws[name] for name, dims in self.variables.items() if not dims]:
            named["nu"] = side_by_side(nus)
        return named

    def from_stan(self, draws: Draws, rng: np.random.Generator) -> Draws:
        def covariance(name: str, change: np.ndarray) -> np.ndarray:
            root = change @ (draws[f"{name}_sd"][..., None] * draws[f"{name}_factor"])
            return root @ root.mT

        result = {name: draws[name].ravel() for name, dims in self.variables.items() if not dims}
        result["coefficient"] = self.terms.to_standard @ draws["coefficient"]
        result["error_covariance"] = covariance("error", np.eye(self.n_ratios))
        for level in self.levels:
            effect = draws[f"{level.name}_effect"].reshape(-1, len(level.labels), self.n_ratios, level.width)
            result[f"{level.name}_effect"] = level.terms.to_standard @ effect.mT
            result[f"{level.name}_covariance"] = covariance(
                level.name, np.kron(np.eye(self.n_ratios), level.terms.to_standard)
            )
        if "nu" in result:
            nu = result["nu"][:, None]
            result["weight"] = np.empty((len(nu), len(self.y)), dtype=np.float32)
            for where in self.chunks(result):
                distance = self.distances(result, where)
                result["weight"][:, where] = (
                    rng.standard_gamma((nu + self.n_ratios) / 2, distance.shape) * 2 / (nu + distance)
                )
        return result

    def draw_prior(self, rng: np.random.Generator) -> Draws:
        """One draw of every parameter from its prior."""
        draws = {name: self.priors["nu"].draw(rng, 1) for name, dims in self.variables.items() if not dims}
        draws["coefficient"] = rng.normal(*self.coefficient_priors()).reshape(1, self.n_ratios, -1).mT
        for name, width in (("error", 1), *((level.name, level.width) for level in self.levels)):
            draws[f"{name}_sd"] = self.priors[f"{name}_sd"].draw(rng, width * self.n_ratios)[None]
            draws[f"{name}_factor"] = self.priors["correlation"].draw(rng, width * self.n_ratios)[None]
        for level in self.levels:
            root = draws[f"{level.name}_sd"][..., None] * draws[f"{level.name}_factor"]
            draws[f"{level.name}_effect"] = noise(root @ root.mT, draws.get(f"{level.name}_nu"), len(level.labels), rng)
        return {name: values for name, values in self.from_stan(draws, rng).items() if name != "weight"}

    def new_effects(self, draws: Draws, level: Level, count: int, rng: np.random.Generator) -> np.ndarray:
        """Effects for groups that the fit has not seen."""
        flat = noise(draws[f"{level.name}_covariance"], draws.get(f"{level.name}_nu"), count, rng)
        return flat.reshape(len(flat), count, self.n_ratios, level.width).mT

    def rows(self, frame: pd.DataFrame | None = None) -> "Rows":
        """The fitted rows' design; or that of the same districts and elections with other predictors."""
        matrices = [
            t.matrix if frame is None else t.for_frame(frame)
            for t in (self.terms, *(level.terms for level in self.levels))
        ]
        return Rows(
            matrices[0], {level.name: (z, level.group) for level, z in zip(self.levels, matrices[1:], strict=True)}
        )

    def residuals(self, draws: Draws, where: Where) -> np.ndarray:
        return self.y[where] - self.rows().expected(draws, where)

    def distances(self, draws: Draws, where: Where) -> np.ndarray:
        """Each row's squared Mahalanobis distance."""
        return mahalanobis(self.residuals(draws, where), draws["error_covariance"])

    @property
    def n_observations(self) -> int:
        return len(self.y)

    def observations(self) -> pd.DataFrame:
        return self.data.rows

    def log_likelihood(self, draws: Draws, where: Where) -> np.ndarray:
        distance, k = self.distances(draws, where), self.n_ratios
        volume = np.linalg.slogdet(draws["error_covariance"]).logabsdet[:, None] / 2
        if "nu" not in draws:
            return -distance / 2 - volume - k / 2 * np.log(2 * np.pi)
        return student_t.log_density(distance, draws["nu"][:, None], k) - volume

    def replicate(self, draws: Draws, where: Where, rng: np.random.Generator) -> np.ndarray:
        return self.rows().predicted(draws, where, rng)

    def label(self, draws: Draws, chains: int) -> xr.Dataset:
        parts = self.data.parts[1:]
        labels = {"term": self.terms.names, "part": parts, "other_part": parts}
        for level in self.levels:
            components = [f"{part}: {term}" for part in parts for term in level.terms.names]
            labels |= {level.name: list(level.labels), f"{level.name}_term": level.terms.names}
            labels |= dict.fromkeys((f"{level.name}_component", f"other_{level.name}_component"), components)
        posterior = labelled(draws, self.variables, labels, chains)
        lone = [f"{level.name}_term" for level in self.levels if level.terms.names == [INTERCEPT]]
        return posterior.squeeze([dim for dim in lone if dim in posterior.dims], drop=True)

    def unlabel(self, posterior: xr.Dataset) -> Draws:
        draws = {name: posterior[name].to_numpy() for name in self.variables if name in posterior}
        draws = {name: values.reshape(-1, *values.shape[2:]) for name, values in draws.items()}
        for level in self.levels:
            name = f"{level.name}_effect"
            draws[name] = draws[name].reshape(-1, len(level.labels), level.width, self.n_ratios)
        return draws

    def label_observations(self, values: np.ndarray) -> xr.Dataset:
        coordinates: dict = {name: ("observation", column.to_numpy(object)) for name, column in self.data.rows.items()}
        coordinates |= {"part": self.data.parts} if values.ndim == 4 else {}
        return xr.Dataset({"share": (("chain", "draw", "observation", "part")[: values.ndim], values)}, coordinates)


@dataclass(frozen=True)
class Rows:
    """The fixed terms of some rows and, for each level, their terms and groups."""

    fixed: np.ndarray
    levels: dict[str, tuple[np.ndarray, np.ndarray]]

    def expected(self, draws: Draws, where: Where) -> np.ndarray:
        """The log-ratios less their errors, of shape (draw, row, part)."""
        total = self.fixed[where] @ draws["coefficient"]
        for name, (terms, group) in self.levels.items():
            for k, column in enumerate(terms[where].T):
                total += column[:, None] * draws[f"{name}_effect"][:, group[where], k]
        return total

    def predicted(self, draws: Draws, where: Where, rng: np.random.Generator | None) -> np.ndarray:
        """The shares of all parts: with a new error, or with none if there is no `rng`."""
        y = self.expected(draws, where)
        if rng is not None:
            y += noise(draws["error_covariance"], draws.get("nu"), y.shape[1], rng)
        return softmax(np.pad(y, ((0, 0), (0, 0), (1, 0))), axis=-1)


def noise(covariance: np.ndarray, nu: np.ndarray | None, count: int, rng: np.random.Generator) -> np.ndarray:
    """For each draw, `count` multivariate Student-t values, or normal ones if there is no `nu`."""
    values = rng.normal(size=(len(covariance), count, covariance.shape[1])) @ np.linalg.cholesky(covariance).mT
    if nu is None:
        return values
    return values / np.sqrt(rng.chisquare(nu[:, None], values.shape[:2]) / nu[:, None])[..., None]


def mahalanobis(values: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    return np.einsum("snk,snk->sn", values @ np.linalg.inv(covariance), values)
