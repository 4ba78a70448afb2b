"""Many fits at once, on the local cores or on a cluster."""

import os
import threading
import time
import warnings
from collections.abc import Generator, Hashable, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import closing, suppress
from os import PathLike
from pathlib import Path
from queue import SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

import xarray as xr
from threadpoolctl import threadpool_limits

from idealpy.engine.limits import available_cores
from idealpy.engine.processes import arrivals
from idealpy.engine.progress import Progress
from idealpy.engine.scratch import working_folder
from idealpy.errors import ConvergenceWarning, ModelError, StorageError, check_count, listing
from idealpy.inference import memory
from idealpy.inference.jobs import Job
from idealpy.inference.storage import load, save

type Outcomes = Generator[tuple[Job, xr.DataTree | BaseException], None, None]


class Fits(Mapping[Hashable, xr.DataTree]):
    """The fits that finished, by name. `errors` holds what stopped each of the others.

    A fit in `files` is read from there each time that it is asked for, so that a batch may outgrow the memory.
    """

    def __init__(self, names: Sequence[Hashable]) -> None:
        self.errors: dict[Hashable, BaseException] = {}
        self.files: dict[Hashable, Path] = {}
        self._names = names
        self._held: dict[Hashable, xr.DataTree] = {}
        self._converged: dict[Hashable, bool] = {}

    @property
    def unconverged(self) -> list[Hashable]:
        return [name for name in self if not self._converged[name]]

    def add(self, name: Hashable, fit: xr.DataTree, file: Path | None) -> None:
        self._converged[name] = bool(fit.attrs["converged"])
        if file:
            self.files[name] = file
        else:
            self._held[name] = fit

    def __getitem__(self, name: Hashable) -> xr.DataTree:
        return load(self.files[name]) if name in self.files else self._held[name]

    def __contains__(self, name: object) -> bool:
        return name in self._converged

    def __iter__(self) -> Iterator[Hashable]:
        return (name for name in self._names if name in self)

    def __len__(self) -> int:
        return len(self._converged)

    def __repr__(self) -> str:
        return f"Fits: {listing(map(repr, self))} ({len(self.unconverged)} not converged, {len(self.errors)} failed)"


