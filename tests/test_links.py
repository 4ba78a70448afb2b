"""Groups that hang together by too little are refused; strays and firm links are not."""

import numpy as np
import pandas as pd
import pytest
from support import MILD

import idealpy as ip
from studies import links
from studies.chambers import roll_calls


def sitting(x, n_items, name, seed=0, **columns):
    """A long table of the votes of the persons in `x`, a Series, on new items."""
    cells = roll_calls(x.to_numpy(), n_items, np.random.default_rng(seed))
    table = pd.DataFrame(cells, x.index.rename("person"), [f"{name}{j}" for j in range(n_items)])
    return table.melt(var_name="item", value_name="vote", ignore_index=False).reset_index().assign(**columns)


def members(letter, count=30):
    return pd.Series(np.linspace(-1.5, 1.5, count), [f"{letter}{k:02}" for k in range(count)])


def joined(*sittings, **options):
    return ip.Votes.from_long(pd.concat(sittings), person="person", item="item", vote="vote", **options)


A, B = members("A"), members("B", 20)
SPREAD = A.iloc[[0, 7, 15, 22, 29]]


@pytest.mark.parametrize("count", [1, 2, 4])
def test_too_few_persons_in_common_are_named(count):
    votes = joined(sitting(A, 120, "a"), sitting(pd.concat([B, SPREAD[:count]]), 80, "b", 1))
    with pytest.raises(ip.DataError, match=rf"(?s){30 - count} persons: A.*20 persons: B.*the persons? .*A00"):
        ip.fit(votes, "binary")


def test_too_few_items_in_common_are_named():
    votes = joined(sitting(A, 120, "a"), sitting(B, 80, "b", 1), sitting(pd.concat([A, B]), 1, "both", 0))
    with pytest.raises(ip.DataError, match=r"(?s)30 persons: A.*20 persons: B.*the item both0\."):
        ip.fit(votes, "binary")


def test_links_must_be_well_measured_and_distinct():
    visit = sitting(pd.concat([B, A[::3]]), 80, "b", 1)
    brief = visit[visit["person"].str.startswith("B") | (np.arange(len(visit)) % 31 == 0)]
    with pytest.raises(ip.DataError, match="each with about 20 divided votes"):
        ip.fit(joined(sitting(A, 120, "a"), brief), "binary")
    alike = pd.Series(0.2, [f"C{k}" for k in range(6)])
    with pytest.raises(ip.DataError, match="too close together"):
        ip.fit(joined(sitting(pd.concat([A, alike]), 120, "a"), sitting(pd.concat([B, alike]), 80, "b", 1)), "binary")


@pytest.mark.parametrize(
    "bridge", [sitting(pd.concat([B, SPREAD]), 80, "c", 2), sitting(pd.concat([A, B]), 12, "both", 2)]
)
def test_firm_links_are_accepted(bridge):
    assert ip.Binary().bind(joined(sitting(A, 120, "a"), sitting(B, 80, "b", 1), bridge)).n_persons == 50


def test_a_thin_link_between_periods_names_them():
    chambers = [A, A, pd.concat([B, A[:1]]), B]
    votes = joined(*(sitting(x, 40, f"t{t}-", t, year=2000 + t) for t, x in enumerate(chambers)), info="year")
    with pytest.raises(ip.DataError, match=r"(?s)periods 2000, 2001.*periods 2002, 2003.*the person A00"):
        ip.fit(votes.with_periods("year"), ip.Binary(dynamics=ip.RandomWalk()))


def test_stray_raters_do_not_stop_a_fit():
    model = ip.Ordinal(priors=MILD | {"log_gap_mean": ip.Normal(0, 0.1)})
    frame = ip.simulate(model, persons=400, items=80, levels=3, observations=2000, seed=1).data.to_frame()
    apart = [("S1", "own", "1"), ("S2", "own", "3")]
    hanging = [("H1", "V01", "1"), ("H1", "theirs", "1"), ("H2", "theirs", "2")]
    strays = pd.DataFrame(apart + hanging, columns=["person", "item", "vote"])
    design = ip.Ordinal().bind(joined(frame, strays, levels=[1, 2, 3]))
    assert [label for _, label, reason in design.dropped if "shares no item" in reason] == ["S1", "S2"]
    assert {"H1", "H2"} <= set(design.votes.persons.index)


@pytest.mark.parametrize("make", [links.republicans_twice, links.two_halves])
def test_a_senate_that_hangs_by_one_link_is_refused(real, make):
    with pytest.raises(ip.DataError, match="no firm common scale"):
        ip.fit(make(1, np.random.default_rng(0)), "binary")


@pytest.mark.parametrize("dims", [1, 2])
def test_the_supreme_court_holds_together_through_its_turnover(real, dims):
    assert ip.Binary(dims=dims, dynamics=ip.RandomWalk()).bind(real.supreme_court()).n_persons == 45
