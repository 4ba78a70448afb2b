"""One built program with its data, and the folder that its runs write in."""

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import gettempdir
from typing import Any, Protocol

import numpy as np

from idealpy.engine.build import executable
from idealpy.engine.processes import run_all
from idealpy.engine.progress import Progress
from idealpy.engine.scratch import working_folder
from idealpy.engine.tables import Values
from idealpy.errors import EngineError


class Method(Protocol):
    """One of cmdstanpy's descriptions of a CmdStan method."""

    def compose(self, idx: int, cmd: list[str], /) -> list[str]: ...


@dataclass(frozen=True)
class Run:
    """The outputs of one process."""

    table: Path
    trace: Path


@dataclass(frozen=True)
class Runner:
    """Starts CmdStan itself, since cmdstanpy's own runs can neither be interrupted nor report progress."""

    program: Path
    folder: Path
    rng: np.random.Generator
    cores: int
    progress: Progress

    def write(self, name: str, values: Mapping[str, Any]) -> str:
        (self.folder / name).write_text(stan_json(values))
        return name

    def run[Result](
        self,
        methods: Sequence[Method],
        starts: Sequence[Values],
        collect: Callable[[Run], Result],
        *,
        trace: bool = False,
        refresh: int = 10,
    ) -> list[Result]:
        """Run a process for each method and start, and `collect` each one's outputs as it ends."""
        commands, runs = {}, []
        for k, (method, start) in enumerate(zip(methods, starts, strict=True), 1):
            run = Run(self.folder / f"table{k}.csv", self.folder / f"trace{k}.csv")
            command = [str(self.program), "random", f"seed={self.rng.integers(2**31)}", "data", "file=data.json"]
            command += [f"init={self.write(f'start{k}.json', start)}", "output", f"file={run.table.name}"]
            command += [f"refresh={refresh}", *([f"diagnostic_file={run.trace.name}"] if trace else [])]
            commands[f"Stan (chain {k})"] = method.compose(0, command)
            runs.append(run)

        def collect_whole(k: int) -> Result:
            try:
                return collect(runs[k])
            except (ValueError, IndexError) as error:
                raise EngineError(
                    f"Stan's output in {self.folder} is cut short. Is the disk full? TMPDIR moves it."
                ) from error

        def on_line(line: str) -> None:
            step = re.match(r"(?:Iteration:)? +(\d+) ", line)
            if step and refresh and int(step[1]) % refresh == 0:
                self.progress.advance(refresh)

        return run_all(commands, folder=self.folder, cores=self.cores, collect=collect_whole, on_line=on_line)


def stan_json(values: Mapping[str, Any]) -> str:
    """JSON cannot give an empty array its shape, and Stan needs no value for one, so those are left out."""
    return json.dumps({name: v for name, v in values.items() if np.size(v)}, default=lambda array: array.tolist())


@contextmanager
def open_runner(
    program: str, data: Mapping[str, Any], rng: np.random.Generator, cores: int, progress: Progress
) -> Iterator[Runner]:
    try:
        with working_folder() as folder:
            (folder / "data.json").write_text(stan_json(data))
            yield Runner(executable(program, progress, folder / "data.json"), folder, rng, cores, progress)
    except OSError as error:
        raise EngineError(
            f"A working file could not be written: {error}. Free some disk space, or set TMPDIR "
            f"(now {gettempdir()}) or IDEALPY_CACHE to a folder with room."
        ) from error
