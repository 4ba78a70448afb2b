"""Elections as commissions publish them."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.elections import Elections, PartColumns
from idealpy.data.files import Layout, Source, read_table
from idealpy.data.frames import is_constant
from idealpy.data.grids import has_all
from idealpy.data.ids import Columns, as_text, column_list, encode, encode_columns, name_list, unique_labels
from idealpy.data.numbers import as_amounts, typed
from idealpy.data.totals import are_totals
from idealpy.errors import DataError, check_option, listing


def read_elections(
    path: Source,
    *,
    district: Columns,
    election: Columns | None = None,
    parts: PartColumns | None = None,
    total: Hashable | None = None,
    part: Hashable | None = None,
    count: Hashable | None = None,
    totals: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    dayfirst: bool | None = None,
    header: bool = True,
    header_rows: int = 1,
    **options: Any,
) -> Elections:
    """Read a table of elections from any file that `read_votes` takes.

    With a row for each part, `part` names the column that says which, and `count` the one that says how many. `parts`
    and `total` then name values of `part`, and by default each value is a part. Rows that are totals of others are an
    error, unless `totals` is "drop" or "keep". The other options are those of `read_votes` and `Elections`.
    """
    check_option("totals", totals, (None, "drop", "keep"), DataError)
    if (part is None) != (count is None) or (part is None and parts is None):
        raise DataError("Give parts=, the columns that hold them; or, for a row for each part, part= and count=.")
    sources = [
        name for names in (parts.values() if isinstance(parts, Mapping) else parts or ()) for name in name_list(names)
    ]
    ids = [*name_list(district), *name_list(election)]
    wanted = [*ids, *(sources if part is None else (part, count))]
    frame = read_table(path, wanted, Layout(sheet, encoding, header_rows if header else 0))
    ids = column_list(frame, ids)
    if part is None:
        _refuse_parts_in_rows(frame, sources)
    else:
        frame, found = _with_parts_in_columns(frame, ids, *column_list(frame, [part, count]))
        if parts is None:
            parts = sources = [name for name in found if [name] != column_list(frame, total)]
    counted = list(dict.fromkeys(column_list(frame, [*sources, *name_list(total)])))
    amounts = as_amounts(frame[counted], None if total is None else column_list(frame, total)[0], decimal)
    districts, elections = column_list(frame, district), column_list(frame, election)
    kept = (
        np.ones(len(frame), dtype=bool)
        if totals == "keep"
        else _not_totals(frame, amounts, districts, elections, totals)
    )
    others = [name for name in frame if name not in counted and name not in districts]
    frame = frame.set_axis(unique_labels([str(name) for name in frame]), axis=1)
    frame = frame.assign(**{str(name): _whole_if_so(amounts[name]) for name in counted})[kept]
    frame = typed(frame, unique_labels([*map(str, others)]), decimal, dayfirst)
    frame = frame.astype({str(name): str for name in districts})
    return Elections(frame, district=district, election=election, parts=parts or (), total=total, **options)


def _whole_if_so(numbers: pd.Series) -> pd.Series:
    return numbers.astype(int) if (numbers % 1 == 0).all() else numbers


def _refuse_parts_in_rows(frame: pd.DataFrame, sources: Sequence[Hashable]) -> None:
    if has_all(frame.columns, sources):
        return
    for name, column in frame.items():
        if has_all(column.unique(), sources):
            raise DataError(
                f"The parts are not columns here, but values of {name!r}. Give part={name!r}, and the column "
                f"that holds the numbers, as in count={frame.columns[-1]!r}."
            )


def _with_parts_in_columns(
    frame: pd.DataFrame, ids: list[Hashable], part: Hashable, count: Hashable
) -> tuple[pd.DataFrame, list[str]]:
    """A row for each district and election, with the columns that describe it; and the parts' names."""
    row = pd.factorize(encode_columns(frame, ids)[0])[0]
    column, names = encode(frame[part])
    if (column < 0).any():
        raise DataError(f"These rows have nothing in {part!r}: {listing(frame.index[column < 0])}.")
    if (repeated := pd.MultiIndex.from_arrays([row, column]).duplicated()).any():
        raise DataError(
            f"These rows repeat a district, an election and a part: {listing(frame.index[repeated])}. "
            "Give district= or election= a list of columns that tells them apart."
        )
    counts = np.full((row.max() + 1, len(names)), None)
    counts[row, column] = frame[count].astype(object)
    described = [
        name for name in frame if name not in (part, count, *names) and is_constant(encode(frame[name])[0], row)
    ]
    first_rows = frame.index[np.unique(row, return_index=True)[1]]
    about = frame[described].astype(object).groupby(row).first().set_axis(first_rows)
    return about.join(pd.DataFrame(counts, first_rows, names)), names


def _not_totals(
    frame: pd.DataFrame, amounts: pd.DataFrame, districts: list[Hashable], elections: list[Hashable], totals: str | None
) -> np.ndarray:
    election = encode_columns(frame, elections)[0] if elections else np.zeros(len(frame), dtype=int)
    found = are_totals(amounts, frame[[*districts, *elections]], election)
    if found.any() and totals is None:
        names = frame.loc[found, districts].astype(object).map(as_text).agg(" ".join, axis=1)
        raise DataError(
            f"These rows are totals of others, not districts: {listing(f'{k} ({name})' for k, name in names.items())}. "
            'Leave them out with totals="drop". If they are districts, use totals="keep".'
        )
    return ~found
