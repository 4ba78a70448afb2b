"""Votes and elections from files."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from idealpy.data.elections import Elections, PartColumns
from idealpy.data.files import Source, file_kind, read_table
from idealpy.data.ids import Columns, column_list, fold, name_list
from idealpy.data.numbers import typed
from idealpy.data.rollcall import read_rollcall
from idealpy.data.votes import Votes
from idealpy.errors import DataError


def read_votes(
    path: Source,
    *,
    person: Columns | None = None,
    item: Columns | None = None,
    vote: Hashable | None = None,
    party: Hashable | None = None,
    info: Columns = (),
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool = True,
    **options: Any,
) -> Votes:
    """Read CSV or TSV (compressed or not), Excel, Stata, Parquet, or a pscl `rollcall` from .rda or .rds.

    With `vote=` the table is long. Otherwise it is wide, with persons in the column `person` (by default the first);
    or, with `item=` alone, transposed, with a column for each person. With `header=False` columns are numbered
    from 0. The other options are those of `Votes.from_long`.
    """
    if not isinstance(path, pd.DataFrame) and file_kind(path) in (".rda", ".rdata", ".rds"):
        if item is not None or vote is not None or name_list(info) or sheet or encoding or decimal or not header:
            raise DataError("A pscl rollcall says itself what its columns are. Of those, name only person= and party=.")
        return read_rollcall(path, person=person, party=party, **options)
    wanted = [name for names in (person, item, vote, party, info, options.get("order")) for name in name_list(names)]
    frame = read_table(path, wanted, sheet=sheet, encoding=encoding, header=header)
    if vote is not None:
        if person is None or item is None:
            raise DataError("A long table needs person=, item= and vote=.")
        votes = Votes.from_long(frame, person=person, item=item, vote=vote, party=party, info=info, **options)
    elif item is None:
        person = frame.columns[0] if person is None else person
        votes = Votes.from_wide(frame, person=person, party=party, info=info, **options)
    elif person is None and party is None:
        votes = _transposed(frame, item, info, options)
    else:
        raise DataError("Give vote= too for a long table; or item= with no person= or party= for a transposed one.")
    parts, tables = votes.parts, {}
    for name, ids in (("persons", (*parts.person_ids, "party")), ("items", parts.item_ids)):
        table = getattr(votes, name)
        table.attrs = frame.attrs
        tables[name] = typed(table, [column for column in table if column not in ids], decimal)
    return Votes(replace(parts, **tables))


def read_elections(
    path: Source,
    *,
    district: Columns,
    election: Columns,
    parts: PartColumns,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    **options: Any,
) -> Elections:
    """Read a table of elections from any file that `read_votes` takes. The other options are those of `Elections`."""
    sources = parts.values() if isinstance(parts, Mapping) else parts
    wanted = [name for names in (district, election, *sources) for name in name_list(names)]
    frame = read_table(path, wanted, sheet=sheet, encoding=encoding)
    column_list(frame, list(frame.columns))  # no two may share a name
    ids = column_list(frame, district)
    totals = frame[ids].astype(object).map(fold).isin(["total", "totals", "grandtotal", "sum"]).any(axis=1)
    if totals.any():
        raise DataError(f"Row {frame.index[totals][0]} is a total, not a district. Take it out.")
    frame = typed(frame, [name for name in frame if name not in ids], decimal).astype(dict.fromkeys(ids, str))
    return Elections(frame, district=district, election=election, parts=parts, **options)


def _transposed(frame: pd.DataFrame, item: Columns, info: Columns, options: dict[str, Any]) -> Votes:
    described = list(
        dict.fromkeys(column_list(frame, [*name_list(item), *name_list(info), *name_list(options.get("order"))]))
    )
    long = frame.astype(object).melt(described, var_name="person", value_name="vote")
    return Votes.from_long(long, person="person", item=item, vote="vote", info=info, **options)
