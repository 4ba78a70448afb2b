"""What the vote models share: a person side, an item side and a link."""

from abc import abstractmethod
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self

import numpy as np
import xarray as xr

from idealpy.data.cells import Cells
from idealpy.data.codes import NAY, YEA
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_count, check_option
from idealpy.models.base import Draws, Model, StanInputs, Where, side_by_side
from idealpy.models.design import IGNORED, Design
from idealpy.models.dynamics import Dynamics
from idealpy.models.formulas import as_in_r
from idealpy.models.links import LINKS, log_cdf
from idealpy.models.priors import Gamma, Normal, Uniform
from idealpy.models.rescaling import Rescaling


@dataclass(frozen=True, kw_only=True)
class VoteModel(Model):
    """A model of votes. Its outcomes are the categories of a vote, lowest first, and then any non-response.

    `dims`, `covariates` (a formula over `votes.persons`) and `dynamics` shape the ideal points.
    `item_covariates`, a formula over `votes.items`, gives the means of the discriminations.
    """

    link: str = "logit"
    dims: int = 1
    covariates: str | None = None
    item_covariates: str | None = None
    dynamics: Dynamics | None = None

    stan_extras: ClassVar[tuple[str, ...]] = ()  # what `choose_modes` and `from_stan` need of Stan's output
    incidental: ClassVar[tuple[str, ...]] = ()  # see `Problem.incidental`

    @property
    def has_party_days(self) -> bool:
        return False

    @property
    def has_spells(self) -> bool:
        return False

    def __post_init__(self) -> None:
        check_option("link", self.link, LINKS)
        check_count("dims", self.dims, 1)
        if not isinstance(self.dynamics, Dynamics | None):
            raise ModelError(f"dynamics is ip.RandomWalk(), ip.AR1() or ip.Spline(), not {self.dynamics!r}.")
        super().__post_init__()
        for name in ("covariates", "item_covariates"):
            object.__setattr__(self, name, as_in_r(getattr(self, name)))
        if self.all_priors()["persistence"].high > 1:
            raise ModelError("The prior for persistence must lie between 0 and 1.")

    def default_priors(self) -> dict[str, Any]:
        return {
            "ideal_point": Normal(0, 1),
            "discrimination": Normal(0, 2),
            "difficulty": Normal(0, 5),
            "coefficient": Normal(0, 2.5),
            "step_sd": Normal(0, 0.3),
            "persistence": Uniform(0, 1),
            "ideal_point_sd": Gamma(4, 4),
        }

    def unused_priors(self) -> dict[str, str]:
        unused = {}
        if not (self.covariates or self.item_covariates):
            unused["coefficient"] = "there are no covariates"
        if self.dynamics is None:
            return unused | dict.fromkeys(("step_sd", "persistence", "ideal_point_sd"), "there are no dynamics")
        return unused | self.dynamics.unused_priors()

    def bind(self, data: Any, posterior: xr.Dataset | None = None) -> Design:
        if not isinstance(data, Votes):
            raise ModelError(
                f"{type(self).__name__} needs Votes, not {type(data).__name__}. "
                "Make them with ip.Votes.from_long or ip.Votes.from_wide."
            )
        return Design.of_posterior(self, data, posterior) if posterior else Design.of_data(*self.resolve(data), data)

    def resolve(self, votes: Votes) -> "tuple[VoteModel, list[str]]":
        """This model with its open choices made, and a note of each. Refuses data that it cannot use."""
        if votes.is_ratings:
            raise ModelError(f"{type(self).__name__} is for yeas and nays. For ratings use ip.Ordinal().")
        return self, []

    def for_simulation(self, template: Votes) -> Self:
        """This model with its open choices made, where there are no data to make them by."""
        if template.is_ratings and len(self.categories(template)) < len(template.levels):
            raise ModelError(f"{type(self).__name__} makes yeas and nays. For ratings use ip.Ordinal().")
        return self

    def annotate(self, votes: Votes) -> Votes:
        """The votes with whatever the model works out for each cell."""
        return votes

    def coordinates(self) -> dict[str, list[str]]:
        """The labels along the model's own dimensions."""
        return {}

    def categories(self, votes: Votes) -> tuple[int, ...]:
        """The states that count as a vote, lowest first."""
        return NAY, YEA

    def nonresponse_states(self) -> tuple[int, ...]:
        return ()

    def outcomes(self, votes: Votes) -> np.ndarray:
        """Each cell's outcome, or IGNORED."""
        categories = self.categories(votes)
        outcome_of = np.full(len(votes.levels) + 1, IGNORED, dtype=np.int8)  # absence, -1, comes last
        outcome_of[list(categories)] = range(len(categories))
        outcome_of[list(self.nonresponse_states())] = len(categories)
        return outcome_of[votes.cells.state]

    def attendance(self, votes: Votes) -> tuple[Cells, np.ndarray]:
        """The cells that the model explains, and which of them are non-response."""
        outcome = self.outcomes(votes)
        used = outcome != IGNORED
        return votes.cells.take(used), outcome[used] == len(self.categories(votes))

    def keeps_unanimous(self) -> bool:
        return True

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        return design.side.variables() | design.item_variables("")

    @abstractmethod
    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        """Add the Stan data and starting values that depend on the likelihood."""

    def choose_modes(self, draws: Draws, inputs: StanInputs, design: Design, rng: np.random.Generator) -> Draws:
        return draws

    def under_priors(self, draws: Draws, design: Design) -> Draws:
        named = {name: draws[name] for name in design.priors if name in draws}
        named["discrimination"] = design.item_regression("").unexplained(draws, "discrimination", "item_coefficient")
        if coefficients := [draws[name] for name in design.variables if name.endswith("coefficient")]:
            named["coefficient"] = side_by_side(coefficients)
        return design.side.under_priors(named, draws)

    def findings(self, draws: Draws, design: Design) -> list[str]:
        return []

    def from_stan(self, draws: Draws, design: Design) -> Draws:
        """Put Stan's output in the shapes that `variables` states."""
        return draws

    def derived(self, draws: Draws, design: Design) -> Draws:
        """Add the variables that are functions of the others."""
        return draws

    @abstractmethod
    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        """The log probability of every outcome, of shape (draw, cell, outcome)."""

    def rescale(self, draws: Draws, change: Rescaling, design: Design) -> Draws:
        """The draws on another scale, with every probability as it was."""
        return design.side.rescale(draws, change) | change.items(draws, "")

    @abstractmethod
    def ignoring_nonresponse(self) -> "VoteModel":
        """This model's vote-only twin: the same link, priors and person side."""

    def twin[Twin: VoteModel](self, kind: type[Twin], **options: Any) -> Twin:
        """A model of another kind with this one's link, priors and person side."""
        shared: dict[str, Any] = {field.name: getattr(self, field.name) for field in fields(VoteModel)}
        defaults = kind().default_priors()
        priors = {name: prior for name, prior in self.all_priors().items() if prior != defaults.get(name, prior)}
        shared.update(options, priors=priors)
        return kind(**shared)

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        """One draw of every parameter from its prior, with any coefficients as Stan has them."""
        return design.side.draw_prior(rng) | design.draw_items("", rng)

    def more_nonresponse(self, draws: Draws, amount: float) -> Draws:
        """The draws moved so that non-response rises with `amount`."""
        return draws

    def vote_log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        """The log probabilities of nay and yea for someone who votes."""
        eta = design.predictor(draws, cells)
        return log_cdf(np.stack([-eta, eta], axis=-1), self.link)
