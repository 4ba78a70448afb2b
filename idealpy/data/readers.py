"""Votes from files."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import pandas as pd

from idealpy.data.codes import is_number, level_names
from idealpy.data.dates import as_dates, look_like_dates
from idealpy.data.files import FIRST_COLUMN, Layout, Source, read_content
from idealpy.data.ids import Columns, as_text, column_list, encode, name_list
from idealpy.data.numbers import typed
from idealpy.data.rollcall import from_rollcalls
from idealpy.data.states import states_of_table
from idealpy.data.votes import Votes
from idealpy.errors import DataError

_EXPORTED = ["person", "item", "vote", "party"]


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
    dayfirst: bool | None = None,
    header: bool = True,
    header_rows: int = 1,
    votes_from: int | None = None,
    **options: Any,
) -> Votes:
    """Read text (compressed or not), Excel, Stata, SPSS, Parquet, or R's data frames, matrices and `rollcall`s.

    With `vote=` the table is long. Otherwise it is wide, with persons in the column `person` (by default the first);
    or, with `item=` alone, transposed, with a column for each person. The path can run on into a zip or an R workspace,
    as in "archive.zip/votes.csv". With `header=False` columns are numbered from 0, and `header_rows=2` joins a stacked
    header. `votes_from` is the character, counted from 1, at which the votes start in fixed-width text. `decimal` and
    `dayfirst` settle numbers and dates. The other options are those of `Votes.from_long`.
    """
    if options.get("levels") is not None:
        options["levels"] = list(options["levels"])
    described = [name for names in (person, item, party, info, options.get("order")) for name in name_list(names)]
    by_default = [FIRST_COLUMN] if person is None and item is None else []
    labelled = [*described, *by_default] if _is_coded_by_number(options) else None
    layout = Layout(sheet, encoding, header_rows if header else 0, votes_from, labelled)
    frame = read_content(path, [*described, *name_list(vote)], layout)
    if not isinstance(frame, pd.DataFrame):
        if item is not None or vote is not None or name_list(info) or sheet or encoding or decimal or not header:
            raise DataError("A pscl rollcall says itself what its columns are. Of those, name only person= and party=.")
        return from_rollcalls(frame, person=person, party=party, **options)
    if list(frame.columns) == _EXPORTED and not described and vote is None:
        person, item, vote, party = _EXPORTED
    if dayfirst is not None:
        frame = _with_dates(frame, [*name_list(info), *name_list(options.get("order"))], dayfirst)
    if vote is not None:
        if person is None or item is None:
            raise DataError("A long table needs person=, item= and vote=.")
        votes = Votes.from_long(frame, person=person, item=item, vote=vote, party=party, info=info, **options)
    elif item is None:
        votes = _wide(frame, person, party, info, options)
    elif person is None and party is None:
        votes = _transposed(frame, item, info, options)
    else:
        raise DataError("Give vote= too for a long table; or item= with no person= or party= for a transposed one.")
    return _with_typed_details(votes, frame, decimal)


def _is_coded_by_number(options: dict[str, Any]) -> bool:
    """Then the votes' numbers are wanted, and not any labels that a file gives them."""
    codes = options.get("codes") or {}
    values = [*(options.get("levels") or ()), *(v for side in ("yea", "nay") for v in name_list(codes.get(side)))]
    return any(is_number(as_text(value)) for value in values)


def _with_dates(frame: pd.DataFrame, columns: Columns, dayfirst: bool) -> pd.DataFrame:
    frame = frame.copy(deep=False)
    for name in column_list(frame, columns):
        if look_like_dates(frame[name]):
            frame[name] = as_dates(frame[name], dayfirst)
    return frame


def _wide(
    frame: pd.DataFrame, person: Columns | None, party: Hashable | None, info: Columns, options: dict[str, Any]
) -> Votes:
    if person is not None:
        frame = _without_row_names(frame, person)
    elif _starts_with_persons(frame, column_list(frame, [*name_list(party), *name_list(info)])):
        person = frame.columns[0]
    else:
        frame = frame.set_axis(range(1, len(frame) + 1))
    return Votes.from_wide(frame, person=person, party=party, info=info, **options)


def _starts_with_persons(frame: pd.DataFrame, described: list[Hashable]) -> bool:
    """It does unless the first column repeats itself, and holds a detail or votes."""
    codes, distinct = encode(frame.iloc[:, 0])
    if len(distinct) == (codes >= 0).sum():
        return True
    elsewhere = encode(pd.Series(frame.iloc[:, 1:].to_numpy(object).ravel()))[1]
    return frame.columns[0] not in described and not set(distinct) <= set(elsewhere)


def _without_row_names(frame: pd.DataFrame, ids: Columns) -> pd.DataFrame:
    return frame.iloc[:, 1:] if frame.columns[0] == "" and "" not in name_list(ids) else frame


def _transposed(frame: pd.DataFrame, item: Columns, info: Columns, options: dict[str, Any]) -> Votes:
    frame = _without_row_names(frame, item)
    about = [*name_list(info), *name_list(options.get("order"))]
    described = list(dict.fromkeys(column_list(frame, [*name_list(item), *about])))
    members = frame.drop(columns=described)
    states_of_table(
        members, options.get("codes"), level_names(options.get("levels")), "person", column_list(frame, info)
    )
    long = frame.astype(object).melt(described, var_name="person", value_name="vote")
    return Votes.from_long(long, person="person", item=item, vote="vote", info=info, **options)


def _with_typed_details(votes: Votes, frame: pd.DataFrame, decimal: str | None) -> Votes:
    parts, tables = votes.parts, {}
    for name, ids in (("persons", (*parts.person_ids, "party")), ("items", parts.item_ids)):
        table = getattr(votes, name)
        table.attrs = frame.attrs
        tables[name] = typed(table, [column for column in table if column not in ids], decimal)
    return Votes(replace(parts, **tables))
