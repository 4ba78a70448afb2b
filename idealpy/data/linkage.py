"""Whether the votes hold everyone on one scale."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import scipy.sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import svds

from idealpy.data.cells import Cells
from idealpy.data.structure import components, divided_items
from idealpy.data.votes import Votes
from idealpy.errors import DataError, listing

WELL_MEASURED = 20  # the votes that a link needs on each side to count in full
_VOTES_A_LINKING_VOTE = 50  # of a small group's own, for each that a link needs
_PLENTY = 20  # links, past which none are counted or compared
_STRAY_VOTES, _STRAY_SHARE = 200, 0.05  # a group with no more votes than both is a stray
_FEWEST_TO_COMPARE = 4  # persons, below which their disagreements cannot be told from chance
_DIRECTIONS = 4  # of the pattern of who votes on what, along which a thin link is sought
_NARROW = 0.4  # the largest share of a group's votes that can cross a thin link


def strays(votes: Votes, cast: Cells) -> np.ndarray:
    """The persons in tiny groups that share no vote with the rest. Refuses data with several larger groups.

    `cast` holds the votes on divided items.
    """
    n_persons, n_items = votes.shape
    size = n_persons + n_items
    links = scipy.sparse.coo_array((np.ones(len(cast), bool), (cast.person, cast.item + n_persons)), (size, size))
    group = connected_components(links, directed=False)[1][:n_persons]
    n_votes = np.bincount(group[cast.person], minlength=group.max() + 1)
    large = n_votes > _stray_limit(cast)
    if large.sum() == 1 and n_votes[large].sum() >= 0.8 * len(cast):
        return (n_votes[group] > 0) & ~large[group]
    voters = n_votes[group] > 0
    persons = votes.persons[voters]
    members = sorted(persons.groupby(group[voters]).groups.values(), key=len, reverse=True)
    shown = "".join(f"\n  {len(names):,} persons: {listing(names, 3)}" for names in members[:5])
    raise DataError(
        f"These data have no common scale. They hold {len(members)} groups that share no divided vote:{shown}\n"
        f"Fit one group at a time, for example with {_how_to_select(persons, members[0])}."
    )


def require_firm_links(votes: Votes, cast: Cells, dims: int) -> None:
    """Refuse two groups with so little in common that the priors would place one against the other."""
    voters_an_item = np.median(np.unique(cast.item, return_counts=True)[1])
    # D + 1 links fix a shift and a stretch only if they are exact. A small court cannot have many more.
    needed = int(np.clip(voters_an_item // 2, dims + 1, dims + 4))
    for split in _narrow_splits(votes, cast):
        links = _links(split, cast)
        if links.strength < needed:
            amount = f"{needed} persons or items in common, each with about {WELL_MEASURED} divided votes on both sides"
            raise DataError(_describe(votes, split, links, f"One scale needs at least {amount}."))
        if links.strength < _PLENTY and len(links.items) < needed and not _are_distinct(split, links, cast):
            raise DataError(_describe(votes, split, links, "They stand too close together to set a common unit."))


@dataclass(frozen=True)
class _Split:
    """Which persons and items are in the first of two groups."""

    person: np.ndarray
    item: np.ndarray
    has_votes: np.ndarray  # of each person
    votes_in_smaller: int


@dataclass(frozen=True)
class _Links:
    """The persons and items that account for the votes between two groups, and how many full links they amount to."""

    persons: list[int]
    items: list[int]
    strength: float


def _stray_limit(cast: Cells) -> float:
    return min(_STRAY_VOTES, _STRAY_SHARE * len(cast))


def _narrow_splits(votes: Votes, cast: Cells) -> Iterator[_Split]:
    """Ways to part the data into two groups, neither a stray, with few votes between them."""
    n_persons = votes.shape[0]
    n_votes = np.bincount(cast.person, minlength=n_persons)
    for in_first in _item_splits(votes, cast):
        person = np.bincount(cast.person, in_first[cast.item], n_persons) > n_votes / 2
        by_person, by_item = person[cast.person], in_first[cast.item]
        smaller = min(np.sum(by_person & by_item), np.sum(~by_person & ~by_item))
        crossing = np.sum(by_person != by_item)
        if smaller > _stray_limit(cast) and crossing < _NARROW * (smaller + crossing):
            yield _Split(person, in_first, n_votes > 0, int(smaller))


def _item_splits(votes: Votes, cast: Cells) -> Iterator[np.ndarray]:
    """The narrowest cut along each main direction of correspondence analysis, and the cuts where members change."""
    n_persons, n_items = votes.shape
    by_person, by_item = np.bincount(cast.person, minlength=n_persons), np.bincount(cast.item, minlength=n_items)
    count = min(_DIRECTIONS + 1, int(np.count_nonzero(by_person)) - 1, int(np.count_nonzero(by_item)) - 1)
    if count < 2:
        return
    weight = 1 / np.sqrt(by_person[cast.person] * by_item[cast.item])
    matrix = scipy.sparse.csr_array((weight, (cast.person, cast.item)), (n_persons, n_items))
    left, size, right = svds(matrix, count, rng=np.random.default_rng(0), tol=1e-3)
    # By Cheeger's inequality, a narrow cut needs a large singular value. The largest is the trivial one.
    for k in (k for k in np.argsort(-size)[1:] if size[k] > 1 - 2 * _NARROW / (2 - _NARROW)):
        position = np.concatenate([left[:, k] / np.sqrt(by_person.clip(1)), right[k] / np.sqrt(by_item.clip(1))])
        rank = position.argsort().argsort()
        yield rank[n_persons:] <= _narrowest(
            rank[cast.person], rank[n_persons + cast.item], len(rank), _stray_limit(cast)
        )
    if "period_time" in votes.parts.items:
        time = votes.parts.items["period_time"].to_numpy(float)
        last = pd.Series(time[cast.item]).groupby(cast.person).max()
        yield from (time <= end for end in np.unique(last)[:-1])


def _narrowest(one: np.ndarray, other: np.ndarray, size: int, least: float) -> int:
    """The rank after which the fewest votes cross, for the size of the smaller side. A vote joins two ranks."""
    begun, ended = (
        np.bincount(end, minlength=size).cumsum() for end in (np.minimum(one, other), np.maximum(one, other))
    )
    smaller = np.minimum(ended, len(one) - begun)
    return int(np.argmin(np.where(smaller > least, (begun - ended) / smaller.clip(1), np.inf)))


def _links(split: _Split, cast: Cells) -> _Links:
    """Account for the votes between the groups by the persons and items with the most of them."""
    crossing = cast.take(split.person[cast.person] != split.item[cast.item])
    persons: list[int] = []
    items: list[int] = []
    strength = 0.0
    # A small group's links cannot be as well measured, and need not be.
    enough = min(WELL_MEASURED, split.votes_in_smaller / _VOTES_A_LINKING_VOTE)
    full_for_person, full_for_item = (
        max(1, min(enough, side.sum() / 2, (~side).sum() / 2)) for side in (split.item, split.person)
    )
    while len(crossing) and strength < _PLENTY:
        by_person, by_item = np.bincount(crossing.person), np.bincount(crossing.item)
        if max(by_person.max(), by_item.max()) == 1 and len(crossing) > _PLENTY:
            return _Links(persons, items, strength + len(crossing) / max(full_for_person, full_for_item))
        if by_person.max() >= by_item.max():
            persons.append(int(by_person.argmax()))
            own = crossing.person == persons[-1]
            strength += min(1, own.sum() / full_for_person)
        else:
            items.append(int(by_item.argmax()))
            own = crossing.item == items[-1]
            # An item on which one group is of one mind does not say which way that group points.
            strength += min(1, own.sum() / full_for_item) * (np.ptp(crossing.state[own]) > 0 or own.sum() < 5)
        crossing = crossing.take(~own)
    return _Links(persons, items, strength)


def _are_distinct(split: _Split, links: _Links, cast: Cells) -> bool:
    """Whether the linking persons disagree along a line, on either side, by more than chance would have them.

    With too few persons or votes to tell, they are taken to.
    """
    count = len(links.persons)
    if count < _FEWEST_TO_COMPARE:
        return True
    theirs = cast.take(np.isin(cast.person, links.persons))
    sides = [theirs.take(side[theirs.item]) for side in (split.item, ~split.item)]
    if max(map(len, sides)) < 2 * WELL_MEASURED * count:
        return True
    for own in sides:
        if n_divided := divided_items(own, len(split.item)).sum():
            share = components(own, len(split.person), len(split.item), 1)[1][0]
            by_chance = (1 + np.sqrt(count / n_divided)) ** 2 / (count - 1)  # Marchenko and Pastur's bound
            if share > 1.1 * by_chance:
                return True
    return False


def _describe(votes: Votes, split: _Split, links: _Links, reason: str) -> str:
    persons, items = votes.persons, votes.items
    own = split.has_votes & ~np.isin(np.arange(len(persons)), links.persons)
    lines = ["These data have no firm common scale. They hold two groups:"]
    sides = sorted([(split.person, split.item), (~split.person, ~split.item)], key=lambda side: -side[0][own].sum())
    for in_group, its_items in sides:
        lines.append(f"  {np.sum(in_group & own):,} persons: {listing(persons.index[in_group & own], 3)}")
        if "period" in items:
            periods = items[its_items].sort_values("period_time")["period"].unique()
            lines[-1] += f"; in period{'s' * (len(periods) > 1)} {listing(periods)}"
    named = []
    if links.persons:
        named.append(f"the person{'s' * (len(links.persons) > 1)} {listing(persons.index[links.persons])}")
    if links.items:
        named.append(f"the item{'s' * (len(links.items) > 1)} {listing(items.index[links.items])}")
    lines.append(f"They are linked only by {' and '.join(named) or 'scattered votes'}. {reason}")
    larger = persons.index[sides[0][0] & own]
    lines.append(f"Add links, or fit one group at a time, for example with {_how_to_select(persons[own], larger)}.")
    return "\n".join(lines)


def _how_to_select(persons: pd.DataFrame, group: pd.Index) -> str:
    inside = persons.index.isin(group)
    for column in persons if inside.any() else ():
        value = persons[column][inside].iloc[0]
        if isinstance(value, str) and ((persons[column] == value) == inside).all():
            return f"votes.select(persons=votes.persons[{column!r}] == {value!r})"
    return f"votes.select(persons=[{listing(map(repr, group[:2]))}, ...])"
