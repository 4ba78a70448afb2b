"""Voteview's and Poole's files, for any Congress."""

import numpy as np
import pandas as pd
import pytest
from support import chamber, quick_fit

import idealpy as ip

MEMBERS = pd.DataFrame(
    [
        (24, "President", 99875, "USA", 555, "HEAD, A.", "H1", 0),
        (24, "Senate", 11, "AL", 555, "AMES, J.", "A1", 0),
        (24, "Senate", 12, "OH", 1275, "BRUN, K.", "B1", 0),
        (24, "House", 13, "ME", 555, "COLE, L.", "C1", 4),
        (24, "House", 14, "VT", 26, "DUNN, M.", "D1", 2),
        (25, "Senate", 11, "AL", 100, "AMES, J.", "A1", 0),
        (25, "Senate", 7712, "OH", 29, "BRUN, K.", "B1", 0),
        (25, "Senate", 13, "ME", 100, "COLE, L.", "C1", 0),
    ],
    columns=["congress", "chamber", "icpsr", "state_abbrev", "party_code", "bioname", "bioguide_id", "district_code"],
)
VOTES = pd.concat(
    MEMBERS[["congress", "chamber", "icpsr"]]
    .replace("President", "Senate")
    .assign(rollnumber=number, cast_code=np.roll([1, 1, 6, 1, 6, 1, 6, 1], number - 1))
    for number in (1, 2)
)


def parties(votes):
    return votes.to_frame().groupby("person")["party"].agg(lambda names: list(names.unique())).to_dict()


def test_a_congress_and_a_chamber_are_picked_with_their_own_details(tmp_path):
    VOTES.assign(chamber=[name.upper() if k % 2 else name for k, name in enumerate(VOTES["chamber"])]).to_csv(
        tmp_path / "votes.csv", index=False
    )
    MEMBERS.to_csv(tmp_path / "members.csv", index=False)
    votes = ip.read_voteview(tmp_path / "votes.csv", tmp_path / "members.csv", congress=24, chamber="senate")
    assert list(votes.items.index) == ["S24-1", "S24-2"]
    assert votes.persons["party"].to_dict() == {
        "AMES (Jackson AL)": "Jackson",
        "BRUN (Anti-Jackson OH)": "Anti-Jackson",
    }
    assert ip.read_voteview(VOTES, MEMBERS, congress=24, chamber="House").persons["district_code"].tolist() == [4, 2]
    with pytest.raises(ip.DataError, match=r"no congress 26\. They have 24, 25"):
        ip.read_voteview(VOTES, MEMBERS, congress=[25, 26])
    with pytest.raises(ip.DataError, match="lacks Congress 25"):
        ip.read_voteview(VOTES, MEMBERS.query("congress == 24"))


def test_ids_as_a_spreadsheet_leaves_them():
    marked = VOTES.assign(icpsr=VOTES["icpsr"].map("{:,}".format), chamber=VOTES["chamber"] + ".")
    assert ip.read_voteview(marked, MEMBERS) == ip.read_voteview(VOTES, MEMBERS)
    with pytest.raises(ip.DataError, match="not 'Sen'"):
        ip.read_voteview(VOTES.replace("Senate", "Sen"))
    with pytest.raises(ip.DataError, match="no chamber"):
        ip.read_voteview(VOTES.replace("House", None))


def test_all_congresses_at_once_are_the_same_as_each_in_turn():
    whole = ip.read_voteview(VOTES, MEMBERS)
    assert whole == ip.Votes.concat([ip.read_voteview(VOTES, MEMBERS, congress=number) for number in (24, 25)])
    assert parties(whole) == {
        "AMES (D AL)": ["Jackson", "D"],
        "BRUN (Whig OH)": ["Anti-Jackson", "Whig"],
        "COLE (D ME)": ["Jackson", "D"],
        "DUNN (Anti-Masonic VT)": ["Anti-Masonic"],
    }
    assert ip.read_voteview(VOTES, MEMBERS, switchers="split").shape[0] == 5


