"""What `export` writes, the readers give back."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import idealpy as ip
from idealpy.data.ids import as_text

pytestmark = pytest.mark.filterwarnings("ignore::idealpy.DataWarning")
ODD = [
    "@ada",
    "'@ada",
    "=1+1",
    "-",
    "+44",
    "-1",
    "NA",
    "007",
    "1.234",
    "#1",
    "a: b",
    '"Q"',
    "a;b|c",
    "'t Hooft",
    "null",
]
names = st.sampled_from(ODD) | st.text(st.characters(categories="LNPS"), min_size=1, max_size=6)
days = st.dates(pd.Timestamp("1789-01-01").date(), pd.Timestamp("2100-01-01").date()).map(pd.Timestamp)


def distinct(values):
    return st.lists(values, min_size=2, max_size=4, unique_by=as_text)


@given(st.data(), distinct(names), distinct(names | days), st.sampled_from([None, [-1, 0, 1], [-2.5, "+", "=", "n/a"]]))
def test_votes_and_their_items(tmp_path_factory, data, persons, items, levels):
    cell = st.sampled_from([*(levels or ["yea", "nay", "abstain"]), "absent"])
    rows = [(person, item, data.draw(cell), data.draw(names | st.none())) for person in persons for item in items]
    frame = pd.DataFrame(rows, columns=["person", "item", "vote", "party"], dtype=object)
    votes = ip.Votes.from_long(frame, person="person", item="item", vote="vote", party="party", levels=levels)
    details = pd.DataFrame({"day": [data.draw(days) for _ in items], "margin": -1.5}, votes.items.index)
    folder = tmp_path_factory.mktemp("export")
    ip.export(votes, folder / "votes.csv")
    ip.export(details, folder / "items.csv")
    again = ip.read_votes(folder / "votes.csv", levels=levels).with_items(folder / "items.csv")
    assert again == votes
    pd.testing.assert_frame_equal(again.items, details, check_dtype=False)


@given(st.data(), distinct(names), distinct(days))
def test_elections(tmp_path_factory, data, districts, elections):
    counts, growth = st.integers(200, 10**6), st.floats(-1, 1).map(lambda value: round(value, 4))
    rows = [(d, e, data.draw(counts), data.draw(counts), data.draw(growth)) for d in districts for e in elections]
    frame = pd.DataFrame(rows, columns=["town", "day", "valid", "absent", "growth"])
    columns = {"district": "town", "election": "day", "parts": ["valid", "absent"]}
    path = tmp_path_factory.mktemp("export") / "results.csv"
    ip.export(ip.Elections(frame, **columns), path)
    again = ip.read_elections(path, **columns, totals="keep")
    pd.testing.assert_frame_equal(again.frame, frame, check_dtype=False)
