"""Which model predicts best, on observations that all of them explain."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr
from scipy.special import logsumexp

from idealpy.analysis.cross_validation import Loo, loo, loo_of
from idealpy.analysis.marks import marked_table
from idealpy.analysis.notes import with_notes
from idealpy.analysis.summaries import pooled_draws
from idealpy.data.codes import NAY, YEA
from idealpy.errors import ModelError
from idealpy.models.base import Draws
from idealpy.models.design import IGNORED, Design
from idealpy.models.panel import Panel

_NEGLIGIBLE = 1e-4  # a share of the cells
_SPELLS = (
    "The hurdle also predicts an absence from the one before it and from the party's, which can decide this ranking. "
    "To compare accounts of ideological absence alone, fit ip.Hurdle(spells=False, party_days=False)."
)


@marked_table
def compare(fits: Mapping[Hashable, xr.DataTree]) -> pd.DataFrame:
    """Rank fits of the same data by leave-one-out predictive density, best first. `basis` says what was predicted.

    Models of non-response are compared on every cell that they all explain. If one ignores what another explains,
    all are compared on the votes that they all explain, given that a vote was cast.
    """
    if not isinstance(fits, Mapping) or len(fits) < 2:
        raise ModelError("compare needs two or more fits, as in {'binary': a, 'hurdle': b}.")
    unpacked = [pooled_draws(fit) for fit in fits.values()]
    designs = [problem for problem, _ in unpacked if isinstance(problem, Design)]
    panels = [problem for problem, _ in unpacked if isinstance(problem, Panel)]
    notes = []
    if len(designs) == len(fits):
        question = _Question.common_to(designs)
        if not question.given_cast and any(map(_knows_of_days_away, designs)) and _differ_in_kind(designs):
            notes.append(_SPELLS)
        cases = zip(fits.values(), designs, unpacked, _shared_cells(designs, question), strict=True)
        results, basis = (
            [question.loo(fit, design, draws, cells) for fit, design, (_, draws), cells in cases],
            question.describe(),
        )
        elpd = np.array([result.pointwise["elpd"] for result in results])
    elif len(panels) == len(fits) and all(_same_shares(panels[0], panel) for panel in panels):
        results, basis = [loo(fit) for fit in fits.values()], "log-ratios of the shares"
        elpd = np.array([result.pointwise.sort_values(["district", "election"])["elpd"] for result in results])
    else:
        raise ModelError("These fits are of different data, so their predictive densities cannot be compared.")
    behind = elpd - elpd[elpd.sum(axis=1).argmax()]
    table = pd.DataFrame(
        {
            "fit": list(fits),
            "elpd": [result.elpd for result in results],
            "se": [result.se for result in results],
            "elpd_diff": behind.sum(axis=1),
            "se_diff": behind.std(axis=1, ddof=1) * np.sqrt(elpd.shape[1]),
            "p": [result.p for result in results],
            "n_unreliable": [result.n_unreliable for result in results],
            "n_observations": elpd.shape[1],
            "basis": basis,
        }
    )
    return with_notes(table.sort_values("elpd", ascending=False, ignore_index=True), notes)


def _knows_of_days_away(design: Design) -> bool:
    return design.has_spells or bool(design.party_days.parties)


def _differ_in_kind(designs: Sequence[Design]) -> bool:
    return len({design.model.name for design in designs}) > 1


@dataclass(frozen=True)
class _Question:
    """What every model is asked to predict: which of `categories`, or else, unless `given_cast`, a non-response."""

    categories: tuple[int, ...]
    given_cast: bool

    @classmethod
    def common_to(cls, designs: Sequence[Design]) -> "_Question":
        kinds = {design.model.categories(design.data) for design in designs}
        # A model that ignores a state spends no probability on it, and would win by about one for each such cell.
        ignored = [np.mean(design.model.outcomes(design.data) == IGNORED) for design in designs]
        states = {frozenset(d.model.categories(d.data) + d.model.nonresponse_states()) for d in designs}
        unfair = len(states) > 1 and max(ignored) > _NEGLIGIBLE
        given_cast = unfair or not all(design.model.nonresponse_states() for design in designs)
        return cls(kinds.pop() if len(kinds) == 1 else (NAY, YEA), given_cast)

    def describe(self) -> str:
        votes = "yeas and nays" if self.categories == (NAY, YEA) else "responses"
        return f"{votes}, given that one was cast" if self.given_cast else f"{votes} and non-response"

    def loo(self, fit: xr.DataTree, design: Design, draws: Draws, cells: np.ndarray) -> Loo:
        own = design.model.categories(design.data)
        asked = np.isin(
            np.arange(len(own) + bool(design.model.nonresponse_states())), [own.index(s) for s in self.categories]
        )

        def densities(where: slice) -> tuple[np.ndarray, np.ndarray | None]:
            outcome = design.outcome[cells[where]]
            everything = design.model.log_probabilities(draws, design, cells[where])
            likelihood = everything[:, np.arange(len(outcome)), outcome]
            if self.given_cast and not asked.all():
                return likelihood, likelihood - logsumexp(everything[..., asked], axis=-1)
            if (~asked).sum() > 1:
                return likelihood, np.where(asked[outcome], likelihood, logsumexp(everything[..., ~asked], axis=-1))
            return likelihood, None

        return loo_of(fit, draws, densities, design.chunks(draws, len(cells)))


def _shared_cells(designs: Sequence[Design], question: _Question) -> list[np.ndarray]:
    """For each design, its own positions of the cells that all explain, in one order."""
    records, positions = [], []
    for design in designs:
        data, cells = design.data, design.data.cells
        person, item = (
            table.index.argsort().argsort()[codes]
            for table, codes in ((data.persons, cells.person), (data.items, cells.item))
        )
        order = np.lexsort((cells.state, person, item))
        records.append(
            [
                data.persons.index.sort_values(),
                data.items.index.sort_values(),
                person[order],
                item[order],
                cells.state[order],
            ]
        )
        kept = (
            data.persons.index.isin(design.votes.persons.index)[cells.person]
            & data.items.index.isin(design.votes.items.index)[cells.item]
        )
        kept &= design.model.outcomes(data) != IGNORED
        wanted = kept & np.isin(cells.state, question.categories) if question.given_cast else kept
        positions.append(np.where(wanted, kept.cumsum() - 1, -1)[order])
    if not all(np.array_equal(a, b) for record in records for a, b in zip(records[0], record, strict=True)):
        raise ModelError("These fits are of different votes, so their predictive densities cannot be compared.")
    return list(np.array(positions)[:, np.min(positions, axis=0) >= 0])


def _same_shares(one: Panel, other: Panel) -> bool:
    first, second = (panel.data.shares.sort_index().sort_index(axis=1) for panel in (one, other))
    return first.index.equals(second.index) and first.columns.equals(second.columns) and np.allclose(first, second)
