"""Files as people save them."""

import functools
import http.server
import threading

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import quick_fit

import idealpy as ip
from idealpy.cli import main
from idealpy.data.poole import parse_ord

pytestmark = pytest.mark.filterwarnings("ignore::idealpy.DataWarning")
LONG = {"person": "person", "item": "item", "vote": "vote"}
NAMES = ["NA", "007", "7", "José Müller", "O'Neil, Jr.", "Zoë; the elder", "Conceição"]


@st.composite
def tables(draw):
    persons, items = draw(st.permutations(NAMES))[: draw(st.integers(2, 7))], draw(st.integers(2, 5))
    cell = st.sampled_from(["yea", "nay", "abstain", "absent", None])
    wide = pd.DataFrame(
        {f"V{j}": draw(st.lists(cell, min_size=len(persons), max_size=len(persons))) for j in range(items)},
        dtype=object,
    )
    return wide.assign(V0="yea").set_axis(pd.Index(persons, name="person"))


@given(
    wide=tables(),
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    ending=st.sampled_from(["", ".gz", ".zip"]),
    seed=st.integers(0, 9),
)
def test_long_wide_transposed_shuffled_and_resaved_forms_agree(
    tmp_path_factory, wide, separator, encoding, ending, seed
):
    expected, path = ip.Votes.from_wide(wide), tmp_path_factory.mktemp("forms") / f"votes.csv{ending}"
    long = expected.to_frame().drop(columns="party").sample(frac=1, random_state=seed)
    assert ip.Votes.from_long(long, **LONG) == expected
    for frame, options in (
        (long, LONG),
        (wide.reset_index(), {}),
        (wide.T.reset_index(names="item"), {"item": "item"}),
    ):
        frame.to_csv(path, sep=separator, encoding=encoding, index=False)
        assert ip.read_votes(path, **options) == expected


@pytest.mark.parametrize("kind", ["xlsx", "dta", "parquet", "csv"])
def test_each_format(votes, kind, tmp_path):
    path, frame = tmp_path / f"votes.{kind}", votes.to_frame()
    write = {
        "xlsx": frame.to_excel,
        "dta": frame.to_stata,
        "parquet": frame.to_parquet,
        "csv": functools.partial(ip.export, votes),
    }
    write[kind](path)
    assert ip.read_votes(path, **LONG, party="party") == votes


def test_titles_empty_rows_notes_and_case(tmp_path):
    path = tmp_path / "votes.csv"
    text = "Votes of the Assembly, 2024\r\n;;\r\n;NAME ;V1;V2;\r\n;Zoé Müller;OUI; non;\r\n"
    text += ";;;;\r\n;René;Non;;\r\n\r\n;Source: the clerk\r\n"
    path.write_text(text, encoding="cp1252", newline="")
    expected = ip.Votes.from_wide(pd.DataFrame({"V1": [1, 0], "V2": [0, None]}, ["Zoé Müller", "René"]), blank="absent")
    assert ip.read_votes(path, person="name", blank="absent") == ip.read_votes(path, blank="absent") == expected


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"person,V1\n", "no rows"),
        (b"person,V1\na,1\nb,0,1\n", "no name"),
        (b"person,V1,V1\na,1,0\n", "repeated"),
        (b"person\nc\n", "one column"),
    ],
)
def test_a_bad_file_names_its_cause(content, cause, tmp_path):
    (tmp_path / "votes.csv").write_bytes(content)
    with pytest.raises(ip.DataError, match=cause):
        ip.read_votes(tmp_path / "votes.csv", person="person")


@pytest.mark.parametrize(
    ("row", "options"),
    [("1.200;800;0,5", {}), ("1,200;800;0.5", {}), ("1 200;800;,5", {}), ("1.200;800;", {"decimal": ","})],
)
def test_decimal_commas_and_thousands(row, options, tmp_path):
    path, columns = tmp_path / "results.csv", {"district": "dept", "election": "day", "parts": ["valid", "absent"]}
    path.write_text(f"dept;day;valid;absent;growth\n01;24.04.2022;{row}\n2A;24.04.2022;900;100;1\n")
    data = ip.read_elections(path, **columns, **options)
    assert data.shares.loc[("01", "2022-04-24"), "valid"] == 0.6
    assert options or data.frame["growth"][0] == 0.5


def test_missing_rows_are_absences_only_within_a_span():
    days = ["01.02.2020", "15.01.2020", "20.03.2020", "10.04.2020"]
    rows = [("US", k, day, "yes") for k, day in enumerate(days)] + [("NA", 1, days[1], "no"), ("NA", 2, days[2], "no")]
    frame = pd.DataFrame(rows, columns=["person", "item", "day", "vote"])
    votes = ip.Votes.from_long(frame, **LONG, blank="absent_in_office", order="day")
    assert votes.to_frame().query("vote == 'absent'")[["person", "item"]].to_numpy().tolist() == [["NA", "0"]]
    with pytest.raises(ip.DataError, match="order="):
        ip.Votes.from_long(frame, **LONG, blank="absent_in_office")


def test_namesakes_are_pointed_out_only_if_they_never_vote_together():
    frame = pd.DataFrame(
        {"v": [1, None, 1, 0], "w": [None, 0, 1, 0]}, ["Dr. Zoë Mayer", "Zoe Mayer", "Jo A. Lee", "Jo B. Lee"]
    )
    with pytest.warns(ip.DataWarning, match="Zoe Mayer"):
        votes = ip.Votes.from_wide(frame)
    assert (len(votes.lookalikes()), votes.shape[0]) == (1, 4)


ORD = "1144970041 0ALABAMA 20001SESSIONS   1629\n1144030081 0ALASKA  10001MUÑOZ      6170\n"


