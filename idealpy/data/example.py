"""The data that ships with the package."""

import gzip
import json
from importlib.resources import files

import pandas as pd

from idealpy.data.votes import Votes
from idealpy.data.voteview import from_casts, party_name


def example_votes() -> Votes:
    """The 109th US Senate (2005-06): 101 senators and 645 roll calls.

    Compiled by Keith Poole and Jeff Lewis (Voteview), and exported from `s109` in Simon Jackman's R package pscl.
    """
    stored = json.loads(gzip.decompress(files("idealpy.data").joinpath("senate109.json.gz").read_bytes()))
    people, items = pd.DataFrame(stored["persons"]), pd.DataFrame(stored["items"])
    casts = people.pop("casts")
    people["party"] = people.pop("party_code").map(party_name)
    frame = pd.DataFrame({"icpsr": people["icpsr"], "cast_code": casts.map(list)}).explode("cast_code")
    frame = frame.assign(congress=109, chamber="Senate", rollnumber=list(items["rollnumber"]) * len(people))
    return from_casts(frame, people).with_items(items.assign(date=pd.to_datetime(items["date"])))
