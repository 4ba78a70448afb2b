"""Run programs side by side, and leave none behind."""

import os
import signal
import subprocess
import threading
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from pathlib import Path

from idealpy.errors import EngineError


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run_all[Result](
    commands: Mapping[str, Sequence[str]],
    *,
    folder: Path,
    cores: int,
    collect: Callable[[int], Result],
    on_line: Callable[[str], None] = lambda line: None,
    scratch: Path | None = None,
) -> list[Result]:
    """Run named commands in `folder`, `cores` at a time, calling `collect` with each one's position as it ends.

    A failure or an interruption kills the rest at once.
    """
    started: list[subprocess.Popen[str]] = []
    gate = threading.Lock()
    stopped = False
    environment = os.environ | {"TMPDIR": str(scratch or folder)}

    def run(position: int, name: str) -> Result:
        with gate:
            if stopped:
                raise EngineError(f"{name} was cancelled.")
            process = _start(name, commands[name], folder, environment)
            started.append(process)
        last_lines: deque[str] = deque(maxlen=12)
        with process:
            for line in process.stdout or ():
                on_line(line)
                if line.strip() and not line.startswith("Iteration"):
                    last_lines.append(line[:300].rstrip())
        if process.returncode:
            raise EngineError(_explain(name, process.returncode, last_lines))
        return collect(position)

    with ThreadPoolExecutor(cores) as pool:
        try:
            futures = [pool.submit(run, position, name) for position, name in enumerate(commands)]
            for future in as_completed(futures):
                future.result()
            return [future.result() for future in futures]
        finally:
            with gate:
                stopped = True
                for process in started:
                    if process.returncode is None:
                        with suppress(ProcessLookupError):
                            os.killpg(process.pid, signal.SIGKILL)


def _start(name: str, command: Sequence[str], folder: Path, environment: Mapping[str, str]) -> subprocess.Popen[str]:
    try:
        return subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            process_group=0,  # so that one signal also ends a compiler's own children
        )
    except OSError as error:
        raise EngineError(f"{name} could not start: {error}") from error


def _explain(name: str, code: int, last_lines: Sequence[str]) -> str:
    if code == -signal.SIGKILL:
        return f"{name} was killed from outside. The usual cause is a lack of memory."
    if code == -signal.SIGXFSZ or any("No space left" in line or "iostream error" in line for line in last_lines):
        return f"{name} could not write. Free some disk space, or set TMPDIR (or IDEALPY_CACHE) to a folder with room."
    cause = f"was stopped ({signal.strsignal(-code)})" if code < 0 else "failed"
    return f"{name} {cause}. Its last output was:\n" + "\n".join(last_lines)