def test_ord_counts_characters_and_paired_votes(tmp_path):
    (tmp_path / "votes.ord").write_text(ORD, encoding="utf-8")
    votes = ip.read_voteview(tmp_path / "votes.ord")
    assert list(votes.persons.index) == ["SESSIONS (R AL)", "MUÑOZ (D AK)"]
    assert votes.counts().tolist() == [3, 2, 1, 1, 1]
    assert ip.read_voteview(tmp_path / "votes.ord", paired="absent").counts()["absent"] == 2


@given(st.integers(0, len(ORD)), st.integers(0, 3), st.text(max_size=3))
def test_a_damaged_ord_is_read_whole_or_refused(position, length, insertion):
    try:
        table = parse_ord(ORD[:position] + insertion + ORD[position + length :])
    except ip.DataError:
        return
    assert table.notna().all(axis=None)
    assert table.filter(like="V").max(axis=None) <= 9


def test_the_command_takes_the_same_options(votes, tmp_path):
    votes.to_frame().replace({"yea": "1", "nay": "2", "absent": "4"}).to_csv(tmp_path / "votes.tsv", sep="\t")
    words = "--person person --item item --vote vote --party party --codes yea=1 nay=2 absent=0,4 --model binary"
    assert main(["fit", str(tmp_path / "votes.tsv"), "--out", str(tmp_path), *words.split()]) == 0
    assert ip.data_of(ip.load(tmp_path / "fit.nc")) == votes


def test_downloads_are_cached_and_a_bad_one_replaces_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("IDEALPY_CACHE", str(tmp_path / "cache"))
    files = {
        "votes": "congress,chamber,rollnumber,icpsr,cast_code\n7,Senate,1,10,1\n7,Senate,1,11,6\n",
        "members": 'icpsr,bioname,party_code,state_abbrev\n10,"ADAMS, J",1,MA\n11,"BURR, A",13,NY\n',
        "rollcalls": "congress,chamber,rollnumber,date\n7,Senate,1,1801-12-07\n",
    }
    for kind, text in files.items():
        (tmp_path / kind).mkdir()
        (tmp_path / kind / f"S007_{kind}.csv").write_text(text)
    with http.server.HTTPServer(
        ("127.0.0.1", 0), functools.partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        download = functools.partial(ip.download_voteview, url=f"http://127.0.0.1:{server.server_port}")
        first = download(7, "Senate")
        (tmp_path / "votes/S007_votes.csv").write_text("<html>Please sign in</html>")
        with pytest.raises(ip.DataError, match=r"not a Voteview votes file|no rows"):
            download(7, "senate", refresh=True)
        with pytest.raises(ip.DataError, match="404"):
            download(8, "senate")
        server.shutdown()
    assert download(7, "senate") == first
    assert first.items["date"].dt.year.item() == 1801


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("party,a,b\nX,y,n\nX,y,y\nY,n,y\n", {"party": "party"}),
        ("a,b\ny,n\ny,y\nn,y\n", {}),
        (",a,b\n1,y,n\n2,y,y\n3,n,y\n", {}),
    ],
)
def test_persons_with_no_names_are_numbered(text, options, tmp_path):
    (tmp_path / "votes.csv").write_text(text)
    votes = ip.read_votes(tmp_path / "votes.csv", **options)
    assert list(votes.persons.index) == ["1", "2", "3"]
    assert list(votes.persons) == list(options)
    assert votes.counts().tolist() == [4, 2, 0, 0, 0]


@pytest.mark.parametrize(
    "days",
    [
        ("2019-03-31T23:30:00+01:00", "2019-07-01T00:30:00+02:00"),
        ("3/31/19", "7/1/19"),
        ("31.03.19", "01.07.19"),
        ("31-Mar-19", "01-Jul-19"),
    ],
)
def test_summer_time_and_short_years(days, tmp_path):
    (tmp_path / "votes.csv").write_text(f"person,item,day,vote\na,1,{days[0]},yea\na,2,{days[1]},nay\n")
    votes = ip.read_votes(tmp_path / "votes.csv", **LONG, info="day").with_periods("day", "Q")
    assert votes.items["period"].tolist() == ["2019Q1", "2019Q3"]


def test_details_from_a_file_and_a_vote_with_no_party(tmp_path):
    (tmp_path / "votes.csv").write_text("person,item,vote,bloc\n007,1,yea,X\n007,2,absent,\n7,1,nay,Y\n")
    (tmp_path / "members.csv").write_text("Person;Party;born\n7;Oak;1950\n007;Elm;1960\n")
    votes = ip.read_votes(tmp_path / "votes.csv", **LONG, party="bloc")
    assert votes.by_group("party").to_frame()["person"].tolist() == ["X", "Y", "X"]
    details = votes.with_persons(tmp_path / "members.csv").persons
    assert details.to_dict("list") == {"party": ["Elm", "Oak"], "born": [1960, 1950]}


def test_an_exam_puts_the_best_pupil_at_the_high_end():
    rng = np.random.default_rng(0)
    ability = np.linspace(3, -3, 20)
    right = rng.logistic(size=(20, 25)) < ability[:, None] - rng.normal(size=25)
    exam = ip.Votes.from_wide(pd.DataFrame(right.astype(int)), levels=[0, 1])
    with pytest.raises(ip.ModelError, match=r"Use ip\.Binary"):
        ip.fit(exam, "ordinal")
    fit = quick_fit(exam, "binary")
    assert np.corrcoef(ip.ideal_points(fit)["estimate"], right.sum(axis=1))[0, 1] > 0.95
    assert ip.loo(fit).elpd > right.size * np.log(0.5)
    assert (ip.item_parameters(fit)["discrimination"] > 0).all()
