"""Each piece of advice in a reader's error leads to the right data. It is taken from the message where it can be."""

import ast
import re
import zipfile

import pandas as pd
import pytest
from test_archives import EXPECTED, R_FILES

import idealpy as ip

LONG = {"person": "p", "item": "i", "vote": "v"}
PARTS = {"district": "town", "parts": ["valid", "absent"]}


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_text(text, encoding=encoding)
        return tmp_path / "table.csv"

    return save


def advice(error, option):
    """The first value that a message gives for an option."""
    (text,) = re.search(rf"""{option}=(\{{.*?\}}|\[.*?\]|'.*?'|".*?"|[\d.]*\d|\w+)""", str(error.value)).groups()
    return {option: ast.literal_eval(text)}


def following(read, path, options, *names):
    """What is read once the advice on those options is taken."""
    with pytest.raises(ip.DataError) as error:
        read(path, **options)
    for name in names:
        options = options | advice(error, name)
    return read(path, **options)


@pytest.mark.parametrize(
    ("text", "options", "name", "shape", "counts"),
    [
        ("p,female,a,b\nA,1,yea,nay\nB,0,nay,nay\n", {}, "info", (2, 2), [1, 3, 0, 0, 0]),
        ("p,age,town,a\nA,50,Ely,yea\nB,60,Rye,nay\n", {"info": "age"}, "info", (2, 1), [1, 1, 0, 0, 0]),
        (
            "i,day,title,A,B\n1,2020-01-05,Roads,y,n\n2,2020-01-06,Ports,n,n\n",
            {"item": "i"},
            "info",
            (2, 2),
            [1, 3, 0, 0, 0],
        ),
        ("p,id,a,b\nLee,1,y,\nLee,2,,n\nKim,3,n,n\n", {"info": "id"}, "person", (3, 2), [1, 3, 0, 0, 2]),
        ("p,id,i,v\nLee,1,a,y\nLee,2,b,n\nKim,3,a,n\n", LONG | {"info": "id"}, "person", (3, 2), [1, 2, 0, 0, 3]),
        ("p,a,b\nA,Z,N\nB,P,Z\n", {"codes": {"yea": "Z", "nay": "P"}}, "codes", (2, 2), [2, 1, 0, 1, 0]),
        ("p,i,v\nA,a,yes\nB,a,away\nC,a,ill\n", LONG, "codes", (3, 1), [1, 0, 0, 2, 0]),
        ("p,a,b\nA,1,4\nB,2,5\nC,4,1\nD,5,2\n", {}, "codes", (4, 2), [2, 2, 0, 2, 2]),
        ("p,a,b\nA,1,4\nB,2,5\nC,4,1\nD,5,2\n", {}, "levels", (4, 2), [2, 2, 0, 2, 2, 0, 0]),
        ("p,i,v\nA,a,1\nB,a,2\nC,a,99\n", LONG | {"levels": [1, 2]}, "codes", (3, 1), [1, 1, 1, 0]),
        ("p,Roads,,Ports\n,1st,2nd,1st\nA,y,n,y\nB,n,n,y\n", {}, "header_rows", (2, 3), [3, 3, 0, 0, 0]),
    ],
)
def test_votes(saved, text, options, name, shape, counts):
    votes = following(ip.read_votes, saved(text), options, name)
    assert (votes.shape, votes.counts().tolist()) == (shape, counts)


def test_a_row_of_totals_among_votes(saved):
    rows = "p,a,b\nA,1,0\nB,1,1\nC,1,1\n"
    with pytest.raises(ip.DataError, match="Row 5 may be a total"):
        ip.read_votes(saved(rows + "All,3,2\n"))
    assert ip.read_votes(saved(rows)).counts().tolist() == [5, 1, 0, 0, 0]


def test_where_the_votes_start(saved):
    votes = following(ip.read_votes, saved("Ames       110\nDistrict 12010\n"), {}, "votes_from")
    assert votes.to_frame().groupby("person")["vote"].agg("".join).to_dict() == {
        "Ames": "yeayeanay",
        "District 12": "nayyeanay",
    }
    votes = following(ip.read_votes, saved("Ames________________YN\nBrun________________NN\n"), {}, "votes_from")
    assert votes.counts().tolist() == [1, 3, 0, 0, 0]


