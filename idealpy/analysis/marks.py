"""Whatever is made from a fit that is unconverged, approximate or outdated says so."""

import inspect
import warnings
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import xarray as xr

from idealpy.analysis.notes import notes_of, with_notes
from idealpy.errors import ConvergenceWarning
from idealpy.inference.diagnostics import reservations


def marks_of(fits: Any) -> list[str]:
    """For a fit, or for each of several by name. Anything else has none."""
    if isinstance(fits, xr.DataTree):
        return reservations(fits)
    if isinstance(fits, Mapping):
        return [f"{name}: {mark}" for name, fit in fits.items() for mark in reservations(fit)]
    return []


def marking[**Options, Result](
    attach: Callable[[Any, list[str]], Any],
) -> Callable[[Callable[Options, Result]], Callable[Options, Result]]:
    """A decorator for functions that take their fit, or fits, first. `attach` returns their result with its marks."""

    def decorate(function: Callable[Options, Result]) -> Callable[Options, Result]:
        first = next(iter(inspect.signature(function).parameters))

        @wraps(function)
        def with_marks(*arguments: Options.args, **options: Options.kwargs) -> Result:
            result = function(*arguments, **options)
            marks = marks_of(arguments[0] if arguments else options[first])
            return attach(result, marks) if marks else result

        return with_marks

    return decorate


def marked_table[**Options, Result](function: Callable[Options, Result]) -> Callable[Options, Result]:
    return marking(lambda table, marks: with_notes(table, list(dict.fromkeys([*marks, *notes_of(table)]))))(function)


def marked_number[**Options, Result](function: Callable[Options, Result]) -> Callable[Options, Result]:
    """A bare number can carry no note, so it comes with a warning."""

    def warn(number: float, marks: list[str]) -> float:
        warnings.warn(" ".join(marks), ConvergenceWarning, stacklevel=3)
        return number

    return marking(warn)(function)
