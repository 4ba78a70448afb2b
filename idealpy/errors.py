"""Everything that idealpy raises on purpose, and the phrasing that its messages share."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class IdealpyError(Exception):
    """The base of idealpy's errors."""


class DataError(IdealpyError, ValueError):
    """The data cannot be read, or cannot be used as asked."""


class ModelError(IdealpyError, ValueError):
    """An option is wrong, or the model does not suit the data or the question."""


class IdentificationError(IdealpyError, ValueError):
    """The draws cannot support a rule. When `fit` raises it, `.fit` keeps the draws, oriented automatically."""

    fit: Any = None


class EngineError(IdealpyError, RuntimeError):
    """Stan could not be installed, built or run."""


class StorageError(IdealpyError, OSError):
    """A fit could not be written or read."""


class DataWarning(UserWarning):
    """Something in the data deserves a look."""


class ConvergenceWarning(UserWarning):
    """The draws are not yet good enough to publish."""


class OutdatedFitWarning(UserWarning):
    """A stored fit was made under a default that has since been found to mislead."""


def listing(values: Iterable[object], limit: int = 6) -> str:
    """The first few values, and how many more there are."""
    names = [str(value) for value in values]
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def suggestion(name: object, known: Iterable[object]) -> str:
    """A sentence that offers the known names nearest to a wrong one."""
    by_fold = {str(option).casefold(): repr(str(option)) for option in known}
    wanted = str(name).casefold()
    near = [key for key in by_fold if wanted in key] or get_close_matches(wanted, by_fold)
    if near:
        return f"Did you mean {listing(by_fold[key] for key in near)}?"
    return f"There are: {listing(by_fold.values(), 12) or 'none'}."


def check_known(kind: str, names: Iterable[str], known: Iterable[str], error: type[IdealpyError] = DataError) -> None:
    options = list(known)
    for name in names:
        if name not in options:
            raise error(f"There is no {kind} {name!r}. {suggestion(name, options)}")


def check_option(name: str, value: object, allowed: Iterable[object], error: type[IdealpyError] = ModelError) -> None:
    options = list(allowed)
    if value not in options:
        raise error(f"{name}={value!r} is not an option. Use one of: {', '.join(map(repr, options))}.")


def check_count(name: str, value: Any, least: int, error: type[IdealpyError] = ModelError) -> None:
    if isinstance(value, bool) or not hasattr(value, "__index__") or value < least:
        raise error(f"{name} must be a whole number of at least {least}, not {value!r}.")
