"""What every model offers to the rest of the package."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.errors import ModelError, check_option
from idealpy.models.priors import PositiveNormal, Uniform

type Draws = dict[str, np.ndarray]
"""Each variable's values, the first axis running over draws."""

type Where = slice | np.ndarray

_CHUNK = 300_000  # values computed at a time
_SCALE_JITTER = 0.25  # the sd of the log of a scale parameter's start


@dataclass
class StanInputs:
    data: dict[str, Any] = field(default_factory=dict)
    start: dict[str, np.ndarray] = field(default_factory=dict)
    bounds: dict[str, tuple[float, float]] = field(default_factory=dict)  # that a start must keep within

    def add_raw(self, name: str, *shape: int) -> None:
        """Declare a parameter that Stan's own scaling makes nearly standard normal."""
        self.start[f"{name}_raw"] = np.zeros(shape)

    def jittered(self, rng: np.random.Generator) -> dict[str, np.ndarray]:
        """A start about one posterior sd from the centre in every direction, so that R-hat means something."""
        start = {}
        for name, value in self.start.items():
            noise = rng.normal(size=np.shape(value))
            moved = value + noise if name.endswith("_raw") else value * np.exp(_SCALE_JITTER * noise)
            if name.endswith("_factor"):  # of a correlation matrix, whose rows have length 1
                moved /= np.linalg.norm(moved, axis=1, keepdims=True)
            start[name] = np.clip(moved, *self.bounds.get(name, (-np.inf, np.inf)))
        return start


