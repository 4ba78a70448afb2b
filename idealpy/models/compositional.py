"""The compositional hierarchical model of elections (Katz)."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import xarray as xr

from idealpy.data.elections import Elections
from idealpy.errors import ModelError, check_option
from idealpy.models.base import Model
from idealpy.models.formulas import as_in_r
from idealpy.models.panel import Panel
from idealpy.models.priors import LKJ, Gamma, HalfT, Normal

LAWS = ("student_t", "normal")


@dataclass(frozen=True)
class Compositional(Model):
    """A multilevel regression of the log-ratios of each part's share to the first part's.

    `formula` is a right-hand side over the frame's columns. `election_effects` and `district_effects` are the terms
    whose coefficients vary, correlated, by election and by district; None leaves a level out, as a single
    election does. `errors` and `effects`
    are "student_t" or "normal". Priors apply to standardised terms.
    """

    formula: str
    _: KW_ONLY
    election_effects: str | None = "1"
    district_effects: str | None = "1"
    errors: str = "student_t"
    effects: str = "normal"

    name = "compositional"

    def __post_init__(self) -> None:
        check_option("errors", self.errors, LAWS)
        check_option("effects", self.effects, LAWS)
        super().__post_init__()
        for name in ("formula", "election_effects", "district_effects"):
            object.__setattr__(self, name, as_in_r(getattr(self, name)))

    @classmethod
    def katz(cls, **options: Any) -> Self:
        """The paper's model, for the columns of `example_elections`."""
        formula = (
            "illiteracy + urbanization + feap + candidates_per_seat + electorate + illiteracy:franchising"
            " + ballot + manipulation + growth + inflation"
        )
        options.setdefault("election_effects", "1 + illiteracy")
        return cls(formula, **options)

    def default_priors(self) -> dict[str, Any]:
        scales = dict.fromkeys(("error_sd", "election_sd", "district_sd"), HalfT(3, 1))
        return {
            "intercept": Normal(0, 5),
            "coefficient": Normal(0, 2.5),
            **scales,
            "correlation": LKJ(1),
            "nu": Gamma(2, 0.1),
        }

    def unused_priors(self) -> dict[str, str]:
        levels = {"election": self.election_effects, "district": self.district_effects}
        unused = {f"{name}_sd": f"{name}_effects is None" for name, terms in levels.items() if terms is None}
        if self.errors == "normal" and (self.effects == "normal" or not any(levels.values())):
            unused["nu"] = "nothing has a Student-t law"
        return unused

    def bind(self, data: Any, posterior: xr.Dataset | None = None) -> Panel:
        if not isinstance(data, Elections):
            raise ModelError(f"Compositional needs Elections, not {type(data).__name__}. Make them with ip.Elections.")
        if posterior is not None:
            return Panel(self, data)
        lacking = [level for level in ("election", "district") if self._cannot_vary_by(level, data)]
        no_effects: dict[str, Any] = {f"{level}_effects": None for level in lacking}
        panel = Panel(replace(self, **no_effects), data)
        panel.require_as_meant()
        panel.notes = [
            f"{name}=None: these data could not tell them from the intercept or the errors." for name in no_effects
        ]
        return panel

    def _cannot_vary_by(self, level: str, data: Elections) -> bool:
        """Only the default effects are left out unasked."""
        return getattr(self, f"{level}_effects") == "1" and data.rows[level].nunique() in (1, len(data.rows))
