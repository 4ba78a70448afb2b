"""From a long or a wide table to the parts of a `Votes`."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from idealpy.data.cells import Cells, fill_absences, main_party, merge_repeats
from idealpy.data.codes import ABSENT, BLANK, ROLL_CALL, Codes
from idealpy.data.dates import as_dates
from idealpy.data.ids import Columns, as_text, column_list, encode, encode_columns, fold, unique_labels
from idealpy.data.states import states_of_column, states_of_table
from idealpy.errors import DataError, check_option, listing

IN_OFFICE = "absent_in_office"


@dataclass(frozen=True, eq=False)
class Parts:
    """Cells, and the tables that their positions point into. Each table's index is its labels."""

    cells: Cells
    persons: pd.DataFrame
    items: pd.DataFrame
    parties: tuple[str, ...] = ()
    levels: tuple[str, ...] = ROLL_CALL
    person_ids: tuple[str, ...] = ()  # the columns that select a person as well as the label does
    item_ids: tuple[str, ...] = ()
    positive_party: str | None = None  # the party that convention puts at the high end
    by_id: bool = False  # whether the first id, and not the label, says who is who
    grouped: bool = False  # whether each "person" is a group, with a cell for every member
    terms: pd.DataFrame = field(default_factory=pd.DataFrame)  # persons' details at one time, where they can differ


def from_long(
    frame: pd.DataFrame,
    person: Columns,
    item: Columns,
    vote: Hashable,
    party: Hashable | None,
    info: Columns,
    codes: Codes | None,
    levels: tuple[str, ...],
) -> Parts:
    person_columns, item_columns = column_list(frame, person), column_list(frame, item)
    (vote_column,) = column_list(frame, [vote])
    state = states_of_column(frame[vote_column], codes, levels)
    person_codes, person_labels = encode_columns(frame, person_columns)
    item_codes, item_labels = encode_columns(frame, item_columns)
    party_codes, parties = _parties(frame, party)
    _require_ids(frame, person_codes, state != BLANK, person_columns)
    _require_ids(frame, item_codes, state != BLANK, item_columns)

    about_persons, about_items = [], []
    for column in column_list(frame, info):
        values, _ = encode(frame[column])
        about_persons += [column] if is_constant(values, person_codes) else []
        about_items += [column] if is_constant(values, item_codes) else []
        if column not in (*about_persons, *about_items):
            raise DataError(
                f"Column {column!r} varies within persons and within items, so it describes neither. Leave it out of "
                f"info=; or, if it tells namesakes apart, use person={[*person_columns, column]}."
            )
    persons = _describe(frame, "person", person_codes, person_labels, person_columns, about_persons)
    items = _describe(frame, "item", item_codes, item_labels, item_columns, about_items)
    cells = Cells(person_codes, item_codes, state, party_codes)
    named = (person_codes >= 0) & (item_codes >= 0)
    return Parts(
        cells if named.all() else cells.take(named),
        persons,
        items,
        parties,
        levels,
        person_ids=_id_names(person_columns, persons),
        item_ids=_id_names(item_columns, items),
    )


def from_wide(
    frame: pd.DataFrame,
    person: Columns | None,
    party: Hashable | None,
    info: Columns,
    codes: Codes | None,
    levels: tuple[str, ...],
) -> Parts:
    person_columns, about = column_list(frame, person), column_list(frame, info)
    described = {*person_columns, *about, *column_list(frame, party)}
    table = frame.loc[:, [column not in described for column in frame.columns]]
    state = states_of_table(table, codes, levels, "item", about)
    ids = frame if person_columns else frame.index.to_frame().set_axis(range(frame.index.nlevels), axis=1)
    row_person, person_labels = encode_columns(ids, person_columns or list(ids.columns))
    _require_ids(frame, row_person, (state != BLANK).any(axis=0), person_columns or ["the index"])
    _refuse_namesakes(frame, row_person, person_labels, person_columns, about)
    row_party, parties = _parties(frame, party)
    persons = _describe(frame, "person", row_person, person_labels, person_columns, about)

    recorded = (state != BLANK) & (row_person >= 0)
    recorded[:1] = row_person >= 0  # one cell a row, even if blank, carries its party
    item, row = np.nonzero(recorded)
    cells = Cells(row_person[row], item.astype(np.int32), state[item, row], row_party[row])
    items = pd.DataFrame(index=pd.Index([as_text(column) for column in table.columns], name="item", dtype=str))
    return Parts(cells, persons, items, parties, levels, person_ids=_id_names(person_columns, persons))


def settle(parts: Parts, blank: str | None = None, switchers: str = "merge", when: np.ndarray | None = None) -> Parts:
    """Merge repeated records, decide the blanks, and keep only the cells that tell something."""
    check_option("blank", blank, (None, "ineligible", "absent", IN_OFFICE), DataError)
    check_option("switchers", switchers, ("merge", "split"), DataError)
    cells = merge_repeats(parts.cells, parts.persons.index, parts.items.index, parts.levels)
    if blank in ("absent", IN_OFFICE):
        cells = fill_absences(cells, len(parts.persons), len(parts.items), when if blank == IN_OFFICE else None)
    told = cells.state >= ABSENT
    if not told.any():
        raise DataError("The table holds no votes.")
    if parts.parties and not told.all() and np.bincount(cells.person[told], minlength=len(parts.persons)).min() == 0:
        parts = show_party(replace(parts, cells=cells))  # the party of someone who never sat is in their blank cells
    parts = replace(parts, cells=cells if told.all() else cells.take(told))
    return show_party(_split_switchers(parts) if switchers == "split" else parts)