def test_an_encoding(tmp_path):
    (tmp_path / "votes.csv").write_bytes("p,a\nZoé,1\nBo,0\n".encode("cp1252"))
    votes = following(ip.read_votes, tmp_path / "votes.csv", {"encoding": "utf-8"}, "encoding")
    assert list(votes.persons.index) == ["Zoé", "Bo"]


def test_a_sheet_a_file_in_a_zip_and_an_r_object(tmp_path):
    table = pd.read_csv(R_FILES / "write_csv.csv")[["member", "a", "b"]]
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        table.to_excel(book, sheet_name="first", index=False)
        table[:2].to_excel(book, sheet_name="second", index=False)
    assert following(ip.read_votes, tmp_path / "book.xlsx", {}, "sheet") == EXPECTED
    with zipfile.ZipFile(tmp_path / "both.zip", "w") as archive:
        archive.writestr("first.csv", table.to_csv(index=False))
        archive.writestr("second.csv", table[:2].to_csv(index=False))
    for path, options in ((tmp_path / "both.zip", {}), (R_FILES / "workspace.RData", {"info": "bloc"})):
        with pytest.raises(ip.DataError, match="several tables") as error:
            ip.read_votes(path)
        named = re.search(r"as in '(.*)'", str(error.value))[1]
        assert ip.read_votes(named, **options) == EXPECTED


def test_a_rollcall_given_to_another_reader():
    with pytest.raises(ip.DataError, match=r"Read it with ip\.read_votes"):
        ip.read_voteview(R_FILES / "senate.rds")
    with pytest.raises(ip.DataError, match="name only person= and party="):
        ip.read_votes(R_FILES / "senate.rds", vote="cast")
    assert list(ip.read_votes(R_FILES / "senate.rds", person="icpsrLegis", party="party").persons.index) == [
        "101",
        "102",
    ]


def test_missing_ids(saved):
    path = saved("id,name,i,v\n1,Ames,a,y\n2,NA,a,n\n,Ames,b,n\n2,NA,b,y\n")
    with pytest.raises(ip.DataError, match="use a column that is never empty"):
        ip.read_votes(path, **LONG | {"person": "id"})
    with pytest.raises(ip.DataError, match=r"ip\.read_votes does not"):
        ip.Votes.from_long(pd.read_csv(path), **LONG | {"person": "name"})
    assert ip.read_votes(path, **LONG | {"person": "name"}).shape == (2, 2)
    with pytest.warns(ip.DataWarning, match=r"'1 Ames' and 'Ames'.*votes\.rename"):
        votes = ip.read_votes(path, **LONG | {"person": ["id", "name"]})
    assert votes.rename(persons={"Ames": "1 Ames"}).shape == (2, 2)


def test_columns_that_tell_repeats_apart(saved):
    path = saved("p,year,i,v\nA,2020,1,y\nA,2021,1,n\n")
    with pytest.raises(ip.DataError, match="give a list of columns"):
        ip.read_votes(path, **LONG)
    assert ip.read_votes(path, **LONG | {"item": ["year", "i"]}).shape == (1, 2)
    with pytest.raises(ip.DataError, match="needs person=, item= and vote="):
        ip.read_votes(path, person="p", vote="v")
    with pytest.raises(ip.DataError, match="Give vote= too"):
        ip.read_votes(path, person="p", item=["year", "i"])
    path = saved("town,year,round,kind,valid,absent\nA,2020,1,x,60,40\nA,2020,2,x,70,30\n")
    with pytest.raises(ip.DataError, match="the year and the round"):
        ip.read_elections(path, **PARTS, election="year")
    with pytest.raises(ip.DataError, match="list of columns that tells them apart"):
        ip.read_elections(path, district="town", election="year", part="kind", count="valid")
    assert ip.read_elections(path, **PARTS, election=["year", "round"]).shares["valid"].tolist() == [0.6, 0.7]


