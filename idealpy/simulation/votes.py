"""Roll calls and ratings drawn from a vote model."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr
from scipy.optimize import brentq

from idealpy.data.cells import Cells
from idealpy.data.codes import ROLL_CALL, level_names
from idealpy.data.frames import Parts, show_party
from idealpy.data.party_lines import FREE, NAY_LINE, WITHHOLD, YEA_LINE
from idealpy.data.votes import Votes
from idealpy.errors import ModelError, check_count, check_option
from idealpy.models.base import Draws
from idealpy.models.design import Design
from idealpy.models.vote_model import VoteModel
from idealpy.simulation import rosas


@dataclass(frozen=True)
class Simulation[Data]:
    """Made-up data, and the parameters that made them, named as in a posterior."""

    data: Data
    truth: xr.Dataset


def simulate_votes(
    model: VoteModel,
    rng: np.random.Generator,
    *,
    persons: int | None = None,
    items: int = 100,
    legislature: str = "prior",
    nonresponse: float | None = None,
    missingness: str | None = None,
    levels: int | None = None,
    observations: int | None = None,
    periods: int = 1,
) -> Simulation[Votes]:
    check_option("legislature", legislature, ("prior", "rosas"))
    persons = rosas.PERSONS if persons is None else persons
    check_count("persons", persons, 2)
    check_count("periods", periods, 1)
    check_count("items", items, periods)
    if nonresponse is not None and not 0 < nonresponse < 1:
        raise ModelError(f"nonresponse is a share of the cells, between 0 and 1, not {nonresponse!r}.")
    if missingness and (model.nonresponse_states() or nonresponse is None or levels):
        raise ModelError(
            "missingness= removes a share nonresponse= of the votes that ip.Binary() or ip.Ordinal() makes."
        )
    if nonresponse and not missingness and not model.nonresponse_states():
        raise ModelError(f"{type(model).__name__} makes no non-response of its own. Name a process with missingness=.")

    template = _template(persons, items, levels, observations, rng)
    template = _with_details(template, periods, rng)
    model = model.for_simulation(template)
    design = Design(model, template)
    truth = design.draw_prior(rng)
    if legislature == "rosas":
        template, truth = rosas.legislature(design, truth, rng)
        design = Design(model, template)
        # Its parties are new, and its lines leave no vote free.
        truth |= {name: values for name, values in design.draw_prior(rng.spawn(1)[0]).items() if "party" in name}
        truth = {name: truth[name] for name in design.variables}
    if nonresponse and not missingness:
        truth = _at_rate(design, truth, nonresponse)
    state = design.states(design.replicate_all(truth, rng)[0])
    if missingness and nonresponse:
        state = rosas.remove_votes(
            missingness, state, truth["ideal_point"][0, design.row, 0], design.person, nonresponse, rng
        )
    data = Votes(replace(template.parts, cells=replace(template.cells, state=state)))
    return Simulation(data, design.label(model.derived(truth, design), 1).squeeze(["chain", "draw"]))


def _template(
    persons: int, items: int, levels: int | None, observations: int | None, rng: np.random.Generator
) -> Votes:
    """Who is asked what, in two parties whose lines owe nothing to anyone's views. The states are to be filled in."""
    if observations is None:
        place = np.arange(persons * items)
    elif not 0 < observations <= persons * items:
        raise ModelError(f"observations must be from 1 to {persons * items:,}, the number of cells.")
    else:
        place = np.sort(rng.choice(persons * items, observations, replace=False, shuffle=False))
    item, person = (part.astype(np.int32) for part in np.divmod(place, persons))
    party = person % 2
    lines = rng.choice(np.array([YEA_LINE, NAY_LINE, FREE, WITHHOLD], np.int8), (2, items), p=[0.4, 0.4, 0.15, 0.05])
    cells = Cells(person, item, np.zeros(len(place), np.int8), party, lines[party, item])
    tables = (
        pd.DataFrame(index=pd.Index([f"{letter}{k:0{len(str(count))}}" for k in range(1, count + 1)], name=kind))
        for kind, letter, count in (("person", "P", persons), ("item", "V", items))
    )
    names = level_names(range(1, levels + 1)) if levels else ROLL_CALL
    return Votes(show_party(Parts(cells, next(tables), next(tables), ("A", "B"), names)))


def _with_details(template: Votes, periods: int, rng: np.random.Generator) -> Votes:
    """Add a covariate for persons and one for items; and periods, in which people come and go."""
    parts, (n_persons, n_items) = template.parts, template.shape
    detail = rng.spawn(1)[0]
    parts = replace(
        parts,
        persons=parts.persons.assign(age=detail.normal(50, 10, n_persons).round()),
        items=parts.items.assign(salience=detail.normal(size=n_items).round(2)),
    )
    if periods == 1:
        return Votes(parts)
    period, cohort = np.arange(n_items) * periods // n_items, np.arange(n_persons) // 2 % 3
    first = np.where(cohort == 1, detail.integers(0, periods // 2 + 1, n_persons), 0)
    last = np.where(cohort == 2, detail.integers(periods // 2, periods, n_persons), periods)
    when, who = period[parts.cells.item], parts.cells.person
    cells = parts.cells.take((first[who] <= when) & (when <= last[who]))
    return Votes(replace(parts, cells=cells, items=parts.items.assign(period=period + 1))).with_periods("period")


def _at_rate(design: Design, truth: Draws, rate: float) -> Draws:
    def excess(amount: float) -> float:
        return design.nonresponse_rate(design.model.more_nonresponse(truth, amount)) - rate

    return design.model.more_nonresponse(truth, brentq(excess, -100, 100, xtol=1e-4))