class Problem(ABC):
    """A model, with its defaults resolved, bound to data."""

    model: "Model"
    data: Any
    notes: list[str]  # what the defaults resolved to
    dropped: list[tuple[str, str, str]]  # kind, label, reason

    @property
    @abstractmethod
    def variables(self) -> Mapping[str, tuple[str, ...]]:
        """The posterior's variables and their dimensions."""

    @property
    def stan_variables(self) -> Collection[str]:
        """What `from_stan` needs of Stan's output."""
        return self.variables

    @property
    @abstractmethod
    def monitored(self) -> Sequence[str]:
        """The variables that are held to the strictest bounds, the most important first."""

    @property
    def incidental(self) -> Collection[str]:
        """The variables that an approximation may get wrong and still be of use."""
        return ()

    @property
    @abstractmethod
    def draw_size(self) -> int:
        """About how many numbers a draw holds."""

    @abstractmethod
    def draw_prior(self, rng: np.random.Generator) -> Draws:
        """One draw of every variable from its prior."""

    @abstractmethod
    def stan_inputs(self) -> StanInputs: ...

    def choose_modes(self, draws: Draws, inputs: StanInputs, rng: np.random.Generator) -> Draws:
        """Stan's output with a mode drawn wherever its program sums over several."""
        return draws

    @abstractmethod
    def under_priors(self, draws: Draws) -> Draws:
        """For each key of `priors`, what it is the prior of, from Stan's output. Pooled effects are left out."""

    def log_priors(self, draws: Draws) -> Draws:
        """Each prior's log density, on the sampler's own scale. Only there are the priors the ones stated."""
        priors = self.model.all_priors()
        return {
            name: priors[name].log_density(values).reshape(len(values), -1).sum(axis=1)
            for name, values in self.under_priors(draws).items()
            if values.size and not isinstance(priors[name], Uniform)
        }

    def findings(self, draws: Draws) -> list[str]:
        """What a user should be told of the result at once."""
        return []

    @abstractmethod
    def from_stan(self, draws: Draws, rng: np.random.Generator) -> Draws:
        """Stan's output as the posterior's variables."""

    @abstractmethod
    def label(self, draws: Draws, chains: int) -> xr.Dataset: ...

    @abstractmethod
    def unlabel(self, posterior: xr.Dataset) -> Draws: ...

    @property
    @abstractmethod
    def n_observations(self) -> int: ...

    @abstractmethod
    def observations(self) -> pd.DataFrame:
        """The labels of each observation."""

    def chunks(self, draws: Draws, count: int | None = None) -> Iterator[slice]:
        """Slices of the observations, or of `count` others, each small enough to hold for every draw."""
        size = max(1, _CHUNK // len(next(iter(draws.values()))))
        return (slice(start, start + size) for start in range(0, count or self.n_observations, size))

    @abstractmethod
    def log_likelihood(self, draws: Draws, where: Where) -> np.ndarray:
        """Of shape (draw, observation)."""

    @abstractmethod
    def replicate(self, draws: Draws, where: Where, rng: np.random.Generator) -> np.ndarray:
        """New outcomes for some observations, given the data before them: one set for each draw."""

    def replicate_all(self, draws: Draws, rng: np.random.Generator) -> np.ndarray:
        """A whole new data set for each draw."""
        return np.hstack([self.replicate(draws, where, rng) for where in self.chunks(draws)])

    @abstractmethod
    def label_observations(self, values: np.ndarray) -> xr.Dataset:
        """An array (chain, draw, observation, ...) as an ArviZ group."""


@dataclass(frozen=True, kw_only=True)
class Model(ABC):
    """A description of a model: its options and priors."""

    priors: Mapping[str, Any] | None = None

    name: ClassVar[str]
    may_be_positive: ClassVar[tuple[str, ...]] = ()  # the priors that can be a PositiveNormal

    def __post_init__(self) -> None:
        defaults = self.default_priors()
        for name, prior in (self.priors or {}).items():
            check_option("A key of priors", name, defaults)
            if type(prior) is not type(defaults[name]) and not (
                name in self.may_be_positive and isinstance(prior, PositiveNormal)
            ):
                raise ModelError(f"The prior for {name} must be like ip.{defaults[name]!r}, not {prior!r}.")
        self.refuse_priors(self.unused_priors())
        object.__setattr__(self, "priors", dict(self.priors) if self.priors else None)

    @abstractmethod
    def default_priors(self) -> dict[str, Any]: ...

    @abstractmethod
    def unused_priors(self) -> dict[str, str]:
        """The keys of `priors` that would have no effect with these options, and why."""

    def refuse_priors(self, unused: Mapping[str, str]) -> None:
        for name in self.priors or {}:
            if name in unused:
                raise ModelError(f"The prior for {name} would have no effect: {unused[name]}. Leave it out.")

    def all_priors(self) -> dict[str, Any]:
        """Every prior, set or default."""
        return self.default_priors() | dict(self.priors or {})

    def prior_data(self) -> dict[str, list[float]]:
        return {f"{name}_prior": prior.for_stan() for name, prior in self.all_priors().items()}

    @abstractmethod
    def bind(self, data: Any, posterior: xr.Dataset | None = None) -> Problem:
        """Check the data, resolve the defaults and drop what tells nothing; or rebuild a posterior's problem."""


def side_by_side(parts: Sequence[np.ndarray]) -> np.ndarray:
    """Several variables' draws as one array (draw, element)."""
    return np.hstack([part.reshape(len(part), -1) for part in parts])


def thinned(draws: Draws, count: int) -> Draws:
    """At most `count` draws, evenly spaced."""
    total = len(next(iter(draws.values())))
    return {name: values[np.linspace(0, total - 1, min(count, total)).astype(int)] for name, values in draws.items()}


def labelled(draws: Draws, dims: Mapping[str, Sequence[str]], labels: Mapping[str, Any], chains: int) -> xr.Dataset:
    """Draws as a posterior, with the labels of the dimensions that it uses."""
    posterior = xr.Dataset(
        {name: (("chain", "draw", *dims[name]), v.reshape(chains, -1, *v.shape[1:])) for name, v in draws.items()}
    )
    arrays = {dim: np.asarray(values) for dim, values in labels.items() if dim in posterior.dims}
    return posterior.assign_coords({dim: a.astype(str) if a.dtype == object else a for dim, a in arrays.items()})


def to_json(description: object) -> str:
    """A model, and the priors and options within it, as JSON."""

    def encode(part: Any) -> object:
        if is_dataclass(part):
            return {"class": type(part).__name__} | {f.name: getattr(part, f.name) for f in fields(part)}
        return part.item()  # a NumPy number

    return json.dumps(description, default=encode)
