"""A look at abstention and absence before any fit."""

import numpy as np
import pandas as pd

from idealpy.data.codes import ABSENT, ABSTAIN, NAY, YEA
from idealpy.data.votes import Votes
from idealpy.errors import DataError, check_option

_MARGINS = {"0-10%": 0.1, "10-25%": 0.25, "25-50%": 0.5, "50-75%": 0.75, "75-100%": 1.0}


def nonresponse(votes: Votes, by: str = "person") -> pd.DataFrame:
    """The rates of abstention and absence by "person", "item", "party" or "closeness" (the winning margin).

    A pattern here suggests that non-response is informative. No pattern, and no test, can prove that it is not.
    """
    check_option("by", by, ("person", "item", "party", "closeness"), DataError)
    if not isinstance(votes, Votes):
        raise DataError("nonresponse takes Votes. For those of a fit, use ip.data_of(fit).")
    cells, parts = votes.cells, votes.parts
    if by == "closeness":
        if votes.is_ratings:
            raise DataError("Ratings have no winning margin.")
        yeas, nays = (np.bincount(cells.item, cells.state == side, votes.shape[1]) for side in (YEA, NAY))
        margin = np.abs(yeas - nays) / (yeas + nays).clip(1)
        band = np.where(yeas + nays > 0, np.searchsorted(list(_MARGINS.values()), margin), len(_MARGINS))
        group, labels = band[cells.item], [*_MARGINS, "no votes cast"]
    elif by == "party":
        group, labels = cells.party % (len(parts.parties) + 1), [*parts.parties, "no party"]
    else:
        group, labels = getattr(cells, by), list((parts.persons if by == "person" else parts.items).index)
    counted = {
        "n_eligible": None,
        "n_abstain": (cells.state == ABSTAIN) & (not votes.is_ratings),
        "n_absent": cells.state == ABSENT,
    }
    table = pd.DataFrame(
        {by: labels} | {name: np.bincount(group, w, len(labels)).astype(int) for name, w in counted.items()}
    )
    table = table[table["n_eligible"] > 0].assign(rate=lambda t: (t["n_abstain"] + t["n_absent"]) / t["n_eligible"])
    return (table if by == "closeness" else table.sort_values("rate", ascending=False, kind="stable")).reset_index(
        drop=True
    )
