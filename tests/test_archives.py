"""R, SPSS, Stata, fixed-width text and zips, as replication archives hold them."""

import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import idealpy as ip

R_FILES = Path(__file__).parent / "r_files"
CAST = pd.DataFrame({"a": [1, 0, 1], "b": [0, 1, None]}, pd.Index(["Ames", "Brun", "Cole"], name="member"))
EXPECTED = ip.Votes.from_wide(CAST)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("wide.rda", {"info": "bloc"}),
        ("workspace.RData/cast", {}),
        ("workspace.RData", {"person": "member", "item": "bill", "vote": "cast"}),
        ("matrix.rds", {}),
        ("row_names.rds", {}),
        ("haven.rds", {}),
        ("haven.rds", {"codes": {"yea": 1, "nay": 0}}),
        ("write_table.txt", {}),
        ("write_csv.csv", {"person": "member", "info": "bloc"}),
    ],
)
def test_what_r_saves(name, options):
    assert ip.read_votes(R_FILES / name, **options) == EXPECTED


def test_r_matrices_with_no_names_dates_and_elections():
    numbered = ip.Votes.from_wide(CAST.set_axis([1, 2, 3]).set_axis([1, 2], axis=1))
    assert ip.read_votes(R_FILES / "bare_matrix.rds") == numbered
    votes = ip.read_votes(R_FILES / "workspace.RData", person="member", item="bill", vote="cast", info="day")
    assert votes.items["day"].tolist() == [pd.Timestamp("2020-01-31"), pd.Timestamp("2020-07-01")]
    results = ip.read_elections(
        R_FILES / "workspace.RData", district="ward", election="year", parts=["valid", "absent"]
    )
    assert results.shares["valid"].tolist() == [0.6, 0.9]


def test_a_list_of_rollcalls_is_joined_by_name():
    votes = ip.read_votes(R_FILES / "sessions.rda")
    assert votes.shape == (3, 4)
    assert votes.select(persons="Cole").to_frame()["vote"].tolist() == ["yea", "absent", "yea", "absent"]


@pytest.mark.parametrize("options", [{}, {"party": "party"}, {"codes": {"abstain": [7]}}])
def test_a_senates_own_codes_apply_and_its_president_stays_out(options):
    votes = ip.read_votes(R_FILES / "senate.rds", **options)
    assert list(votes.persons.index) == ["AMES (D AL)", "BRUN (R AK)"]
    assert votes.to_frame()["vote"].tolist() == ["yea", "nay", "nay", "abstain" if "codes" in options else "absent"]
    assert votes.parts.positive_party == "R"


@pytest.mark.parametrize("kind", ["sav", "dta"])
@pytest.mark.parametrize("codes", [None, {"yea": [1], "nay": [2], "abstain": [8]}])
def test_value_labels_or_their_numbers(kind, codes, tmp_path):
    frame = pd.DataFrame({"member": [1, 2, 3], "bloc": [1, 2, 1], "a": [1, 2, 8]})
    labels = {"bloc": {1: "Left", 2: "Right"}, "a": {1: "For", 2: "Against", 8: "Abstained"}}
    labels["member"] = {1: "Ames", 2: "Brun", 3: "Cole"}
    path = tmp_path / f"votes.{kind}"
    if kind == "sav":
        pyreadstat.write_sav(frame, str(path), variable_value_labels=labels, missing_ranges={"a": [8]})
    else:
        frame.to_stata(path, value_labels=labels, write_index=False)
    cells = ip.read_votes(path, party="bloc", codes=codes).to_frame()
    assert cells["vote"].tolist() == ["yea", "nay", "abstain"]
    assert cells["person"].tolist() == ["Ames", "Brun", "Cole"]
    assert cells["party"].tolist() == ["Left", "Right", "Left"]


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("dataverse.tab", 'member\ta\tb\n"Ames"\t1\t0\n"Brun"\t0\t1\n"Cole"\t1\t\n', {}),
        ("rows.tsv", '"a"\t"b"\n"Ames"\t1\t0\n"Brun"\t0\t1\n"Cole"\t1\tNA\n', {}),
        ("ending.csv", "member,a,b\nAmes,1,0,\nBrun,0,1,\nCole,1,,\n", {}),
        (
            "long.csv",
            '"p","i","v"\n"1","Ames","a",1\n"2","Brun","a",0\n"3","Cole","a",1\n"4","Ames","b",0\n"5","Brun","b",1\n',
            {"person": "p", "item": "i", "vote": "v"},
        ),
    ],
)
def test_text_layouts(name, text, options, tmp_path):
    (tmp_path / name).write_text(text)
    assert ip.read_votes(tmp_path / name, **options) == EXPECTED


def test_a_digit_for_each_vote(tmp_path):
    (tmp_path / "votes.dat").write_text("Ames, J. R. 1690\nVan der Brun6611\n")
    votes = ip.read_votes(tmp_path / "votes.dat", codes={"yea": 1, "nay": 6, "absent": 9, "ineligible": 0})
    assert list(votes.persons.index) == ["Ames, J. R.", "Van der Brun"]
    assert votes.counts().tolist() == [3, 3, 0, 1, 1]


def test_a_zip_gives_the_file_that_is_asked_for(tmp_path):
    with zipfile.ZipFile(tmp_path / "archive.zip", "w") as archive:
        archive.writestr("README.txt", "Votes, members, and more")
        archive.writestr("__MACOSX/data/._votes.csv", b"\0\5")
        archive.writestr("data/votes.csv", CAST.to_csv())
    assert ip.read_votes(tmp_path / "archive.zip") == EXPECTED
    with zipfile.ZipFile(tmp_path / "archive.zip", "a") as archive:
        archive.writestr("data/bills.csv", "bill,title\na,Roads\n")
        archive.write(R_FILES / "workspace.RData", "all.RData")
    assert ip.read_votes(tmp_path / "archive.zip/all.RData/cast") == EXPECTED
    assert ip.read_votes(tmp_path / "archive.zip", person="member") == EXPECTED
    with pytest.raises(ip.DataError, match=r"no file 'votes\.csv'\. Did you mean .*'data/votes\.csv'"):
        ip.read_votes(tmp_path / "archive.zip/votes.csv")
