"""What R's .rda and .rds files hold: data frames, matrices, and pscl's `rollcall`s, alone or in a list."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.ids import as_text
from idealpy.data.sources import File


@dataclass(frozen=True)
class Rollcall:
    """`votes` has the names of the persons and the items, or their numbers. `codes` is pscl's list."""

    votes: pd.DataFrame
    codes: Mapping[str, Any]
    persons: pd.DataFrame
    items: pd.DataFrame
    has_names: bool


type Content = pd.DataFrame | list[Rollcall]


def r_objects(file: File, labelled: bool) -> dict[str, Content]:
    """Those that could hold data, by name. With `labelled`, the values of haven's columns give way to their labels."""
    import rdata

    constructors = dict(rdata.conversion.DEFAULT_CLASS_MAP) | {"Date": _days, "POSIXct": _seconds}
    constructors |= {"haven_labelled": _labels} if labelled else {}
    read = rdata.read_rds if file.kind == ".rds" else rdata.read_rda
    with warnings.catch_warnings(action="ignore"):  # of each class that it does not know
        found = read(file.in_memory(), constructor_dict=constructors)
    objects = {"": found} if file.kind == ".rds" else found
    contents = {str(name): _content(value) for name, value in objects.items()}
    return {name: content for name, content in contents.items() if content is not None}


def _content(value: Any) -> Content | None:
    if isinstance(value, pd.DataFrame):
        return _with_row_names(value, numbered=value.index.dtype.kind == "i")
    if getattr(value, "ndim", 0) == 2:
        return _with_row_names(_matrix(value), numbered=False)
    if _is_rollcall(value):
        return [_rollcall(value)]
    elements = list(value.values()) if isinstance(value, dict) else value
    if isinstance(elements, list) and elements and all(map(_is_rollcall, elements)):
        return [_rollcall(element) for element in elements]
    return None


def _with_row_names(table: pd.DataFrame, numbered: bool) -> pd.DataFrame:
    """Row names become a first column with no name, as in the text files that R writes."""
    table = table.rename(columns=str)
    table = table if numbered else table.reset_index(names="")
    return table.set_axis(range(1, len(table) + 1))


def _matrix(value: Any) -> pd.DataFrame:
    rows, columns = (_dimension_names(value, axis) or range(1, value.shape[axis] + 1) for axis in (0, 1))
    return pd.DataFrame(getattr(value, "values", value), [*map(as_text, rows)], [*map(as_text, columns)])


def _dimension_names(value: Any, axis: int) -> list[object]:
    """rdata gives a matrix with any names as an xarray."""
    is_named = hasattr(value, "dims") and value.dims[axis] in value.coords and value[value.dims[axis]].ndim == 1
    return list(value[value.dims[axis]].to_numpy()) if is_named else []


def _is_rollcall(value: Any) -> bool:
    return isinstance(value, dict) and {"votes", "codes"} <= set(value)


def _rollcall(value: dict[str, Any]) -> Rollcall:
    votes = _matrix(value["votes"])
    persons, items = _details(value.get("legis.data"), len(votes)), _details(value.get("vote.data"), votes.shape[1])
    return Rollcall(votes, value["codes"], persons, items, has_names=bool(_dimension_names(value["votes"], 0)))


def _details(stored: Any, size: int) -> pd.DataFrame:
    if getattr(stored, "ndim", 0) != 2:
        return pd.DataFrame(index=range(size))
    table = stored if isinstance(stored, pd.DataFrame) else _matrix(stored)
    return table.reset_index(drop=True).rename(columns=str)


def _numbers(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(values, dtype=float), np.nan)


def _days(values: Any, attributes: Mapping[str, Any]) -> Any:
    return pd.to_datetime(_numbers(values), unit="D")


def _seconds(values: Any, attributes: Mapping[str, Any]) -> Any:
    zone = str(np.ravel(attributes.get("tzone", ""))[0]) or "UTC"
    return pd.to_datetime(_numbers(values), unit="s", utc=True).tz_convert(zone).tz_localize(None)


def _labels(values: Any, attributes: Mapping[str, Any]) -> Any:
    labels: Any = attributes.get("labels")
    if not hasattr(labels, "dims"):
        return values
    label_of = dict(zip(labels.to_numpy().tolist(), labels[labels.dims[0]].to_numpy().tolist(), strict=True))
    return pd.Series(values).map(lambda value: label_of.get(value, as_text(value) or None)).astype(str).array
