"""Every public data set loads, with the counts that a plain tally of its cells gives."""

import bz2
import csv
import gzip
from collections import Counter

import pandas as pd
import pytest

import idealpy as ip

pytestmark = pytest.mark.filterwarnings("ignore::idealpy.DataWarning")
CASTS = {"yea": "123", "nay": "456", "abstain": "78", "absent": "9"}


def rows(path, delimiter=",", encoding="utf-8"):
    with {".gz": gzip.open, ".bz2": bz2.open}.get(path.suffix, open)(path, "rt", encoding=encoding, newline="") as file:
        return list(csv.reader(file, delimiter=delimiter))


def check(votes, values, meanings):
    tally = Counter(values)
    expected = {state: sum(tally[value] for value in meanings.get(state, ())) for state in votes.counts().index[:-1]}
    assert votes.counts().to_dict() == expected | {
        "ineligible": votes.shape[0] * votes.shape[1] - sum(expected.values())
    }


@pytest.mark.parametrize("name", ["H114_votes.ord", "S114_votes.ord", "sen113kh.ord"])
def test_ord(real, name):
    lines = (real.DATA / "congress" / name).read_text(encoding="utf-8").splitlines()
    check(
        ip.read_voteview(real.DATA / "congress" / name),
        "".join(line[36:] for line in lines if line[8:10] != "99"),
        CASTS,
    )


def test_the_senates_three_forms_agree(real):
    folder, expected = real.DATA / "congress", real.senate()
    assert ip.read_voteview(folder / "S114_votes.ord", folder / "S114_members.csv") == expected
    assert ip.read_voteview(folder / "S114_votes.ord").persons["state"].sort_values().tolist() == sorted(
        expected.persons["state"]
    )

    def cast(votes):
        cells = votes.to_frame().join(votes.persons["icpsr"], on="person").join(votes.items["rollnumber"], on="item")
        return set(cells.query("vote in ['yea', 'nay']")[["icpsr", "rollnumber", "vote"]].itertuples(index=False))

    assert cast(ip.read_votes(folder / "S114_rollcall.rda")) == cast(expected)


def test_other_voteview_files(real):
    folder = real.DATA / "congress"
    house = ip.read_voteview(
        folder / "H119_votes.csv.gz", folder / "H119_members.csv", folder / "H119_rollcalls.csv", presidents=True
    )
    check(house, (row[4] for row in rows(folder / "H119_votes.csv.gz")), CASTS)
    stata = pd.read_stata(folder / "sen111kh.dta").query("state != 99").iloc[:, 9:]
    check(ip.read_voteview(folder / "sen111kh.dta"), map(str, stata.to_numpy().ravel()), CASTS)


def test_european_parliament(real):
    path, codes = (
        real.DATA / "european_parliament/ep1.csv",
        {"yea": ["1"], "nay": ["2"], "abstain": ["3"], "absent": ["0", "4"]},
    )
    votes = ip.read_votes(
        path, person="MEPID", party="EPG", info=["MEPNAME", "MS", "NP"], codes=codes | {"ineligible": [5]}
    )
    check(votes, (cell for row in rows(path)[1:] for cell in row[5:]), codes)
    assert ip.read_votes(path.with_name("rc_ep.rda"), person="MEPID", party="EPG", codes={"abstain": [3]}) == votes


def test_brazil(real):
    folder = real.DATA / "brazil_chamber"
    options = {"person": "POLITICO", "item": "ID_VOTACAO", "vote": "VOTO", "party": "PARTIDO"}
    with pytest.raises(ip.DataError, match=r"OBSTRUCAO \(8,402 cells\), PRESIDENTE"):
        ip.read_votes(folder / "Votos_Lula2.csv.bz2", **options)
    votes = ip.read_votes(
        folder / "Votos_Lula2.csv.bz2", **options, codes={"absent": "OBSTRUCAO", "ineligible": "PRESIDENTE"}
    )
    words = {"yea": ["SIM"], "nay": ["NAO"], "abstain": ["ABSTENCAO"], "absent": ["NAO VOTOU", "OBSTRUCAO"]}
    check(votes, (row[2] for row in rows(folder / "Votos_Lula2.csv.bz2", ";")), words)
    deputies = [row for row in rows(folder / "brvotes2003-leaders.csv")[1:] if not row[1].startswith("zz.")]
    check(
        real.brazil_2003(),
        (cell for row in deputies for cell in row[4:]),
        {"yea": "1", "nay": "2", "abstain": "3", "absent": "45"},
    )
    one_vote = ip.read_votes(folder / "impeachment-dilma.csv", header=False, party=2, info=[3])
    assert one_vote.counts().tolist() == [367, 137, 7, 2, 0]


