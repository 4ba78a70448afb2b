"""Tables for a paper, with text kept as text."""

import re
from os import PathLike
from pathlib import Path

import pandas as pd
from tabulate import tabulate

from idealpy.analysis.notes import notes_of
from idealpy.data.codes import is_number
from idealpy.data.elections import Elections
from idealpy.data.votes import Votes
from idealpy.errors import check_option


def export(table: pd.DataFrame | Votes | Elections, path: str | PathLike[str], *, digits: int = 2) -> None:
    """Write a table, votes in long form or elections, as the ending says: .csv, .md or .tex.

    `digits` rounds the last two.

    In a CSV, text that a spreadsheet would take for a formula gets a leading apostrophe, which the readers
    take off again.
    A table's notes go beneath it, or in a CSV in a last column.
    """
    if isinstance(table, Votes | Elections):
        table = table.to_frame() if isinstance(table, Votes) else table.frame
    path = Path(path).expanduser()
    check_option("The file's ending", path.suffix.lower(), (".csv", ".md", ".tex"))
    if path.suffix.lower() == ".csv":
        flat = _flat(table)
        if notes := notes_of(table):
            flat = flat.assign(table_note=" ".join(notes))
        flat.map(_defused).rename(columns=_defused).to_csv(path, index=False, encoding="utf-8-sig")
    else:
        render = to_markdown if path.suffix.lower() == ".md" else to_latex
        path.write_text(render(table, digits=digits) + "\n", encoding="utf-8")


def to_markdown(table: pd.DataFrame, *, digits: int = 2) -> str:
    text, alignment = _as_text(table, digits)

    def escaped(cell: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|$&~])", r"\\\1", cell)

    rows = text.map(escaped).to_numpy().tolist()
    markdown = tabulate(
        rows, [*map(escaped, text.columns)], "pipe", disable_numparse=True, colalign=alignment if rows else None
    )
    return "\n\n".join([markdown, *(f"Note: {escaped(note)}" for note in notes_of(table))])


def to_latex(table: pd.DataFrame, *, digits: int = 2) -> str:
    """A `tabular` for the booktabs package."""
    text, alignment = _as_text(table, digits)
    rows = text.to_numpy().tolist()
    latex = tabulate(
        rows, list(text.columns), "latex_booktabs", disable_numparse=True, colalign=alignment if rows else None
    )
    # At the start of a row, LaTeX would read either as an option of the line break before it.
    latex = re.sub(r"^( *)([\[*])", r"\1{\2}", latex, flags=re.MULTILINE)
    return "\n".join([latex, *(rf"\par{{\footnotesize Note: {_latex_text(note)}\par}}" for note in notes_of(table))])


def _latex_text(text: str) -> str:
    """Text escaped as a cell is."""
    return tabulate([[text]], tablefmt="latex", disable_numparse=True).splitlines()[2].removesuffix(r"\\").strip()


def _flat(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """The table with any meaningful index as columns."""
    frame = table.to_frame() if isinstance(table, pd.Series) else table
    return frame.reset_index(drop=frame.index.names == [None] and frame.index.dtype.kind == "i", allow_duplicates=True)


def _defused(value: object) -> object:
    """Text that already has such an apostrophe gets another, so that reading it gives it back."""
    is_formula = isinstance(value, str) and re.match(r"'*\s*[=+\-@]", value) and not is_number(value)
    return f"'{value}" if is_formula else value


def _as_text(table: pd.DataFrame, digits: int) -> tuple[pd.DataFrame, list[str]]:
    def cell(value: object) -> str:
        if pd.api.types.is_scalar(value) and pd.isna(value):
            return ""
        return f"{value:z.{digits}f}" if isinstance(value, float) else " ".join(str(value).split())

    frame = _flat(table)
    alignment = ["right" if pd.api.types.is_numeric_dtype(dtype) else "left" for dtype in frame.dtypes]
    return frame.astype(object).map(cell).rename(columns=str), alignment
