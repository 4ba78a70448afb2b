"""The per-user folder that holds the toolchain, the built models and downloads."""

import os
import tempfile
from pathlib import Path

import platformdirs

from idealpy.errors import EngineError

SETTING = "IDEALPY_CACHE"


def cache_folder() -> Path:
    return Path(os.environ.get(SETTING) or platformdirs.user_cache_dir("idealpy")).expanduser().absolute()


def make_writable(folder: Path) -> None:
    """Create a folder of the cache, or say how to move the cache."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise EngineError(
            f"idealpy cannot write to its cache, {cache_folder()} ({error.strerror}). "
            f"Set the environment variable {SETTING} to a folder that you can write to."
        ) from error
