"""Chambers whose truth is known, made with NumPy alone. Each function returns votes and the true ideal points."""

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

import idealpy as ip

STEADY = {  # persons, the sd of the discriminations, and the items of each period
    "25 items a period": (60, 2, [25] * 8),
    "60 steep items": (60, 4, [60] * 8),
    "20 to 150 items": (40, 4, np.linspace(20, 150, 8).round().astype(int)),
}


def two_parties(size, rng):
    """Ideal points at ±0.85, with sd 0.5 within each party; and the parties."""
    right = rng.permutation(size) < size / 2
    return rng.normal(np.where(right, 0.85, -0.85), 0.5), np.where(right, "Right", "Left")


def roll_calls(x, n_items, rng, steepness=3.0):
    slope, midpoint = rng.normal(0, steepness, n_items), rng.normal(0, 0.7, n_items)
    yea = rng.random((len(x), n_items)) < expit(slope * (x[:, None] - midpoint))
    return np.where(yea, "yea", "nay").astype(object)


def as_votes(cells, x, party):
    persons = [f"P{k:03}" for k in range(len(cells))]
    frame = pd.DataFrame(cells, persons, [f"V{k:04}" for k in range(cells.shape[1])])
    return ip.Votes.from_wide(frame.assign(party=party), party="party"), pd.Series(x, persons)


def record_of(votes, rng, most_persons=None, most_items=None):
    """A real chamber's cells. A subset keeps a run of successive items, and so the spells."""
    table = votes.to_frame().pivot(index="person", columns="item", values="vote")[votes.items.index]
    first = rng.integers(max(1, table.shape[1] - (most_items or table.shape[1])))
    table = table.iloc[:, first : first + (most_items or table.shape[1])].dropna(how="all")
    return table.sample(min(most_persons or len(table), len(table)), random_state=rng).to_numpy(object, na_value=None)


def overlaid(record, rng, *, states=("absent",), ideological_share=0.0):
    """Votes from made-up ideal points, with a real record's non-response and turnover, which owe them nothing."""
    x, party = two_parties(len(record), rng)
    cells = roll_calls(x, record.shape[1], rng)
    avoidable = rng.random(record.shape[1]) < ideological_share
    cells[avoidable & _avoids(x, record.shape[1], 2.5, rng)] = "absent"
    real = np.isin(record.astype(str), [*states, "None"])
    return as_votes(np.where(real, record, cells), x, party)


def ideological(rng, persons=102, items=430):
    """Weak votes, and absences that all come from ideology."""
    x, party = two_parties(persons, rng)
    cells = roll_calls(x, items, rng, steepness=1)
    cells[_avoids(x, items, 1.5, rng)] = "absent"
    return as_votes(cells, x, party)


def _avoids(x, n_items, difficulty, rng):
    return rng.random((len(x), n_items)) < expit(np.outer(x, rng.normal(0, 1.5, n_items)) - difficulty)


def absent_at_random(persons, items, rate, rng):
    """`rate` is a number, or a function of the parties that gives one for each cell."""
    x, party = two_parties(persons, rng)
    cells = roll_calls(x, items, rng)
    cells[rng.random(cells.shape) < (rate(party) if callable(rate) else rate)] = "absent"
    return as_votes(cells, x, party)


def with_abstentions(persons, items, rng):
    x, party = two_parties(persons, rng)
    cells = roll_calls(x, items, rng)
    cells[rng.random(cells.shape) < 0.05] = "abstain"
    cells[rng.random(cells.shape) < expit(rng.normal(-2, 0.7, (persons, 1)))] = "absent"
    return as_votes(cells, x, party)


def whipped(persons, items, rng):
    """Turnout is 0.85 for those who agree with most of their party, and 0.5 for those who do not."""
    x, party = two_parties(persons, rng)
    cells = roll_calls(x, items, rng)
    yea = pd.DataFrame(cells == "yea")
    agrees = (yea == (yea.groupby(party).transform("mean") > 0.5)).to_numpy()
    cells[rng.random(cells.shape) > np.where(agrees, 0.85, 0.5)] = "absent"
    return as_votes(cells, x, party)


def government_and_opposition(rng, persons=50, items=120):
    """The opposition is away more, and on some days most of one party is, whatever is put to the vote."""

    def rate(party):
        days = np.arange(items) // 5
        away_day = {name: (rng.random(days.max() + 1) < 0.15)[days] for name in ("Left", "Right")}
        habit = np.where(party == "Left", -0.6, -1.4) + rng.normal(0, 0.3, persons)
        return ndtr(habit[:, None] + 1.5 * np.array([away_day[name] for name in party]))

    return absent_at_random(persons, items, rate, rng)


def small_parties(rng, persons=48, items=120):
    """Parties of four neighbours, each with a habit of attendance."""
    x = np.sort(rng.normal(size=persons))
    party = np.arange(persons) // 4
    cells = roll_calls(x, items, rng)
    cells[rng.random(cells.shape) < ndtr(rng.normal(-0.9, 0.4, party.max() + 1))[party, None]] = "absent"
    return as_votes(cells, x, [f"Party {k}" for k in party])


def turnover(rng, persons=60, items=120):
    """Half of the members serve briefly, and everyone's attendance falls as their term ends."""
    x, party = two_parties(persons, rng)
    cells, time = roll_calls(x, items, rng), np.arange(items)
    brief = np.arange(persons) % 2 == 0
    first = np.where(brief, rng.integers(0, items - 30, persons), 0)[:, None]
    last = np.where(brief[:, None], first + 30, items)
    cells[rng.random(cells.shape) < np.where(last - time < 10, 0.5, 0.1)] = "absent"
    cells[(time < first) | (time >= last)] = None
    return as_votes(cells, x, party)


def steady(persons, steepness, items_by_period, rng, step=0.25):
    """Everyone moves, and each period is standardised again. Items have the columns `forward` and `backward`."""
    x, blocks = rng.normal(size=persons), []
    for count in items_by_period:
        x = x + rng.normal(0, step, persons)
        x = (x - x.mean()) / x.std()
        blocks.append(roll_calls(x, count, rng, steepness))
    votes, last = as_votes(np.hstack(blocks), x, "All")
    period = np.repeat(np.arange(len(blocks)), items_by_period)
    return votes.with_items(pd.DataFrame({"forward": period, "backward": -period}, votes.items.index)), last
