"""The files that the command writes. None replaces another unasked, and a fit that has been made is never lost."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir, mkdtemp

import xarray as xr

import idealpy as ip
from idealpy.errors import IdealpyError, StorageError, listing

NAMES = FIT, IDEAL_POINTS, ITEMS, PLOT = "fit.nc", "ideal_points.csv", "items.csv", "ideal_points.png"


def require_usable(folder: Path, sources: Sequence[Path], overwrite: bool) -> None:
    """Make the folder, or say before any sampling why the results cannot go there."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(dir=folder).cleanup()
    except OSError as error:
        raise StorageError(f"Cannot write in {folder}: {error.strerror}. Give another --out.") from error
    for target in _taken(folder):
        if target.is_dir():
            raise StorageError(f"{target} is a folder, so no result can be written there. Give another --out.")
        if target.exists() and any(source.exists() and target.samefile(source) for source in sources):
            raise StorageError(f"{target} is an input, and would be replaced by a result. Give another --out.")
    _require_free(folder, overwrite)


def write(fit: xr.DataTree, folder: Path, overwrite: bool) -> None:
    """Write the fit, its tables and its plot. If the fit cannot go there, save it elsewhere and say where."""
    try:
        _require_free(folder, overwrite)  # another run may have ended meanwhile
        ip.save(fit, folder / FIT)
    except OSError as error:
        raise StorageError(f"{error}\n{_rescue(fit)}") from error
    try:
        for name in (IDEAL_POINTS, ITEMS, PLOT):
            (folder / name).unlink(missing_ok=True)  # so that none is left from an earlier fit
        _write_summaries(fit, folder)
    except (IdealpyError, OSError) as error:
        raise StorageError(f"{error}\nThe fit itself is saved, in {folder / FIT}.") from error


def _write_summaries(fit: xr.DataTree, folder: Path) -> None:
    import matplotlib.pyplot as plt

    ip.export(ip.ideal_points(fit), folder / IDEAL_POINTS)
    ip.export(ip.item_parameters(fit), folder / ITEMS)
    plt.switch_backend("agg")
    ip.plot.ideal_points(fit)
    plt.savefig(folder / PLOT, dpi=150)


def _taken(folder: Path) -> list[Path]:
    return [folder / name for name in NAMES if (folder / name).exists(follow_symlinks=False)]


def _require_free(folder: Path, overwrite: bool) -> None:
    if not overwrite and (taken := _taken(folder)):
        names = listing(path.name for path in taken)
        raise StorageError(f"{folder} already holds {names}. Give another --out, or --overwrite to replace them.")


def _rescue(fit: xr.DataTree) -> str:
    for place in (".", "~", gettempdir()):
        with suppress(OSError):
            folder = Path(mkdtemp(prefix="rescued-fit-", dir=Path(place).expanduser())).absolute()
            try:
                ip.save(fit, folder / FIT)
            except OSError:
                folder.rmdir()
            else:
                return f"The fit is saved in {folder / FIT} instead."
    return "It could not be saved in this folder, your home or the temporary folder either."
