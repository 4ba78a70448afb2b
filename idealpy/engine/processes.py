"""Run programs side by side, and leave none behind."""

import os
import signal
import subprocess
import threading
from _thread import start_new_thread
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue

from idealpy.errors import EngineError

_HUGE_PAGES = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}  # a gradient sweeps more memory than small pages map quickly


def run_all[Result](
    commands: Mapping[str, Sequence[str]],
    *,
    folder: Path,
    cores: int,
    collect: Callable[[int], Result],
    on_line: Callable[[str], None] = lambda line: None,
    settings: Mapping[str, str] | None = None,
) -> list[Result]:
    """Run named commands in `folder`, `cores` at a time, calling `collect` with each one's position as it ends.

    `settings` are added to their environment. A failure or an interruption kills the rest at once, and so does
    the death of this process.
    """
    waiting = deque(enumerate(commands))
    started: list[subprocess.Popen[str]] = []  # the first leads a process group, which holds all the others
    ended: SimpleQueue[tuple[int, Result] | Exception] = SimpleQueue()
    gate = threading.Lock()
    environment = {**_HUGE_PAGES, **os.environ, **(settings or {})}

    def work() -> None:
        try:
            while True:
                with gate:
                    if not waiting:
                        return
                    position, name = waiting.popleft()
                    if not started:
                        started.append(after_this_process("kill -KILL 0"))
                    process = _start(name, commands[name], folder, environment, group=started[0].pid)
                    started.append(process)
                _follow(name, process, on_line)
                ended.put((position, collect(position)))
        except Exception as error:
            ended.put(error)

    results = {}
    try:
        for _ in range(min(cores, len(commands))):
            # Thread.start waits on a lock in Python code, which an interruption can leave broken. This is one step.
            start_new_thread(work, ())
        for outcome in arrivals(ended, len(commands)):
            if isinstance(outcome, Exception):
                raise outcome
            results[outcome[0]] = outcome[1]
        return [results[position] for position in range(len(commands))]
    finally:
        with gate:
            waiting.clear()
        if started:
            with started[0] as leader, suppress(ProcessLookupError):
                os.killpg(leader.pid, signal.SIGKILL)
        for process in started:
            process.wait()


def after_this_process(script: str, *arguments: str) -> subprocess.Popen[str]:
    """A shell, in a process group of its own, that runs `script` once this process has ended, however it ends."""
    return subprocess.Popen(
        ["/bin/sh", "-c", f'trap "" HUP INT TERM; read -r _; {script}', "idealpy", *arguments],
        stdin=subprocess.PIPE,  # `read` returns when our end of it closes
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        text=True,
        process_group=0,
    )


def arrivals[Item](queue: SimpleQueue[Item], count: int) -> Iterator[Item]:
    """The next `count` items, waited for in a way that Ctrl-C can always end.

    An interruption can leave the locks of `concurrent.futures` held, and a wait with no timeout can sleep through one.
    """
    while count:
        try:
            item = queue.get(timeout=0.1)
        except Empty:
            continue
        count -= 1
        yield item


def _follow(name: str, process: subprocess.Popen[str], on_line: Callable[[str], None]) -> None:
    last_lines: deque[str] = deque(maxlen=12)
    with process:
        for line in process.stdout or ():
            on_line(line)
            if line.strip() and not line.startswith("Iteration"):
                last_lines.append(line[:300].rstrip())
    if process.returncode:
        raise EngineError(_explain(name, process.returncode, last_lines))


def _start(
    name: str, command: Sequence[str], folder: Path, environment: Mapping[str, str], group: int
) -> subprocess.Popen[str]:
    try:
        return subprocess.Popen(
            command,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            process_group=group,  # so that one signal also ends a compiler's own children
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