def item_times(items: pd.DataFrame, order: Hashable | None) -> np.ndarray:
    """A number for each item that puts them in order of time, from a column of numbers or dates."""
    if order is None:
        raise DataError(f'blank="{IN_OFFICE}" needs order=, a column with each item\'s date or number.')
    values = items[column_list(items, [order])[0]] if fold(order) != "item" else items.index.to_series()
    if values.isna().any():
        raise DataError(f"These items have no {order!r}: {listing(items.index[values.isna()])}.")
    numbers = pd.to_numeric(values if values.dtype.kind == "M" else values.astype(object), errors="coerce")
    return (numbers if numbers.notna().all() else as_dates(values)).rank().to_numpy()


def show_party(parts: Parts) -> Parts:
    """Put each person's most frequent party in the table of persons. Someone with no cells keeps theirs."""
    if not parts.parties:
        return parts
    names = np.array([*parts.parties, None], dtype=object)
    party = pd.Series(names[main_party(parts.cells, len(parts.persons), parts.parties)], parts.persons.index, str)
    if "party" in parts.persons:
        party = party.fillna(parts.persons["party"].astype(str).where(lambda earlier: earlier.isin(parts.parties)))
    return replace(parts, persons=parts.persons.assign(party=party))


def _split_switchers(parts: Parts) -> Parts:
    if not parts.parties:
        raise DataError('switchers="split" needs party=.')
    cells, base = parts.cells, len(parts.parties) + 1
    spells, person = np.unique(cells.person.astype(np.int64) * base + cells.party + 1, return_inverse=True)
    origin, party = np.divmod(spells, base)
    switched = np.bincount(origin)[origin] > 1
    names = ["no party", *parts.parties]
    labels = [
        f"{label} ({names[k]})" if split else label
        for label, k, split in zip(parts.persons.index[origin], party, switched, strict=True)
    ]
    persons = parts.persons.iloc[origin].set_axis(pd.Index(unique_labels(labels), name="person"))
    return replace(parts, cells=replace(cells, person=person.astype(np.int32)), persons=persons)


def _refuse_namesakes(
    frame: pd.DataFrame, person: np.ndarray, labels: list[str], ids: list[Hashable], about: Sequence[Hashable]
) -> None:
    """Rows with one name are one person, unless a column of ids, which differs in every row, says otherwise."""
    shared = pd.Index(person).duplicated() & (person >= 0)
    for column in about if shared.any() else ():
        if len(encode(frame[column])[1]) == len(frame):
            raise DataError(
                f"{listing(labels[k] for k in np.unique(person[shared]))}: one name has several values of {column!r}. "
                f"Use person={[*ids, column]}. If any are one person after all, votes.rename then merges them."
            )


def _parties(frame: pd.DataFrame, party: Hashable | None) -> tuple[np.ndarray, tuple[str, ...]]:
    if party is None:
        return np.full(len(frame), -1, dtype=np.int32), ()
    codes, names = encode(frame[column_list(frame, [party])[0]])
    return codes, tuple(names)


def _require_ids(frame: pd.DataFrame, codes: np.ndarray, voted: np.ndarray, columns: Sequence[Hashable]) -> None:
    nameless = (codes < 0) & voted
    if nameless.any():
        raise DataError(
            f"These rows have votes but nothing in {listing(columns)}: {listing(frame.index[nameless])}.\n"
            "Fill them in, or use a column that is never empty. "
            "pandas reads the text NA as empty, and ip.read_votes does not."
        )


def is_constant(values: np.ndarray, group: np.ndarray) -> bool:
    filled = (values >= 0) & (group >= 0)
    one_of_each = np.zeros(group.max() + 1, dtype=values.dtype)
    one_of_each[group[filled]] = values[filled]
    return bool((one_of_each[group[filled]] == values[filled]).all())


def _describe(
    frame: pd.DataFrame,
    kind: str,
    codes: np.ndarray,
    labels: list[str],
    ids: Sequence[Hashable],
    about: Sequence[Hashable],
) -> pd.DataFrame:
    """A row for each person or item: its ids as text, and the first value given in each other column."""
    first = np.empty(len(labels) + 1, dtype=np.int32)  # the last takes the rows with no id
    first[codes[::-1]] = np.arange(len(codes) - 1, -1, -1, dtype=np.int32)
    first = first[:-1]
    table = pd.DataFrame(index=pd.Index(labels, name=kind, dtype=str))
    for column in ids:
        if column not in (kind, ""):
            table[str(column)] = [as_text(value) for value in frame[column].iloc[first]]
    for column in about:
        table[str(column)] = frame[column].groupby(codes).first().reindex(range(len(labels))).array
    return table


def _id_names(columns: Sequence[Hashable], table: pd.DataFrame) -> tuple[str, ...]:
    return tuple(str(column) for column in columns if str(column) in table)
