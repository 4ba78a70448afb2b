"""A file of any kind as a table."""

from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from os import PathLike

import pandas as pd

from idealpy.data.delimited import read_delimited
from idealpy.data.grids import HEADER_WITHIN, find_header, has_all, tidied
from idealpy.data.ids import fold
from idealpy.data.poole import parse_ord
from idealpy.data.r_objects import Content, r_objects
from idealpy.data.sources import R_FILES, SPREADSHEETS, File, files_at, reading
from idealpy.data.vote_strings import are_vote_strings, parse_vote_strings
from idealpy.errors import DataError, check_count, listing, suggestion

type Source = str | PathLike[str] | pd.DataFrame

FIRST_COLUMN = object()


@dataclass(frozen=True)
class Layout:
    """What a user has said of a file. `labelled` names the only columns whose value labels are wanted, if not all."""

    sheet: str | None = None
    encoding: str | None = None
    header_rows: int = 1
    votes_from: int | None = None
    labelled: Sequence[Hashable] | None = None

    def __post_init__(self) -> None:
        check_count("header_rows", self.header_rows, 0, DataError)
        check_count("votes_from", 2 if self.votes_from is None else self.votes_from, 2, DataError)


def read_table(source: Source, wanted: Sequence[object] = (), layout: Layout | None = None) -> pd.DataFrame:
    """The table that has the `wanted` columns."""
    content = read_content(source, wanted, layout or Layout())
    if not isinstance(content, pd.DataFrame):
        raise DataError(f"{source} holds a pscl rollcall. Read it with ip.read_votes.")
    return content


def read_content(source: Source, wanted: Sequence[object], layout: Layout) -> Content:
    """The same, or the `rollcall`s of an R file."""
    if isinstance(source, pd.DataFrame):
        return source
    files = files_at(source)
    if len(files) == 1:
        return _read(files[0], wanted, layout)
    contents: dict[str, Content | None] = dict.fromkeys(file.name for file in files)
    for file in files if wanted else ():
        with suppress(DataError):
            contents[file.name] = _read(file, wanted, layout)
    return _the_one(str(source), contents, wanted)


def _read(file: File, wanted: Sequence[object], layout: Layout) -> Content:
    with reading(file):
        if file.kind in SPREADSHEETS:
            return _spreadsheet(file, wanted, layout)
        if file.kind == ".parquet":
            frame = pd.read_parquet(file.in_memory())
            return frame.reset_index(drop=frame.index.names == [None] and frame.index.dtype.kind == "i")
        if file.kind in (".dta", ".sav", ".zsav", *R_FILES):
            return _with_labels(file, wanted, layout.labelled)
        return _text(file, wanted, layout)


def _text(file: File, wanted: Sequence[object], layout: Layout) -> pd.DataFrame:
    with file.open_text(layout.encoding) as text:
        if file.kind == ".ord" and layout.votes_from is None:
            return parse_ord(text.read())
        lines = list(islice(text, 2 * HEADER_WITHIN))
        if layout.votes_from or (layout.header_rows and are_vote_strings(lines)):
            return parse_vote_strings("".join(lines) + text.read(), layout.votes_from)
        encoding = text.encoding  # type: ignore[attr-defined]
    return read_delimited(file, lines, encoding, wanted if layout.header_rows else (), layout.header_rows)


def _spreadsheet(file: File, wanted: Sequence[object], layout: Layout) -> pd.DataFrame:
    sheets = pd.read_excel(
        file.in_memory(), sheet_name=None, header=None, dtype=object, keep_default_na=False, na_values=[""]
    )
    if layout.sheet is not None and layout.sheet not in sheets:
        raise DataError(f"{file} has no sheet {layout.sheet!r}. {suggestion(layout.sheet, sheets)}")
    wanted = wanted if layout.header_rows else ()
    grids = {name: grid for name, grid in sheets.items() if layout.sheet in (None, name) and grid.shape[1] > 1}
    if not grids:
        raise DataError(f"{file} has no sheet with a table of two columns or more.")
    headers = {
        name: find_header(grid.head(HEADER_WITHIN).to_numpy().tolist(), wanted, layout.header_rows)
        for name, grid in grids.items()
    }
    holding = [name for name, (_, names) in headers.items() if has_all(names or (), wanted)]
    if len(holding) > 1:
        raise DataError(
            f"{file} has {len(holding)} sheets that could hold the table ({listing(holding)}). "
            f"Choose one, as in sheet={holding[0]!r}."
        )
    name = (holding or list(grids))[0]
    start, names = headers[name]
    body = grids[name].iloc[start + layout.header_rows :]
    return tidied(body.set_axis(body.index + 1), names)


def _with_labels(file: File, wanted: Sequence[object], labelled: Sequence[Hashable] | None) -> Content:
    """Stata, SPSS and R's haven store numbers, and a label for each."""
    content = _statistical(file, wanted, labels=labelled is None)
    if not labelled or not isinstance(content, pd.DataFrame):
        return content
    with_labels = pd.DataFrame(_statistical(file, wanted, labels=True))
    chosen = {fold(content.columns[0] if name is FIRST_COLUMN else name) for name in labelled}
    return content.assign(**{name: with_labels[name] for name in content if fold(name) in chosen})


def _statistical(file: File, wanted: Sequence[object], labels: bool) -> Content:
    if file.kind == ".dta":
        return pd.read_stata(file.in_memory(), convert_categoricals=labels)
    if file.kind not in R_FILES:
        import pyreadstat

        # An abstention is often declared "missing", and must not become a blank.
        return pyreadstat.read_sav(file.in_memory(), apply_value_formats=labels, user_missing=True)[0]
    objects = r_objects(file, labels)
    if not objects:
        raise DataError(f"{file} holds no data frame, matrix or pscl rollcall.")
    if file.inside and file.inside not in objects:
        raise DataError(f"{file} holds no table {file.inside!r}. {suggestion(file.inside, objects)}")
    if file.inside or len(objects) == 1:
        return objects[file.inside or next(iter(objects))]
    return _the_one(file.label, objects, wanted)


def _the_one(container: str, contents: Mapping[str, Content | None], wanted: Sequence[object]) -> Content:
    """Of several files or objects, the only one that has the wanted columns."""
    tables = {name: content for name, content in contents.items() if isinstance(content, pd.DataFrame)}
    holding = [name for name, table in tables.items() if wanted and has_all(table.columns, wanted)]
    if len(holding) == 1:
        return tables[holding[0]]
    names = holding or list(contents)
    example = f"{container}/{names[0]}"
    raise DataError(f"{container} holds several tables: {listing(names, 12)}. Name one in the path, as in {example!r}.")
