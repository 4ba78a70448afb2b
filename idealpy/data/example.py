"""The data that ships with the package."""

import gzip
import json
from importlib.resources import files

import numpy as np
import pandas as pd

from idealpy.data.congress import party_name
from idealpy.data.votes import Votes
from idealpy.data.voteview import from_matrix


def example_votes() -> Votes:
    """The 109th US Senate (2005-06): 101 senators and 645 roll calls.

    Compiled by Keith Poole and Jeff Lewis (Voteview), and exported from `s109` in Simon Jackman's R package pscl.
    """
    stored = json.loads(gzip.decompress(files("idealpy.data").joinpath("senate109.json.gz").read_bytes()))
    people, items = pd.DataFrame(stored["persons"]), pd.DataFrame(stored["items"])
    casts = people.pop("casts")
    people["party"] = people.pop("party_code").map(party_name)
    details = items.drop(columns="rollnumber").assign(date=pd.to_datetime(items["date"]))
    return from_matrix(np.array(casts.map(list).tolist()), people, details, congress=109, chamber="Senate")
