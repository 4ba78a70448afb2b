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
    wanted = [*name_list(district), *name_list(election), *(_sources(parts) if part is None else (part, count))]
    frame = read_table(path, wanted, Layout(sheet, encoding, header_rows if header else 0))
    frame = frame if frame.index.is_unique else frame.reset_index(drop=True)
    districts, elections = column_list(frame, district), column_list(frame, election)
    if part is None:
        _refuse_parts_in_rows(frame, _sources(parts))
    else:
        frame, found = _with_parts_in_columns(frame, [*districts, *elections], *column_list(frame, [part, count]))
        parts = parts or [name for name in found if name not in column_list(frame, total)]
    (total,) = column_list(frame, total) or [None]
    counted = list(dict.fromkeys(column_list(frame, [*_sources(parts), *name_list(total)])))
    amounts = as_amounts(frame[counted], total, decimal)
    if totals != "keep":
        is_total = _totals(frame, amounts, districts, elections, refuse=totals is None)
        frame, amounts = frame[~is_total], amounts[~is_total]

    frame = frame.set_axis(unique_labels([str(name) for name in frame]), axis=1)
    settled = {str(name): _whole_if_so(amounts[name]) for name in counted}
    settled |= {str(name): frame[str(name)].astype(str) for name in districts}
    frame = typed(frame, [name for name in frame if name not in settled], decimal, dayfirst).assign(**settled)
    return Elections(frame, district=district, election=election, parts=parts or (), total=total, **options)


def _sources(parts: PartColumns | None) -> list[Hashable]:
    groups = parts.values() if isinstance(parts, Mapping) else parts or ()
    return [name for names in groups for name in name_list(names)]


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


def _totals(
    frame: pd.DataFrame, amounts: pd.DataFrame, districts: list[Hashable], elections: list[Hashable], refuse: bool
) -> np.ndarray:
    election = encode_columns(frame, elections)[0] if elections else np.zeros(len(frame), dtype=int)
    found = are_totals(amounts, frame[[*districts, *elections]], election)
    if found.any() and refuse:
        names = frame.loc[found, districts].astype(object).map(as_text).agg(" ".join, axis=1)
        raise DataError(
            f"These rows are totals of others, not districts: {listing(f'{k} ({name})' for k, name in names.items())}. "
            'Leave them out with totals="drop". If they are districts, use totals="keep".'
        )
    return found
