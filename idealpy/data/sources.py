"""Where a file is: on the disk, compressed or not, or in a zip. A path may run on into a zip or an R workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from io import BytesIO
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any

from idealpy.errors import DataError, IdealpyError, suggestion

SPREADSHEETS = (".xlsx", ".xlsm", ".xls")
R_FILES = (".rda", ".rdata", ".rds")
TEXT_TABLES = (".csv", ".tsv", ".tab", ".txt", ".dat")
_KINDS = (*SPREADSHEETS, *R_FILES, *TEXT_TABLES, ".parquet", ".dta", ".sav", ".zsav", ".ord")
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_SAMPLE_BYTES = 2**22


@dataclass(frozen=True)
class File:
    """`label` is the path as a user would write it, and `name` its place in `system`. `inside` names an R object."""

    label: str
    name: str
    system: Any
    inside: str = ""

    def __str__(self) -> str:
        return self.label

    @property
    def kind(self) -> str:
        return _kind(self.name)

    def open(self) -> IO[bytes]:
        return self.system.open(self.name, "rb", compression="infer")

    def in_memory(self) -> BytesIO:
        with self.open() as stream:
            return BytesIO(stream.read())

    def open_text(self, encoding: str | None = None) -> IO[str]:
        import chardet

        with self.open() as raw:
            sample = raw.read(_SAMPLE_BYTES)
        encoding = encoding or chardet.detect(sample, max_bytes=_SAMPLE_BYTES)["encoding"]
        if not sample.strip() or encoding is None:
            raise DataError(f"{self} is empty, or is not a text file.")
        encoding = "utf-8" if encoding == "ascii" else encoding  # which a longer file's later lines may need
        return self.system.open(self.name, "r", compression="infer", encoding=encoding, newline="")


def files_at(source: str | PathLike[str]) -> list[File]:
    """The file at a path; or, for a zip, those in it that could hold data."""
    import fsspec

    path = Path(source).expanduser()
    container = next((each for each in (path, *path.parents) if each.is_file()), None)
    if container is None or (container != path and _kind(container.name) not in (".zip", *R_FILES)):
        raise DataError(f"There is no file {path}.")
    inside = "" if container == path else path.relative_to(container).as_posix()
    if container.suffix.lower() != ".zip":
        return [File(str(container), str(container.absolute()), fsspec.filesystem("file"), inside)]
    with reading(container):
        archive = fsspec.filesystem("zip", fo=BytesIO(container.read_bytes()), skip_instance_cache=True)
        names = archive.find("")
    if inside:
        names = _named(names, inside, container)
    elif len(names) > 1:
        names = list(filter(_could_hold_data, names))
    if not names:
        raise DataError(f"{container} holds no file of a kind that idealpy reads.")
    return [File(f"{container}/{name}", name, archive, inside[len(name) + 1 :]) for name in names]


@contextmanager
def reading(file: File | Path) -> Iterator[None]:
    """Turn whatever a file's library raises into an error that names the file."""
    try:
        yield
    except (IdealpyError, MemoryError):
        raise
    except UnicodeError as error:
        raise DataError(f'{file} is not all in one encoding ({error}). Name it, as in encoding="cp1252".') from error
    except ImportError as error:
        advice = 'in a clone, pip install ".[excel,r,spss]"'
        raise DataError(f"Reading {file} needs more packages: {advice}. {error}") from error
    except Exception as error:
        raise DataError(f"{file} is damaged, or is not the kind of file that its name says: {error}") from error


def _kind(name: str) -> str:
    endings = [ending for ending in PurePosixPath(name.lower()).suffixes if ending not in _COMPRESSED]
    return endings[-1] if endings else ""


def _named(names: list[str], inside: str, archive: Path) -> list[str]:
    found = [name for name in names if f"{inside}/".startswith(f"{name}/")]
    if not found:
        raise DataError(f"{archive} holds no file {inside!r}. {suggestion(inside, names)}")
    return found


def _could_hold_data(name: str) -> bool:
    is_about_the_rest = PurePosixPath(name.lower()).name.startswith((".", "readme", "manifest", "licen"))
    return _kind(name) in _KINDS and not is_about_the_rest
