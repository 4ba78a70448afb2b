"""What a reader must be told along with a table."""

from html import escape

import pandas as pd

from idealpy.models.design import Design

NOT_IDENTIFIED = (
    "A stretch or a shift shared by all members is not identified: a trend in the overall spread, or in a gap that "
    "grows with it, is not a finding."
)


class NotedTable(pd.DataFrame):
    """A DataFrame that shows its `attrs["notes"]` beneath it."""

    @property
    def _constructor(self) -> type["NotedTable"]:
        return NotedTable

    def __repr__(self) -> str:
        return with_notes_beneath(super().__repr__(), self)

    def _repr_html_(self) -> str | None:
        table = super()._repr_html_()
        return table and table + "".join(f"<p>Note: {escape(note)}</p>" for note in notes_of(self))


class NotedSeries(pd.Series):
    """The same for a Series."""

    @property
    def _constructor(self) -> type["NotedSeries"]:
        return NotedSeries

    def __repr__(self) -> str:
        return with_notes_beneath(super().__repr__(), self)


def with_notes_beneath(text: str, table: pd.DataFrame | pd.Series) -> str:
    return "\n".join([text, *(f"Note: {note}" for note in notes_of(table))])


def notes_of(table: pd.DataFrame | pd.Series) -> list[str]:
    return list(table.attrs.get("notes", ()))


def with_notes[Table: (pd.DataFrame, pd.Series)](table: Table, notes: list[str]) -> Table:
    if not notes:
        return table
    noted = NotedSeries(table) if isinstance(table, pd.Series) else NotedTable(table)
    noted.attrs["notes"] = notes
    return noted


def over_time(table: pd.DataFrame, design: Design) -> pd.DataFrame:
    """The table, with a caution if it sets several periods side by side."""
    return with_notes(table, [] if design.side.periods is None else [NOT_IDENTIFIED])
