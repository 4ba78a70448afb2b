"""R-style formulas, with their columns standardised inside and reported on the user's scale."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pandas as pd

from idealpy.data.numbers import ASK_FOR_MARK, spells_numbers
from idealpy.errors import DataError, ModelError, listing, suggestion
from idealpy.models.expressions import QUOTED, require_harmless

INTERCEPT = "Intercept"


def as_in_r(formula: str | None) -> str | None:
    """A formula with R's `^` and `factor()` in formulaic's words. Within `I()`, Python would read `^` as XOR."""
    if not isinstance(formula, str):
        return formula
    pieces = re.split(QUOTED, formula)
    pieces[::2] = [re.sub(r"(?<![\w.])(as\.)?factor\(", "C(", code.replace("^", "**")) for code in pieces[::2]]
    return "".join(pieces)


class Terms:
    """The design matrix of a right-hand side. `standard = matrix @ to_standard`. None has no columns."""

    def __init__(self, formula: str | None, frame: pd.DataFrame, row_names: Sequence[str]) -> None:
        self.formula = formula
        self.names: list[str] = []
        self.inputs: list[str] = []  # the frame's columns that the formula uses
        self.factors: set[str] = set()  # those of them that it treats as categories
        self.matrix = np.empty((len(frame), 0))
        if formula is not None:
            import formulaic

            if not isinstance(formula, str) or "~" in formula.strip().removeprefix("~") or "|" in formula:
                raise ModelError(f'A formula is a right-hand side alone, like "a + b:c", not {formula!r}.')
            categorical = frame.select_dtypes("category")
            frame = frame.assign(
                **{name: column.cat.remove_unused_categories() for name, column in categorical.items()}
            )
            with _plain_errors(formula, frame):
                parsed = _parsed(formula, frame)
                built = formulaic.model_matrix(parsed, frame, context={}, na_action="ignore", output="numpy")
            self._specification = built.model_spec
            self.names = list(self._specification.column_names)
            self.inputs = [column for column in frame if column in self._specification.required_variables]
            self.factors = {
                str(v)
                for factor in self._specification.factor_contrasts
                for v in self._specification.factor_variables[factor]
            }
            self.matrix = self.for_frame(frame, row_names)
            self._require_row_by_row(frame)
            for name in self.factors & set(map(str, self._specification.factor_contrasts)):
                _refuse_numbers_as_text(frame[name])
        self.to_standard = self._standardising()
        self.standard = self.matrix @ self.to_standard
        self._require_independent()

    def for_frame(self, frame: pd.DataFrame, row_names: Sequence[str] | None = None) -> np.ndarray:
        """The design matrix of other rows, on the user's scale."""
        if self.formula is None:
            return np.empty((len(frame), 0))
        names = np.asarray(frame.index if row_names is None else row_names)
        for column in self.inputs:
            if column not in frame:
                raise DataError(f"The formula needs a column {column!r}.")
            if frame[column].isna().any():
                raise DataError(f"These rows have no value in {column!r}: {listing(names[frame[column].isna()])}.")
        with _plain_errors(self.formula, frame):
            matrix = np.asarray(self._specification.get_model_matrix(frame), dtype=float)
        for name, finite in zip(self.names, np.isfinite(matrix).T, strict=True):
            if not finite.all():
                raise DataError(f"The term {name} is not a finite number in these rows: {listing(names[~finite])}.")
        return matrix

    def require_as_meant(self, frame: pd.DataFrame) -> None:
        """Refuse a formula that runs, but computes something other than what it seems to say."""
        if self.formula is None:
            return
        if re.search(r"\w\s*\*\*", _outline(self.formula)):
            raise ModelError(
                f"In {self.formula!r}, a power outside I() crosses a term with itself, which changes nothing. "
                "For a square, write I(x^2)."
            )
        whole = [name for name in self.inputs if name not in self.factors and frame[name].dtype.kind in "iu"]
        if whole and "*" in self.formula:
            with suppress(ModelError):  # some operations take whole numbers only
                exact = self.for_frame(frame.astype(dict.fromkeys(whole, float)))
                if wrong := list(np.array(self.names)[~np.isclose(exact, self.matrix).all(axis=0)]):
                    raise DataError(
                        f"The term {wrong[0]} is too large for the whole numbers in {listing(whole)}. "
                        "Make the column floating-point, with .astype(float)."
                    )

    def _require_row_by_row(self, frame: pd.DataFrame) -> None:
        """A term like I(x - x.mean()) would change its meaning when other rows are predicted."""
        for row in {0, len(frame) // 2, len(frame) - 1} if "(" in str(self.formula) or "{" in str(self.formula) else ():
            with _plain_errors(str(self.formula), frame):
                alone = np.asarray(self._specification.get_model_matrix(frame.iloc[[row]]), dtype=float)[0]
            for name in np.array(self.names)[~np.isclose(alone, self.matrix[row])]:
                raise ModelError(
                    f"The term {name} depends on other rows. Use center() or scale(), or make it a column."
                )

    def _standardising(self) -> np.ndarray:
        has_intercept = INTERCEPT in self.names
        is_slope = np.array([name != INTERCEPT for name in self.names], dtype=bool)
        mean = self.matrix.mean(axis=0) * is_slope * has_intercept
        sd = np.sqrt(np.mean((self.matrix - mean) ** 2, axis=0))
        if (constant := sd <= 1e-12 * np.abs(mean)).any():
            raise ModelError(
                f"These terms are constant, so have no effect to estimate: {listing(np.array(self.names)[constant])}."
            )
        change = np.diag(1 / sd)
        change[~is_slope] -= mean / sd
        return change

    def _require_independent(self) -> None:
        if len(self.names) > len(self.matrix):
            raise ModelError(f"The formula {self.formula!r} has {len(self.names)} terms for {len(self.matrix)} rows.")
        triangle = np.linalg.qr(self.standard, mode="r")
        for k in np.flatnonzero(np.abs(triangle.diagonal()) < 1e-7 * np.sqrt(len(self.matrix))):
            weights = np.linalg.solve(triangle[:k, :k], triangle[:k, k])
            partners = np.array(self.names[:k])[np.abs(weights) > 1e-6]
            raise ModelError(f"The term {self.names[k]} is collinear with {listing(partners)}. Leave one of them out.")


def _parsed(formula: str, frame: pd.DataFrame) -> Any:
    """The formula's terms, once every expression in them is known to be harmless."""
    import formulaic

    columns = [name for name in frame if isinstance(name, str)]
    parsed = formulaic.Formula(formula, _context={"__formulaic_variables_available__": columns})
    if not isinstance(parsed, formulaic.SimpleFormula):
        raise ModelError(f'A formula is a right-hand side alone, like "a + b:c", not {formula!r}.')
    for term in parsed:
        for factor in term.factors:
            if factor.eval_method.value == "python":
                require_harmless(factor.expr, columns)
    return parsed


def _outline(formula: str) -> str:
    """A formula with each quoted name, call and expression in braces reduced to one word."""
    outline = ""
    closers: list[str] = []
    code = re.sub(QUOTED, "name", formula)
    for position, letter in enumerate(code):
        opens_call = letter == "(" and re.search(r"\w$", code[:position])
        if letter == "{" or opens_call or (closers and letter == "("):
            closers.append("}" if letter == "{" else ")")
        elif not closers:
            outline += letter
        elif letter == closers[-1]:
            closers.pop()
            outline += "" if closers else "name"
    return outline


def _refuse_numbers_as_text(column: pd.Series) -> None:
    """One stray word in a column of numbers would turn every number into a category."""
    if column.dtype != "category" and column.astype(str).str.contains(r"\d[.,]\d").any() and spells_numbers(column):
        raise DataError(f"In column {column.name!r}, a mark could be for decimals or for thousands. {ASK_FOR_MARK}")
    is_number = pd.to_numeric(column.astype(object), errors="coerce").notna()
    if column.dtype != "category" and is_number.mean() > 0.5:
        raise DataError(
            f"Column {column.name!r} is mostly numbers, but is stored as text (see {column[is_number.idxmin()]!r}). "
            f"Make it numeric, or write C({column.name}) if its values are categories."
        )


@contextmanager
def _plain_errors(formula: str, frame: pd.DataFrame) -> Iterator[None]:
    from formulaic.errors import DataMismatchWarning, FormulaicError

    try:
        with warnings.catch_warnings(action="error", category=DataMismatchWarning), np.errstate(all="ignore"):
            yield
    except DataMismatchWarning as warning:
        unseen = re.search(r"\{.*\}", str(warning))
        raise DataError(f"The fit has not seen these categories: {unseen[0] if unseen else warning}.") from None
    except FormulaicError as error:
        if missing := re.search(r"`([^`]*)` is not present", str(error)):
            cause = f"There is no column {missing[1]!r}. {suggestion(missing[1], frame.columns)}"
        else:
            cause = str(error).splitlines()[0]
        raise ModelError(f"Cannot use the formula {formula!r}. {cause}") from None
