"""Tables as files, with text kept as text."""

from os import PathLike

import pandas as pd


def to_csv(table: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a CSV in which nothing is taken for a formula: such text gets a leading apostrophe."""

    def defuse(value: object) -> object:
        return f"'{value}" if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")) else value

    table.map(defuse).rename(columns=defuse).to_csv(path, index=False, encoding="utf-8-sig")
