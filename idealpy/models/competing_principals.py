"""The competing-principals model: people stay away rather than vote against their party."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from idealpy.data import party_lines
from idealpy.data.party_lines import FREE, NAY_LINE, WITHHOLD, YEA_LINE
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_option, listing
from idealpy.models.base import Draws, StanInputs, Where
from idealpy.models.design import Design
from idealpy.models.links import LOGISTIC_SLOPE, density_at, log_cdf, quantile
from idealpy.models.nonresponse import AttendanceModel
from idealpy.models.priors import Normal, PositiveNormal
from idealpy.models.rescaling import Rescaling
from idealpy.models.scoring import Scoring

SITUATIONS = ("disagree", "agree", "free", "withhold")


@dataclass(frozen=True, kw_only=True)
class CompetingPrincipals(AttendanceModel):
    """A person casts their own choice with one probability if it agrees with the party line, and another if not.

    `lines="recorded"` takes the lines from `Votes.with_party_lines`. `"majority"` calls each party's members in turn,
    and gives each the side that leads among those called before. The default is the first where lines are recorded.
    """

    lines: str | None = None

    name = "competing_principals"
    may_be_positive = ("agreement",)

    def __post_init__(self) -> None:
        check_option("lines", self.lines, (None, "recorded", "majority"))
        super().__post_init__()

    @property
    def has_line_pull(self) -> bool:
        """A line taken from the votes predicts a choice even where nobody is loyal, and needs a term for that."""
        return self.lines == "majority"

    def default_priors(self) -> dict[str, Any]:
        own = {"turnout": Normal(0, 2), "agreement": Normal(0, 2), "line_pull": Normal(0, 0.5)}
        return super().default_priors() | own

    def unused_priors(self) -> dict[str, str]:
        own = {"line_pull": 'it needs lines="majority"'} if self.lines == "recorded" else {}
        return super().unused_priors() | own

    def resolve(self, votes: Votes) -> tuple[Self, list[str]]:
        _, notes = super().resolve(votes)
        if (votes.cells.party < 0).all():
            raise ModelError("CompetingPrincipals needs parties. Read the data with party=, or use ip.Hurdle().")
        model = replace(self, lines=self.lines or ("recorded" if votes.cells.line.any() else "majority"))
        if not np.isin(model.lines_of(votes), (YEA_LINE, NAY_LINE)).any():
            raise ModelError(f'With lines="{model.lines}" no party has a line. Give them with votes.with_party_lines.')
        if model.lines == "majority" and (loose := party_lines.independents(votes.parts.parties)):
            notes.append(f"Taken as independents, with no line: {listing(loose)}.")
        return model, notes if self.lines else [f'lines="{model.lines}".', *notes]

    def for_simulation(self, template: Votes) -> Self:
        priors = {name: prior for name, prior in (self.priors or {}).items() if name != "line_pull"}
        return replace(super().for_simulation(template), lines="recorded", priors=priors)

    def annotate(self, votes: Votes) -> Votes:
        return Votes(replace(votes.parts, cells=replace(votes.cells, line=self.lines_of(votes))))

    def lines_of(self, votes: Votes) -> np.ndarray:
        return party_lines.from_majorities(votes.parts) if self.lines == "majority" else votes.cells.line

    def variables(self, design: Design) -> dict[str, tuple[str, ...]]:
        kind = situations(design.cells.line, True)
        present = ["disagree", "agree", *(SITUATIONS[k] for k in (2, 3) if (kind == k).any())]
        scalars = [f"turnout_{name}" for name in present] + ["line_pull"] * self.has_line_pull
        return super().variables(design) | {"turnout": ("situation",)} | dict.fromkeys(scalars, ())

    def coordinates(self) -> dict[str, list[str]]:
        return {"situation": list(SITUATIONS)}

    def add_inputs(self, inputs: StanInputs, design: Design) -> None:
        line, cast = design.cells.line, design.voted
        whipped = np.isin(line, (YEA_LINE, NAY_LINE))
        silent = np.concatenate([np.flatnonzero(~cast & whipped), np.flatnonzero(~cast & ~whipped)])
        self.add_cell_lists(inputs, design, silent)
        situation = situations(line, (design.outcome == 1) == (line == YEA_LINE))
        rough, prior = design.add_sides(inputs, [design.vote_events()]), design.priors["turnout"]
        turnout = np.full(4, quantile(cast.mean(), self.link))
        scoring = self.start_attendance(design, rough, turnout=turnout, line_pull=np.array(0.0))
        for _ in range(6):
            precision = np.array(
                [scoring.improve("turnout", k, prior.mean, prior.sd, np.eye(4)[k])[k] for k in range(4)]
            )
            self.improve_attendance(inputs, scoring)
        inputs.data |= {
            "cast_situation": situation[cast] * design.n_items + design.item[cast] + 1,
            "n_whipped": (~cast & whipped).sum(),
            "silent_line": _sides(line[~cast & whipped]),
            "unwhipped_situation": situation[~cast & ~whipped] + 1,
            "agreement_positive": int(isinstance(design.priors["agreement"], PositiveNormal)),
            "turnout_centre": scoring.point["turnout"][0],
            "turnout_spread": (precision + prior.sd**-2) ** -0.5,
        }
        inputs.add_raw("turnout", 4)
        self._add_line_pull(inputs, design, scoring)

    def _add_line_pull(self, inputs: StanInputs, design: Design, scoring: Scoring) -> None:
        inputs.data |= {"pulled": int(self.has_line_pull), "line_pull_scaling": [0, 0]}
        inputs.add_raw("line_pull", int(self.has_line_pull))
        if self.has_line_pull:
            prior, cast = design.priors["line_pull"], design.voted
            spread = (scoring.improve("line_pull", 0, prior.mean, prior.sd).item() + prior.sd**-2) ** -0.5
            # The votes cast fix the sum of the pull and of the log ratio of the turnouts.
            turnout = scoring.point["turnout"][0, :2].mean()
            on_turnouts = -density_at(turnout, self.link) / np.exp(log_cdf(turnout, self.link))
            inputs.data["line_pull_scaling"] = [spread, on_turnouts / LOGISTIC_SLOPE[self.link]]
            inputs.data["cast_agreement"] = _sides(design.cells.line[cast]) * (2 * design.outcome[cast] - 1)

    def under_priors(self, draws: Draws, design: Design) -> Draws:
        turnout = draws["turnout"]
        own = {"turnout": turnout[:, [0, 2, 3]], "agreement": turnout[:, 1] - turnout[:, 0]}
        return super().under_priors(draws, design) | own

    def derived(self, draws: Draws, design: Design) -> Draws:
        """Add each situation's turnout as a probability, for the average person on the average item."""
        chance = dict(zip(SITUATIONS, np.exp(log_cdf(draws["turnout"], self.link)).T, strict=True))
        return draws | {f"turnout_{name}": p for name, p in chance.items() if f"turnout_{name}" in design.variables}

    def log_probabilities(self, draws: Draws, design: Design, cells: Where) -> np.ndarray:
        line = design.cells.line[cells]
        eta = design.predictor(draws, cells)
        if self.has_line_pull:
            eta += draws["line_pull"][:, None] * _sides(line)
        choice = log_cdf(np.stack([-eta, eta], axis=-1), self.link)
        situation = situations(line[:, None], line[:, None] == [NAY_LINE, YEA_LINE])
        turnout = draws["turnout"][:, situation] - np.expand_dims(self.away(draws, design, cells), -1)
        unseen = choice + log_cdf(-turnout, self.link)
        return np.concatenate(
            [choice + log_cdf(turnout, self.link), np.logaddexp(unseen[..., :1], unseen[..., 1:])], axis=-1
        )

    def rescale(self, draws: Draws, change: Rescaling, design: Design) -> Draws:
        draws, mean = self.centre_propensities(super().rescale(draws, change, design))
        return self.derived(draws | {"turnout": draws["turnout"] - mean[:, None]}, design)

    def draw_prior(self, design: Design, rng: np.random.Generator) -> Draws:
        turnout = design.priors["turnout"].draw(rng, (1, 4))
        turnout[:, 1] = turnout[:, 0] + design.priors["agreement"].draw(rng)
        return super().draw_prior(design, rng) | {"turnout": turnout}

    def more_nonresponse(self, draws: Draws, amount: float) -> Draws:
        return draws | {"turnout": draws["turnout"] - amount}


def _sides(line: np.ndarray) -> np.ndarray:
    """+1 for a line to vote yea, -1 for nay, and otherwise 0."""
    return (line == YEA_LINE).astype(np.int8) - (line == NAY_LINE)


def situations(line: np.ndarray, agrees: np.ndarray | bool) -> np.ndarray:
    """Positions in SITUATIONS."""
    return np.select([line == WITHHOLD, line <= FREE], [3, 2], np.asarray(agrees, dtype=int))