def fit_many(
    jobs: Mapping[Hashable, tuple[Any, Any]],
    *,
    executor: Any = None,
    folder: str | PathLike[str] | None = None,
    seed: int | None = None,
    cores: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Fits:
    """Fit each `(data, model)` in `jobs`. `options` go to `fit`. A job that fails loses no other.

    Jobs share the local `cores`. On an `executor`, a Dask client or one of `concurrent.futures`, each takes `cores`, by
    default one. Each job's seed comes from `seed` and its name alone.
    With `folder`, each fit is saved there as it ends, and a job whose fit is already there is not run again.
    """
    for name, pair in jobs.items():
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise ModelError(f"Job {name!r} must be a pair, (data, model).")
    for option, value, least in (("seed", seed, 0), ("cores", cores, 1)):
        if value is not None:
            check_count(option, value, least)
    batch = [Job(name, data, model, seed, options) for name, (data, model) in jobs.items()]
    fits, display = Fits(list(jobs)), Progress(progress)
    files = _find_saved(batch, folder, fits) if folder is not None else {}
    if fits:
        display.say(f"{len(fits)} of {len(batch)} fits are already in {folder}.")
    left = [job for job in batch if job.name not in fits]
    outcomes = _on_executor(left, executor, cores or 1) if executor else _on_cores(left, cores or available_cores())
    unsaved = []
    with display.bar("Fitting", len(left)), closing(outcomes):
        for job, outcome in outcomes:
            if isinstance(outcome, BaseException):
                fits.errors[job.name] = outcome
            else:
                file = files.get(job.name)
                try:
                    if file:
                        save(outcome, file)
                except StorageError as error:
                    file = None
                    unsaved.append(error)
                fits.add(job.name, outcome, file)
            display.advance()
    _report(fits, unsaved)
    return fits


def _find_saved(batch: Sequence[Job], folder: str | PathLike[str], fits: Fits) -> dict[Hashable, Path]:
    """Each job's file. Those that already hold their fit are added to `fits`."""
    place = Path(folder).expanduser().absolute()
    try:
        place.mkdir(parents=True, exist_ok=True)
        TemporaryDirectory(dir=place).cleanup()
    except OSError as error:
        raise StorageError(f"Fits cannot be saved in {folder}: {error.strerror}.") from error
    files = {}
    for job in batch:
        # Either the job is at fault, and will say why when it runs, or its file is missing or damaged.
        with suppress(ModelError, StorageError):
            files[job.name] = place / job.file_name()
            fits.add(job.name, load(files[job.name]), files[job.name])
    return files


def _on_cores(jobs: Sequence[Job], cores: int) -> Outcomes:
    import loky

    room = _room_for(jobs) if min(cores, len(jobs)) > 1 else 1
    while jobs:
        workers, broken = min(cores, room, len(jobs)), set()
        with working_folder() as scratch:
            pool = loky.ProcessPoolExecutor(
                workers, env={"TMPDIR": str(scratch)}, initializer=_prepare_worker, initargs=(os.getpid(),)
            )
            try:
                for job, outcome in _submit_and_wait(jobs, pool, cores // workers, {}):
                    if isinstance(outcome, BrokenExecutor) and len(jobs) > 1:
                        broken.add(job.name)
                    else:
                        yield job, outcome
            finally:
                pool.shutdown(kill_workers=True)
        # A worker that dies takes the whole pool with it. The jobs that were running go again, each on its own.
        jobs = [job for job in jobs if job.name in broken]
        for job in jobs[:workers]:
            yield from _on_cores([job], cores)
        jobs = jobs[workers:]


def _prepare_worker(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    warnings.simplefilter("ignore", ConvergenceWarning)  # the batch warns once for all
    threading.Thread(target=end_with_parent, daemon=True).start()


def _room_for(jobs: Sequence[Job]) -> int:
    """How many jobs like the largest fit in memory at once. One that is too large even alone will be refused."""
    shares = (int(memory.limit() // job.memory()) for job in jobs)
    return min(filter(None, shares), default=1)


def _on_executor(jobs: Sequence[Job], executor: Any, cores: int) -> Outcomes:
    if hasattr(executor, "get_executor"):  # a Dask client, which itself runs again what a lost worker had
        executor = executor.get_executor(pure=False)
    unfinished: dict[Future, Job] = {}
    try:
        with threadpool_limits(1):  # or, among threads, the first fit to end would lift the limit for the others
            yield from _submit_and_wait(jobs, executor, cores, unfinished)
    finally:
        for future in unfinished:
            future.cancel()


def _submit_and_wait(jobs: Sequence[Job], executor: Any, cores: int, unfinished: dict[Future, Job]) -> Outcomes:
    ended: SimpleQueue[Future] = SimpleQueue()
    for job in jobs:
        try:
            future = executor.submit(job.run, cores)
        except BrokenExecutor as error:
            yield job, error
        else:
            unfinished[future] = job
            future.add_done_callback(ended.put)
    for future in arrivals(ended, len(unfinished)):
        yield unfinished.pop(future), CancelledError() if future.cancelled() else future.exception() or future.result()


def _report(fits: Fits, unsaved: Sequence[StorageError]) -> None:
    if fits.errors and not fits:
        raise next(iter(fits.errors.values()))
    if fits.errors:
        shown = listing((f"{name!r} ({error})" for name, error in fits.errors.items()), 3)
        warnings.warn(f"{len(fits.errors)} jobs failed, and are in the result's .errors: {shown}", stacklevel=3)
    if unsaved:
        warnings.warn(f"{len(unsaved)} fits are in memory only. {unsaved[0]}", stacklevel=3)
    if fits.unconverged:
        message = f"These fits have not converged; ip.diagnose says why: {listing(map(repr, fits.unconverged))}."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