def test_blanks_and_their_order(saved):
    path = saved(
        "p,i,day,v\nA,a,01/02/2024,y\nA,b,02/01/2024,n\nA,c,03/01/2024,n\nB,a,01/02/2024,y\nB,c,03/01/2024,y\n"
    )
    options = LONG | {"blank": "absent_in_office"}
    with pytest.raises(ip.DataError, match="needs order="):
        ip.read_votes(path, **options)
    day_first = following(ip.read_votes, path, options | {"order": "day"}, "dayfirst")
    assert day_first.items["day"].dt.month.tolist() == [2, 1, 1]
    assert day_first.counts()["absent"] == 0
    assert ip.read_votes(path, **options, order="day", dayfirst=False).counts()["absent"] == 1
    with pytest.raises(ip.DataError, match='use blank="absent"'):
        ip.read_votes(path, **LONG, codes={"absent": ""})
    assert ip.read_votes(path, **LONG, blank="absent").counts()["absent"] == 1


@pytest.mark.parametrize(
    ("text", "options", "names"),
    [
        ("town,valid,absent\nA,600,400\nB,1800,200\nYhteensä,2400,600\n", PARTS, ["totals"]),
        ("town,valid,absent\nA,600,400\nB,1800,200\nTotal abroad,24,6\n", PARTS, ["totals"]),
        ("town,kind,n\nA,valid,600\nA,absent,400\nB,valid,1800\nB,absent,200\n", PARTS, ["part", "count"]),
        ("town,valid,absent\nA,600,400\nB,4.5,0\n", PARTS, ["zeros"]),
        ("town,roll,valid,absent\nA,1001,600,400\nB,2000,1800,200\n", PARTS | {"total": "roll"}, ["tolerance"]),
    ],
)
def test_elections(saved, text, options, names):
    assert following(ip.read_elections, saved(text), options, *names).shares["valid"].tolist() == [0.6, 0.9]


def test_a_district_that_happens_to_be_a_sum(saved):
    path = saved("town,valid,absent\nA,600,400\nB,1800,200\nC,2400,600\n")
    with pytest.raises(ip.DataError, match=r'4 \(C\).*totals="keep"'):
        ip.read_elections(path, **PARTS)
    assert len(ip.read_elections(path, **PARTS, totals="keep").rows) == 3


def test_a_stacked_header_names_its_columns(saved):
    path = saved("town;valid;;absent;\n;list;seat;list;seat\nA;60;1;40;1\nB;90;1;10;1\n")
    with pytest.raises(ip.DataError, match="'valid list', 'valid seat', 'absent list'") as error:
        ip.read_elections(path, **PARTS)
    data = ip.read_elections(path, district="town", parts=["valid list", "absent list"], **advice(error, "header_rows"))
    assert data.shares["valid list"].tolist() == [0.6, 0.9]


def test_percentages_that_leave_a_part_out(saved):
    path = saved("town,all,valid,null\nA,100,60.5,1.5\nB,100,90,2\n")
    with pytest.raises(ip.DataError, match="give total="):
        ip.read_elections(path, district="town", parts=["valid", "null"])
    parts = {"valid": "valid", "null": "null", "absent": None}
    assert ip.read_elections(path, district="town", parts=parts, total="all").shares["absent"].tolist() == [0.38, 0.08]


def test_a_predictor_with_an_unclear_mark_stops_only_a_formula_that_uses_it(saved):
    path = saved("town,valid,absent,size\nA,60,40,1.250\nB,90,10,2.500\nC,70,30,875\nD,55,45,3.125\n")
    data = ip.read_elections(path, **PARTS)
    assert ip.Compositional("1").bind(data).n_observations == 4
    with pytest.raises(ip.DataError, match=r'decimal="\." or decimal=","'):
        ip.fit(data, ip.Compositional("size"))
    assert ip.read_elections(path, **PARTS, decimal=",").frame["size"].tolist() == [1250, 2500, 875, 3125]
    assert ip.read_elections(path, **PARTS, decimal=".").frame["size"].tolist() == [1.25, 2.5, 875, 3.125]
