"""How well a vote model reproduces its data."""

import numpy as np
import pandas as pd
import xarray as xr

from idealpy.analysis.marks import marked_table
from idealpy.analysis.summaries import summarise, vote_draws
from idealpy.data.cells import item_tally
from idealpy.errors import check_count, check_option
from idealpy.models.base import thinned
from idealpy.models.design import Design


@marked_table
def classification(fit: xr.DataTree, by: str | None = None, *, draws: int = 100) -> pd.DataFrame:
    """The share of the votes cast that are predicted correctly, APRE, and the geometric mean probability (GMP).

    `by` is None, "person" or "item". Each vote's probability, given that one was cast, is averaged over `draws`
    draws. APRE is the share of the errors of guessing each item's majority that the model avoids.
    """
    check_option("by", by, (None, "person", "item"))
    check_count("draws", draws, 1)
    design, values = vote_draws(fit)
    values, cast = thinned(values, draws), np.flatnonzero(design.voted)

    def mean_chance(cells: np.ndarray) -> np.ndarray:
        log_chance = design.model.log_probabilities(values, design, cells)[..., : design.n_categories]
        chance = np.exp(np.maximum(log_chance, -700))
        return (chance / np.einsum("snk->sn", chance)[..., None]).mean(axis=0)

    chance = np.concatenate([mean_chance(cast[where]) for where in design.chunks(values, len(cast))])
    outcome, item = design.outcome[cast], design.item[cast]
    tally = item_tally(item, outcome, design.n_items, design.n_categories)
    cells = pd.DataFrame(
        {
            "n_votes": 1,
            "errors": chance.argmax(axis=1) != outcome,
            "minority": tally.argmax(axis=1)[item] != outcome,
            "log_chance": np.log(chance[np.arange(len(cast)), outcome]),
        }
    )
    sums = cells.groupby(design.observations()[by].array[cast] if by else np.zeros(len(cast)), sort=False).sum()
    table = pd.DataFrame(
        {
            "n_votes": sums["n_votes"],
            "correct": 1 - sums["errors"] / sums["n_votes"],
            "apre": 1 - sums["errors"] / sums["minority"].where(sums["minority"] > 0),
            "gmp": np.exp(sums["log_chance"] / sums["n_votes"]),
        }
    )
    return table.rename_axis(by).reset_index(drop=by is None)


@marked_table
def predictive_checks(fit: xr.DataTree, prob: float = 0.9, *, draws: int = 100, seed: int = 0) -> pd.DataFrame:
    """Statistics of the data beside those of `draws` replicated data sets; `outside` marks a miss.

    The checks are each item's "margin" (yeas less nays, over the votes cast; for ratings the mean, from -1 to 1),
    each person's "absence" rate, and each party's "unity" (its members' absolute margin, averaged over the items).
    """
    check_count("draws", draws, 2)
    design, values = vote_draws(fit)
    values, rng = thinned(values, draws), np.random.default_rng(seed)
    replicated = design.replicate_all(values, rng)
    tables = []
    observed, *others = (_statistics(design, outcome) for outcome in (design.outcome, *replicated))
    for check, labels in _labels(design).items():
        table = pd.DataFrame({"check": check, "label": labels, "observed": observed[check]})
        tables.append(table.assign(**summarise(np.array([other[check] for other in others]), prob)))
    table = pd.concat(tables, ignore_index=True)
    return table.assign(outside=~table["observed"].between(table["lower"] - 1e-12, table["upper"] + 1e-12))


def _labels(design: Design) -> dict[str, list[str]]:
    labels = {"margin": list(design.votes.items.index)}
    labels |= {"absence": list(design.votes.persons.index)} if design.model.nonresponse_states() else {}
    parties = [design.votes.parts.parties[k] for k in np.unique(design.cells.party) if k >= 0]
    return labels | ({"unity": parties} if parties else {})


def _statistics(design: Design, outcome: np.ndarray) -> dict[str, np.ndarray]:
    cast = outcome < design.n_categories
    score = np.append(np.linspace(-1, 1, design.n_categories), 0)[outcome]
    shape = len(design.votes.parts.parties) + 1, design.n_items
    place = (design.cells.party + 1).astype(np.intp) * design.n_items + design.item
    total, count = (np.bincount(place, weights, np.prod(shape)).reshape(shape) for weights in (score, cast))
    unity = (np.abs(total) / count.clip(1)).sum(axis=1) / (count > 0).sum(axis=1).clip(1)
    return {
        "margin": total.sum(axis=0) / count.sum(axis=0).clip(1),
        "absence": np.bincount(design.person, ~cast, design.n_persons)
        / np.bincount(design.person, None, design.n_persons).clip(1),
        "unity": unity[1:][np.bincount(design.cells.party + 1, minlength=shape[0])[1:] > 0],
    }
