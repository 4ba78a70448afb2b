"""Fits on disk, as netCDF."""

import os
import sys
import warnings
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import xarray as xr

from idealpy.errors import OutdatedFitWarning, StorageError
from idealpy.inference.record import FORMAT, migrated, model_of, outdated
from idealpy.inference.seal import is_damaged, seal_of


def save(fit: xr.DataTree, path: str | PathLike[str]) -> None:
    """Write a fit. A file already at `path` is replaced only once the new one is whole."""
    model_of(fit)
    target = Path(path).expanduser().resolve()
    try:
        # HDF5 does not recover from a failed write, so it writes to memory and Python to the disk.
        # With a Dask client open, xarray would ask the cluster for a lock on that memory, and fail.
        dask = sys.modules.get("dask")
        with dask.config.set(scheduler="synchronous") if dask else nullcontext():
            content = fit.to_netcdf(engine="h5netcdf")
        with TemporaryDirectory(prefix=".idealpy-", dir=target.parent) as scratch:
            partial = Path(scratch) / "fit.nc"
            with partial.open("wb") as file:
                file.write(content)
                file.write(seal_of(content))
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
    except OSError as error:
        raise StorageError(
            f"Could not save to {path}: {error.strerror}. Any earlier file there is untouched."
        ) from error


def load(path: str | PathLike[str]) -> xr.DataTree:
    """Read a fit that `save` wrote, in this release or any earlier one. One that should be fitted again warns."""
    source = Path(path).expanduser()
    if not source.is_file():
        raise StorageError(f"There is no file {path}.")
    try:
        if is_damaged(source):
            raise ValueError("its checksum does not match")
        with xr.open_datatree(source, engine="h5netcdf") as stored:
            fit = stored.load()
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise StorageError(f"{path} is damaged, cut short or not a saved fit ({error}).") from error
    found = fit.attrs.get("idealpy_format")
    if found is None:
        raise StorageError(f"{path} is a netCDF file, but not a fit saved by idealpy.")
    if found > FORMAT:
        raise StorageError(f"{path} has format {found}, and this idealpy reads up to {FORMAT}. Upgrade idealpy.")
    if faults := outdated(fit):
        message = f"{path} was fitted under a default that misled. Fit it again. {' '.join(faults)}"
        warnings.warn(message, OutdatedFitWarning, stacklevel=2)
    return migrated(fit)
