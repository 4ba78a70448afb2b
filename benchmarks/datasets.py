"""Public records that the benchmarks, studies and tests read. None of them is part of the project."""

import os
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
