"""Voteview's files, fetched once."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from idealpy.cache import cache_folder, make_writable
from idealpy.data.votes import Votes
from idealpy.data.voteview import read_voteview
from idealpy.errors import DataError, check_count, check_option

VOTEVIEW = "https://voteview.com/static/data/out"
_KINDS = ("votes", "members", "rollcalls")


def download_voteview(
    congress: int, chamber: str, *, refresh: bool = False, url: str = VOTEVIEW, **options: Any
) -> Votes:
    """One chamber of one Congress, kept in the cache. `refresh=True` fetches a sitting Congress's newest votes.

    The other options are those of `read_voteview`.
    """
    check_count("congress", congress, 1)
    check_option("chamber", str(chamber).lower(), ("senate", "house"), DataError)
    names = [f"{chamber[0].upper()}{congress:03}_{kind}.csv" for kind in _KINDS]
    folder = cache_folder() / "voteview"
    if not refresh and all((folder / name).exists() for name in names):
        return read_voteview(*(folder / name for name in names), **options)
    make_writable(folder)
    # The cache takes the three files only once they have been read, so a bad download never replaces a good one.
    with TemporaryDirectory(dir=folder) as scratch:
        fresh = [_fetch(f"{url}/{kind}/{name}", Path(scratch) / name) for kind, name in zip(_KINDS, names, strict=True)]
        votes = read_voteview(*fresh, **options)
        for path in fresh:
            path.replace(folder / path.name)
    return votes


def _fetch(url: str, path: Path) -> Path:
    import pooch

    try:
        pooch.HTTPDownloader(timeout=60)(url, str(path), None)
    except OSError as error:
        raise DataError(
            f"Could not download {url} ({error}). Save Voteview's files by hand, for ip.read_voteview."
        ) from error
    return path