def test_bundestag_and_its_two_spellings(real):
    path = real.DATA / "bundestag/term20.csv.gz"
    with pytest.warns(ip.DataWarning, match="'DIE LINKE.' and 'Die Linke'"):
        votes = ip.read_votes(path, person="Bezeichnung", item="item", vote="vote", party="Fraktion/Gruppe")
    words = {"yea": ["ja"], "nay": ["nein"], "abstain": ["Enthaltung"], "absent": ["nichtabgegeben"]}
    check(votes, (row[-1] for row in rows(path)), words)
    assert {"Dr. Zoe Mayer", "Tilman Moritz Kuban"} <= set(votes.lookalikes().to_numpy().ravel())
    assert votes.shape == (769, 129)


def test_tunisia(real):
    path = real.DATA / "tunisia/ANC_votes.csv"
    votes = ip.read_votes(path, party="bloc", blank="absent_in_office")
    spans = ["".join(cell[:1] or " " for cell in row[2:]).strip() for row in rows(path, encoding="cp1252")[1:]]
    check(votes, "".join(spans), {"yea": "p", "nay": "c", "abstain": "a", "absent": " "})
    assert "Congrès Pour La République" in set(votes.persons["party"])
    with pytest.raises(ip.DataError, match=r"ARP\.dta is damaged"):
        ip.read_votes(path.with_name("all_legislators_ARP.dta"))


def test_switzerland(real):
    sheet = pd.read_excel(next((real.DATA / "switzerland").iterdir()), header=None)
    words = {
        "yea": ["Ja"],
        "nay": ["Nein"],
        "abstain": ["Enthaltung"],
        "absent": ["Hat nicht teilgenommen", "Entschuldigt"],
    }
    check(real.swiss_council(), sheet.loc[9:].to_numpy().ravel(), words)


def test_michigans_two_chambers_are_refused(real):
    path = real.DATA / "michigan/votes.csv.gz"
    votes = ip.read_votes(path, person="people_id", item="roll_call_id", vote="vote_desc")
    check(votes, (row[-1] for row in rows(path)), {"yea": ["Yea"], "nay": ["Nay"], "absent": ["Absent", "NV"]})
    votes = votes.with_persons(pd.read_csv(path.with_name("people.csv")))
    with pytest.raises(ip.DataError, match=r"(?s)2 groups.*votes.persons\['role'\] == 'Rep'"):
        ip.fit(votes, "binary")


def test_court_and_ratings(real):
    path = real.DATA / "supreme_court/votes.csv"
    court = ip.read_votes(path, person="justice", item="case", vote="vote", info="term", codes={"yea": 1, "nay": -1})
    check(court, (row[-1] for row in rows(path)), {"yea": ["1"], "nay": ["-1"]})
    assert court.items["term"].max() == 2013
    path = real.DATA / "ratings/insteval.csv.gz"
    ratings = ip.read_votes(path, person="s", item="d", vote="y", levels=range(1, 6))
    check(ratings, (row[-1] for row in rows(path)), {level: level for level in "12345"})


def test_elections(real):
    parts = {"valid": "valid", "invalid": "blank_null", "absent": None}
    path = real.DATA / "elections/france_departments.csv"
    france = ip.read_elections(path, district="dept", election=["year", "round"], parts=parts, total="registered")
    pd.testing.assert_frame_equal(france.shares, real.french_departments()[0].shares)
    assert {"01", "2A"} <= set(france.rows["district"])
    parts = {"valid": "valid", "invalid": ["blank", "null"], "absent": "absent"}
    options = {"district": "state", "election": "year", "parts": parts, "total": "registered"}
    with pytest.raises(ip.DataError, match="do not add up"):
        ip.read_elections(path.with_name("brazil_states.csv"), **options)
    assert len(ip.read_elections(path.with_name("brazil_states.csv"), **options, tolerance=0.001).rows) == 189