def test_a_periods_row_has_that_congresss_details(tmp_path):
    frame = chamber(12, 40, blank=0)[0].to_frame()
    number = frame["item"].str[1:].astype(int)
    casts = pd.DataFrame(
        {
            "congress": 100 + number // 20,
            "chamber": "House",
            "rollnumber": number % 20 + 1,
            "icpsr": frame["person"].str[1:].astype(int) + 1,
            "cast_code": frame["vote"].map({"yea": 1, "nay": 6, "absent": 9}),
        }
    )
    members = casts[["congress", "icpsr"]].drop_duplicates()
    members = members.assign(
        bioname="N" + members["icpsr"].astype(str),
        state_abbrev="OH",
        party_code=np.where(members["icpsr"] > members["congress"] - 94, 200, 100),
        district_code=members["congress"] - 90,
    )
    pieces = [ip.read_voteview(casts, members, congress=number) for number in (100, 101)]
    for votes in (ip.Votes.concat(pieces), ip.read_voteview(casts, members)):
        ip.save(quick_fit(votes.with_periods("congress"), ip.Binary(dynamics=ip.RandomWalk())), tmp_path / "fit.nc")
        rows = ip.ideal_points(ip.load(tmp_path / "fit.nc")).query("icpsr == '7'")
        assert rows[["period", "party", "district_code"]].to_numpy().tolist() == [[100, "R", 10], [101, "D", 11]]


@pytest.mark.parametrize("high", [0, 1])
@pytest.mark.parametrize("by", ["party", "score"])
def test_the_direction_is_nominates(by, high):
    """The smaller party is at the high end, or else the one party's members with the higher scores."""
    votes, truth = chamber(blank=0)
    truth = truth if high else -truth
    frame = votes.to_frame()
    casts = pd.DataFrame(
        {"icpsr": frame["person"], "rollnumber": frame["item"].str[1:], "congress": 7, "chamber": "House"}
    )
    members = pd.DataFrame({"icpsr": votes.persons.index, "bioname": votes.persons.index, "state_abbrev": "VA"})
    if by == "party":
        members = members.assign(party_code=np.where(truth > 1.4, 1, 13))
    else:
        members = members.assign(party_code=13, nominate_dim1=truth / 2)
    read = ip.read_voteview(casts.assign(cast_code=frame["vote"].map({"yea": 1, "nay": 6, "absent": 9})), members)
    assert np.corrcoef(ip.ideal_points(quick_fit(read, "binary"))["estimate"], truth)[0, 1] > 0.9


def pooles(votes=("V1", "V2", "V3"), **changes):
    people = {
        "cong": 110,
        "id": [11, 12, 13],
        "state": [41, 81, 61],
        "dist": 0,
        "lstate": ["ALABAMA", "ALASKA", "ARIZONA"],
    }
    people |= {"party": [100, 200, 100], "eh1": 0, "eh2": 1, "name": ["AMES", "BRUN", "COLE"]}
    frame = pd.DataFrame(people | dict(zip(votes, ([1, 6, 0], [6, 9, 0], [1, 1, 0]), strict=True)))
    return frame.drop(columns=[old for old, new in changes.items() if new is None]).rename(columns=changes)


@pytest.mark.parametrize(
    ("frame", "numbers"),
    [
        (pooles(), [1, 2, 3]),
        (pooles(["V2", "V5", "V9"]), [2, 5, 9]),
        (pooles(dist=None), [1, 2, 3]),
        (pooles(["var10", "var11", "var12"], cong="congress"), [1, 2, 3]),
        (pooles(["var9", "var10", "var11"], dist=None, id="idno", lstate="statenm"), [1, 2, 3]),
        (pooles(["var12", "var13", "var20"]), [3, 4, 11]),
    ],
)
def test_pooles_layouts(frame, numbers, tmp_path):
    frame.to_stata(tmp_path / "votes.dta", write_index=False)
    rollcalls = pd.DataFrame({"congress": 110, "chamber": "Senate", "rollnumber": range(1, 12)})
    votes = ip.read_voteview(tmp_path / "votes.dta", rollcalls=rollcalls.assign(bill=rollcalls["rollnumber"] * 10))
    assert votes.items["bill"].to_dict() == {f"S110-{k}": 10 * k for k in numbers}
    assert votes.counts().tolist() == [3, 2, 0, 1, 3]
    assert votes.persons["party"].to_dict() == {"AMES (D AL)": "D", "BRUN (R AK)": "R", "COLE (D AZ)": "D"}


def test_a_switcher_in_pooles_files_is_one_person():
    frame = pooles().assign(
        id=[14910, 12, 94910], name=["AMES", "BRUN", "AMES"], state=[41, 81, 41], party=[200, 200, 100]
    )
    votes = ip.read_voteview(frame.assign(V3=[9, 1, 6]))
    assert parties(votes)["AMES (D AL)"] == ["R", "D"]
    assert votes.select(persons=94910).to_frame()["vote"].tolist() == ["yea", "nay", "nay"]
