"""Public records that the benchmarks, studies and tests read. None of them is part of the project."""

import os
import warnings
from pathlib import Path

import pandas as pd

import idealpy as ip

DATA = Path(os.environ.get("IDEALPY_DATA", Path(__file__).parents[2] / "shared" / "data"))


def senate():
    return ip.read_voteview(*(DATA / f"congress/S114_{part}.csv" for part in ("votes", "members", "rollcalls")))


def european_parliament():
    return ip.Votes.from_wide(
        pd.read_csv(DATA / "european_parliament/ep1.csv"),
        person="MEPID",
        party="EPG",
        info=["MEPNAME", "MS", "NP"],
        codes={"yea": [1], "nay": [2], "abstain": [3], "absent": [0, 4], "ineligible": [5]},
    )


def bundestag():
    frame = pd.read_csv(DATA / "bundestag/term20.csv.gz")
    with warnings.catch_warnings(action="ignore", category=ip.DataWarning):
        votes = ip.Votes.from_long(frame, person="Bezeichnung", item="item", vote="vote", party="Fraktion/Gruppe")
    return votes.rename(parties={"DIE LINKE.": "Die Linke"})


def brazil_2003():
    frame = pd.read_csv(DATA / "brazil_chamber/brvotes2003-leaders.csv")
    whips = frame["name"].str.startswith("zz.")
    codes = {"yea": [1], "nay": [2], "abstain": [3], "absent": [4, 5]}
    votes = ip.Votes.from_wide(frame[~whips], person="id", party="party", info=["name", "state"], codes=codes)
    lines = frame[whips].filter(like="vote.").set_axis(frame["name"][whips].str.removeprefix("zz."))
    codes = {"yea": [1], "nay": [2], "withhold": [5], "free": [3, 4]}
    return votes.with_party_lines(lines.drop(["GOV", "MINORIA"]), codes)


def lecture_ratings():
    frame = pd.read_csv(DATA / "ratings/insteval.csv.gz")
    return ip.Votes.from_long(frame, person="s", item="d", vote="y", levels=[1, 2, 3, 4, 5])


def simulated_ratings():
    """The size of Kubinec's coffee reviews."""
    priors = {"discrimination": ip.Normal(0, 1), "difficulty": ip.Normal(0, 1), "log_gap_mean": ip.Normal(0, 0.1)}
    model = ip.Ordinal(priors=priors | {"log_gap_sd": ip.Normal(0.3, 0.05)})
    return ip.simulate(model, persons=11_269, items=429, levels=5, observations=50_000, seed=1).data


def brazil_states():
    frame = pd.read_csv(DATA / "elections/brazil_states.csv")
    parts = {"valid": "valid", "invalid": ["blank", "null"], "absent": "absent"}
    model = ip.Compositional("log(registered) + log(seats) + I(year >= 2002)")
    return ip.Elections(frame, district="state", election="year", parts=parts), model


def french_departments():
    frame = pd.read_csv(DATA / "elections/france_departments.csv", dtype={"dept": str})
    parts = {"valid": "valid", "invalid": "blank_null", "absent": None}
    data = ip.Elections(frame, district="dept", election=["year", "round"], parts=parts, total="registered")
    return data, ip.Compositional("C(round) + log(registered) + year")


def five_parties():
    priors = {"intercept": ip.Normal(0, 0.7), "coefficient": ip.Normal(0, 0.3), "nu": ip.Gamma(20, 4)}
    priors |= dict.fromkeys(("error_sd", "election_sd", "district_sd"), ip.HalfT(30, 0.4))
    formula = "urbanization + growth"
    made = ip.simulate(ip.Compositional(formula, priors=priors), districts=60, elections=8, parts=5, seed=1)
    return made.data, ip.Compositional(formula)


def many_districts(districts):
    made = ip.simulate(ip.Compositional.katz(), preset="katz", districts=districts, elections=7, seed=1)
    return made.data, ip.Compositional("illiteracy + urbanization + feap + growth")


def supreme_court():
    frame = pd.read_csv(DATA / "supreme_court/votes.csv")
    votes = ip.Votes.from_long(
        frame, person="justice", item="case", vote="vote", info="term", codes={"yea": [1], "nay": [-1]}
    )
    return votes.with_periods("term")


def house():
    return ip.read_voteview(DATA / "congress/H114_votes.ord", DATA / "congress/H114_members.csv")


def rehnquist_court():
    """The nine justices of 1994 to 2004. One who sat a case out counts as absent."""
    frame = pd.read_csv(DATA / "supreme_court/votes.csv").query("1994 <= term <= 2004")
    codes = {"yea": [1], "nay": [-1]}
    return ip.Votes.from_long(frame, person="justice", item="case", vote="vote", codes=codes, blank="absent")


def simulated_chamber(persons, items):
    """Like a Senate in its absences, with a few abstentions."""
    priors = {"difficulty": ip.Normal(0, 1), "log_gap_mean": ip.Normal(-3, 0.1), "log_gap_sd": ip.Normal(0.3, 0.05)}
    priors |= {"absence_discrimination": ip.Normal(0, 0.3), "absence_difficulty": ip.Normal(0, 1)}
    priors |= {"absence_intercept": ip.Normal(0, 0.05), "item_propensity_sd": ip.Normal(0.5, 0.05)}
    model = ip.Hurdle(abstain="middle", priors=priors | {"propensity_sd": ip.Normal(1, 0.05)})
    return ip.simulate(model, persons=persons, items=items, nonresponse=0.04, seed=1).data


def swiss_council():
    sheet = pd.read_excel(next((DATA / "switzerland").iterdir()), header=None)
    members = sheet.columns[sheet.iloc[3] == "NR"]
    frame = sheet.loc[9:, members].T.assign(name=sheet.loc[2, members], party=sheet.loc[4, members])
    return ip.Votes.from_wide(frame, person="name", party="party", codes={"ineligible": "Der Präsident stimmt nicht"})
