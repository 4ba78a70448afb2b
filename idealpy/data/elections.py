"""`Elections`: how each district's electorate divided at each election."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Self

import numpy as np
import pandas as pd

from idealpy.data.ids import Columns, as_text, column_list, encode_columns
from idealpy.errors import DataError, listing

ONLY_ELECTION = "the election"

type PartColumns = Mapping[str, Columns | None] | Sequence[Hashable]


class Elections:
    """Counts, shares or percentages by district and election. The panel may be unbalanced. Immutable.

    `election=None` is for a single election.

    `parts` lists a column for each part, or maps each part's name to a column, to a list of columns to add, or
    to None for the rest of `total`. The first part is the reference. With `total`, each row must add up to it,
    give or take rounding and the share `tolerance`. A zero has no log-ratio: `zeros=0.5` puts that amount, in the
    table's own unit, in its place. The frame's other columns are there for formulas.
    """

    def __init__(
        self,
        frame: pd.DataFrame,
        *,
        district: Columns,
        election: Columns | None = None,
        parts: PartColumns,
        total: Hashable | None = None,
        zeros: float | None = None,
        tolerance: float = 0.0,
    ) -> None:
        frame = frame.dropna(how="all").rename(columns=str)
        if frame.empty:
            raise DataError("The table has no rows.")
        self._identify(frame, *([str(c) for c in column_list(frame, ids)] for ids in (district, election)))
        amounts = self._amounts(
            dict(parts) if isinstance(parts, Mapping) else {str(c): c for c in parts}, total, tolerance
        )
        if zeros is None:
            advice = "A zero has no log-ratio. Replace it with, for example, zeros=0.5, or merge parts."
            self._refuse((amounts == 0).any(axis=1), "have a part that is zero", advice)
        elif not 0 < zeros < amounts.sum(axis=1).min() / 2:
            raise DataError(f"zeros must be a small positive amount in the table's own unit, not {zeros!r}.")
        amounts = amounts.mask(amounts == 0, zeros)
        self._shares = amounts.div(amounts.sum(axis=1), axis=0)

    @classmethod
    def restore(cls, frame: pd.DataFrame, district: list[str], election: list[str], shares: pd.DataFrame) -> Self:
        """From the pieces of one that has been checked already."""
        elections = cls.__new__(cls)
        elections._identify(frame, district, election)
        elections._shares = shares
        return elections

    @property
    def frame(self) -> pd.DataFrame:
        """The table as given."""
        return self._frame.copy(deep=False)

    @property
    def parts(self) -> list[str]:
        return list(self._shares.columns)

    @property
    def shares(self) -> pd.DataFrame:
        """Each part's share, indexed by district and election."""
        return self._shares.set_axis(pd.MultiIndex.from_frame(self.rows))

    @property
    def rows(self) -> pd.DataFrame:
        """Each row's district and election, as text."""
        return self._rows.copy(deep=False)

    def groups(self, level: str) -> tuple[np.ndarray, pd.Index]:
        """Each row's position among the "district"s or the "election"s, and their labels in order."""
        if not self.id_columns[level]:
            return np.zeros(len(self._rows), dtype=int), pd.Index([ONLY_ELECTION])
        first = self._frame.loc[~self._rows[level].duplicated(), self.id_columns[level]]
        sortable = first.apply(lambda column: column.astype(str) if column.dtype == object else column)
        labels = pd.Index(self._rows[level][sortable.sort_values(list(sortable)).index])
        return labels.get_indexer(self._rows[level]), labels

    def __repr__(self) -> str:
        shares = ", ".join(f"{part} {share:.1%}" for part, share in self._shares.mean().items())
        districts, elections = self._rows.nunique()
        size = f"{len(self._rows):,} rows, {districts:,} districts, {elections} election{'s' * (elections > 1)}"
        return f"Elections: {size}\n  mean shares: {shares}"

    def _identify(self, frame: pd.DataFrame, district: list[str], election: list[str]) -> None:
        self.id_columns = {"district": district, "election": election}
        self._rows = row_labels(frame, self.id_columns)
        self._frame = frame.reset_index(drop=True)
        advice = "Give election= or district= a list of columns that tells them apart, such as the year and the round."
        self._refuse(self._rows.duplicated(), "repeat a district and election", advice)

    def _amounts(self, parts: dict[str, Columns | None], total: Hashable | None, tolerance: float) -> pd.DataFrame:
        columns = {name: column_list(self._frame, source) for name, source in parts.items()}
        used = [column for group in columns.values() for column in group]
        rest = [name for name, group in columns.items() if not group]
        if len(parts) < 2 or len(set(used)) < len(used):
            raise DataError("parts= needs two or more parts, and each column can belong to only one.")
        if len(rest) > (total is not None):
            raise DataError("Only one part can be None, for the rest, and that needs total=.")
        numbers = pd.DataFrame({column: self._numbers(column) for column in used})
        amounts = pd.DataFrame({name: numbers[group].sum(axis=1) for name, group in columns.items()})
        added = amounts.sum(axis=1)
        decimals = next((d for d in range(9) if np.allclose(numbers, numbers.round(d), rtol=0, atol=1e-12)), 8)
        rounding = len(used) * 0.5 * 10.0**-decimals + 1e-7
        if total is not None:
            whole = self._numbers(column_list(self._frame, [total])[0])
            if rest:
                self._refuse(added > whole, f"have parts that exceed {total!r}")
                return amounts.assign(**{rest[0]: (whole - added).round(decimals + 2)})
            rounding *= decimals > 0 or bool((whole == 100).all())  # counts are exact
            advice = "Allow a small gap with, for example, tolerance=0.001, or leave total= out to use their sum."
            self._refuse((added - whole).abs() > rounding + tolerance * whole, f"do not add up to {total!r}", advice)
        elif added.median() <= 110 and (decimals > 0 or ((added - 100).abs() <= rounding).mean() > 0.5):
            unit = 1 if added.median() < 2 else 100
            advice = "Shares and percentages must cover every part. For a part that is the rest, give total=."
            self._refuse((added - unit).abs() > rounding + tolerance * unit, f"do not add up to {unit}", advice)
        return amounts

    def _numbers(self, column: Hashable) -> pd.Series:
        given = self._frame[column]
        numbers = pd.to_numeric(given, errors="coerce").astype(float)
        self._refuse(given.isna(), f"have no value in {column!r}")
        if not np.isfinite(numbers).all():
            self._refuse(
                ~np.isfinite(numbers), f"have no number in {column!r}, but {given[~np.isfinite(numbers)].iloc[0]!r}"
            )
        self._refuse(numbers < 0, f"are negative in {column!r}")
        return numbers

    def _refuse(self, wrong: pd.Series, fault: str, advice: str = "") -> None:
        if wrong.any():
            names = (f"{district} in {election}" for district, election in self._rows[wrong.to_numpy()].to_numpy())
            raise DataError(f"These rows {fault}: {listing(names)}.\n{advice}".strip())


def row_labels(frame: pd.DataFrame, id_columns: Mapping[str, list[str]]) -> pd.DataFrame:
    """The district and the election of each row of a frame, as text."""
    labels = {}
    for level, names in id_columns.items():
        if not names:
            labels[level] = pd.array([ONLY_ELECTION] * len(frame), str)
            continue
        columns = column_list(frame, names)
        blank = frame[columns].map(as_text).eq("").any(axis=1)
        if blank.any():
            raise DataError(f"These rows have no {level}: {listing(frame.index[blank])}.")
        codes, distinct = encode_columns(frame, columns)
        labels[level] = pd.array(distinct, str).take(codes)
    return pd.DataFrame(labels)
