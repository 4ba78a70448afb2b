"""The tables that CmdStan writes."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

type Values = dict[str, np.ndarray]


@dataclass(frozen=True)
class Table:
    columns: list[str]  # those that were asked for
    numbers: np.ndarray
    last_row: Values  # of every variable
    comments: str

    def variables(self) -> Values:
        return _split_variables(self.columns, self.numbers)


def read_table(path: Path, rows: int, names: Collection[str] | None = None) -> Table:
    """Read the columns of the named variables, or all. A table that is cut short is a ValueError."""
    comments: list[str] = []
    last_line = ""

    def lines() -> Iterator[str]:
        nonlocal last_line
        for line in file:
            if line.startswith("#"):
                comments.append(line)
            else:
                last_line = line
                yield line

    with path.open() as file:
        content = lines()
        header = next(content, "").strip().split(",")
        wanted = [k for k, column in enumerate(header) if names is None or column.partition(".")[0] in names]
        numbers = np.loadtxt(content, delimiter=",", usecols=wanted, ndmin=2)
    if len(numbers) != rows or not last_line.endswith("\n"):
        raise ValueError(f"{path} does not have {rows} whole rows.")
    last_row = _split_variables(header, np.array([last_line.split(",")], dtype=float))
    return Table([header[k] for k in wanted], numbers, {name: v[0] for name, v in last_row.items()}, "".join(comments))


def _split_variables(columns: Sequence[str], numbers: np.ndarray) -> Values:
    """Each variable as an array of shape (rows, *its own shape). Stan writes the first index fastest."""
    ends = {column.partition(".")[0]: (k, column) for k, column in enumerate(columns, 1)}
    variables, start = {}, 0
    for name, (end, last_column) in ends.items():
        shape = [int(index) for index in last_column.split(".")[1:]]
        block = numbers[:, start:end].reshape(len(numbers), *reversed(shape))
        variables[name] = block.transpose(0, *range(len(shape), 0, -1))
        start = end
    return variables
