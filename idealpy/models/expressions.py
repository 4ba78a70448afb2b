"""What a formula may compute: arithmetic on columns, and a fixed list of functions.

formulaic hands each expression to Python, and a stored fit holds its formulas, so nothing else may get through.
"""

import ast
import keyword
import re
from collections.abc import Collection

import numpy as np

from idealpy.errors import ModelError, suggestion

QUOTED = r"(`[^`]*`|'[^']*'|\"[^\"]*\")"

_PLAIN_FUNCTIONS = {"I", "np", "log", "log2", "log10", "exp", "exp2", "abs", "round", "int", "float", "bool", "str"}
_TRANSFORMS = {"C", "Q", "center", "scale", "standardize", "poly", "bs", "cc", "cr", "cs"}
_CONTRASTS = {"contr", "Treatment", "Sum", "Helmert", "Diff", "Poly"}
_ATTRIBUTES = {
    *(name for name, member in vars(np).items() if isinstance(member, np.ufunc)),
    *("where", "select", "clip", "round", "isin", "digitize", "nan_to_num", "pi", "e", "inf", "float64", "int64"),
    *("treatment", "sum", "helmert", "diff", "poly", "SAS"),
    *("astype", "between", "fillna", "isna", "notna", "eq", "ne", "dt", "year", "month"),
    *("str", "contains", "startswith", "endswith", "lower", "upper"),
    *("mean", "median", "std", "min", "max"),  # refused later, with advice
}
_SYNTAX = (
    *(ast.Expression, ast.Name, ast.Attribute, ast.Constant, ast.Call, ast.keyword, ast.List, ast.Tuple, ast.Load),
    *(ast.BinOp, ast.UnaryOp, ast.Compare, ast.operator, ast.unaryop, ast.cmpop),
)


def require_harmless(expression: str, columns: Collection[str]) -> None:
    """Refuse an expression that could do anything but compute a value from the columns."""
    try:
        nodes = list(ast.walk(ast.parse(_without_backticks(expression, columns), mode="eval")))
    except SyntaxError:
        raise _refusal(expression, "It is not a valid expression.") from None
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    called = {node.func.id for node in nodes if isinstance(node, ast.Call) and isinstance(node.func, ast.Name)}
    for name in sorted(names - {*columns, "_column", *_PLAIN_FUNCTIONS, *_TRANSFORMS, *_CONTRASTS}):
        if name in called:
            known = "There are C(), I(), log(), poly() and NumPy's, such as np.sqrt()."
            raise _refusal(expression, f"There is no function {name}(). {known}")
        raise _refusal(expression, f"There is no column {name!r}. {suggestion(name, columns)}")
    for node in nodes:
        is_unknown_attribute = isinstance(node, ast.Attribute) and node.attr not in _ATTRIBUTES
        # formulaic pastes the text of a transform's call into code of its own, between quotation marks.
        holds_a_quote = isinstance(node, ast.Constant) and re.search("['\"]", str(node.value))
        if not isinstance(node, _SYNTAX) or is_unknown_attribute or (holds_a_quote and names & _TRANSFORMS):
            raise _refusal(expression, f"A formula cannot use {ast.unparse(node)}. Compute it first, as a column.")


def _without_backticks(expression: str, columns: Collection[str]) -> str:
    """The expression with a stand-in for each quoted column. Quoting that could be read in two ways is refused."""
    pieces = re.split(QUOTED, expression)
    outside, quoted = "".join(pieces[::2]), pieces[1::2]
    if "\\" in expression or re.search("[`'\"#]", outside) or any("`" in text[1:-1] for text in quoted):
        raise _refusal(expression, "Its quotation marks or backslashes are ambiguous.")
    for name in (text[1:-1] for text in quoted if text[0] == "`"):
        if name not in columns:
            raise _refusal(expression, f"There is no column {name!r}. {suggestion(name, columns)}")
        if keyword.iskeyword(name) or re.search("['\"]", name):
            raise _refusal(expression, f"Rename the column {name!r}.")
    return "".join(" _column " if piece.startswith("`") else piece for piece in pieces).strip()


def _refusal(expression: str, cause: str) -> ModelError:
    return ModelError(f"Cannot use {expression} in a formula. {cause}")
