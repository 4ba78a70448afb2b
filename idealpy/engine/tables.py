"""The tables that CmdStan writes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

type Values = dict[str, np.ndarray]

_GLIMPSE = 25  # rows, or up to twice as many


@dataclass(frozen=True)
class Table:
    columns: list[str]
    numbers: np.ndarray

    def variables(self) -> Values:
        """Each variable as an array of shape (rows, *its own shape). Stan writes the first index fastest."""
        ends = {column.partition(".")[0]: (k, column) for k, column in enumerate(self.columns, 1)}
        variables, start = {}, 0
        for name, (end, last_column) in ends.items():
            shape = [int(index) for index in last_column.split(".")[1:]]
            block = self.numbers[:, start:end].reshape(len(self.numbers), *reversed(shape))
            variables[name] = block.transpose(0, *range(len(shape), 0, -1))
            start = end
        return variables

    def point(self, row: int, start: Values) -> Values:
        """One row's values of the parameters of `start`. Stan writes nothing for those that are empty."""
        seen = self.variables()
        return {name: seen[name][row] if name in seen else empty for name, empty in start.items()}


@dataclass(frozen=True)
class Output:
    wanted: Table
    glimpse: Table  # every column, in evenly spaced rows that end with the last
    comments: str


def read_output(path: Path, rows: int, names: Collection[str] | None = None) -> Output:
    """Read the columns of the named variables, or all. A file that is cut short is a ValueError."""
    comments: list[str] = []
    spaced: list[str] = []

    def lines() -> Iterator[str]:
        left = rows + 1
        for line in file:
            if line.startswith("#"):
                comments.append(line)
                continue
            left -= 1
            if left < rows and left % max(1, rows // _GLIMPSE) == 0:
                spaced.append(line)
            yield line

    with path.open() as file:
        content = lines()
        header = next(content, "").strip().split(",")
        wanted = [k for k, column in enumerate(header) if names is None or column.partition(".")[0] in names]
        numbers = np.loadtxt(content, delimiter=",", usecols=wanted, ndmin=2)
    if len(numbers) != rows or not spaced[-1].endswith("\n"):
        raise ValueError(f"{path} does not have {rows} whole rows.")
    glimpse = Table(header, np.loadtxt(spaced, delimiter=",", ndmin=2))
    return Output(Table([header[k] for k in wanted], numbers), glimpse, "".join(comments))
