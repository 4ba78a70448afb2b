"""Working folders that go when their owner does, however it ends."""

import os
import shutil
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from filelock import FileLock, Timeout

from idealpy.engine.processes import after_this_process


@contextmanager
def working_folder() -> Iterator[Path]:
    prefix = f"idealpy-{socket.gethostname()}-{os.getuid()}-"  # a lock may not reach another machine
    for folder in Path(gettempdir()).glob(f"{prefix}*"):
        _remove_if_abandoned(folder)
    with TemporaryDirectory(prefix=prefix) as name, FileLock(Path(name) / "lock"):
        (Path(name) / "in_use").touch()
        # The second try is for what a dying program wrote meanwhile.
        with after_this_process('rm -rf -- "$1" || { sleep 1; rm -rf -- "$1"; }', name) as janitor:
            try:
                yield Path(name)
            finally:
                janitor.kill()


def _remove_if_abandoned(folder: Path) -> None:
    """Its janitor can be killed with it, as by a scheduler or a power cut."""
    with suppress(Timeout, OSError):
        if folder.lstat().st_uid == os.getuid() and (folder / "in_use").exists():
            with FileLock(folder / "lock", blocking=False):
                shutil.rmtree(folder)
