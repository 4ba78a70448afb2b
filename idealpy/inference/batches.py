"""Many fits at once."""

import hashlib
import warnings
from collections.abc import Hashable, Iterator, Mapping
from concurrent.futures import BrokenExecutor, Future, as_completed
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import xarray as xr

from idealpy.engine.processes import available_cores
from idealpy.engine.progress import Progress
from idealpy.errors import ConvergenceWarning, ModelError, listing
from idealpy.inference.fitting import fit


class Fits(dict[Hashable, xr.DataTree]):
    """The fits that finished, by name. `errors` holds what stopped each of the others."""

    def __init__(self) -> None:
        super().__init__()
        self.errors: dict[Hashable, BaseException] = {}
        self.unconverged: list[Hashable] = []


def fit_many(
    jobs: Mapping[Hashable, tuple[Any, Any]],
    *,
    executor: Any = None,
    seed: int | None = None,
    progress: bool = True,
    **options: Any,
) -> Fits:
    """Fit each `(data, model)` in `jobs`, on the local cores. `options` go to `fit`.

    Each job's seed comes from `seed` and its name alone. A job that fails loses no other.
    """
    for name, job in jobs.items():
        if not isinstance(job, tuple | list) or len(job) != 2:
            raise ModelError(f"Job {name!r} must be a pair, (data, model).")
    seed = int(np.random.default_rng().integers(2**31)) if seed is None else seed
    cores = options.pop("cores", None) or available_cores()
    done: dict[Hashable, tuple[xr.DataTree, bool] | BaseException] = {}
    display = Progress(progress)

    def run(names: list[Hashable]) -> None:
        workers = min(cores, len(names))
        settings = options | {"cores": 1 if executor else cores // workers}
        with _pool(executor, workers) as pool:
            futures: dict[Future, Hashable] = {
                pool.submit(_fit_quietly, *jobs[name], settings | {"seed": job_seed(seed, name)}): name
                for name in names
            }
            for future in as_completed(futures):
                done[futures[future]] = future.exception() or future.result()
                display.advance()

    with display.bar("Fitting", len(jobs)):
        if jobs:
            run(list(jobs))
        # A worker that dies takes the whole pool with it, so those jobs run again, each on its own.
        for name in [name for name, outcome in done.items() if isinstance(outcome, BrokenExecutor)]:
            run([name])
    return _gather({name: done[name] for name in jobs})


def job_seed(seed: int, name: Hashable) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed} {name}".encode()).digest()[:4])


def _fit_quietly(data: Any, model: Any, options: dict[str, Any]) -> tuple[xr.DataTree, bool]:
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        result = fit(data, model, progress=False, **options)
    return result, bool(result.attrs["converged"])


@contextmanager
def _pool(executor: Any, workers: int) -> Iterator[Any]:
    if executor is not None:
        yield executor
        return
    import loky

    with TemporaryDirectory(prefix="idealpy-") as scratch:
        pool = loky.ProcessPoolExecutor(workers, env={"TMPDIR": scratch})
        try:
            yield pool
        except BaseException:
            pool.shutdown(kill_workers=True)
            raise
        pool.shutdown()


def _gather(outcomes: Mapping[Hashable, tuple[xr.DataTree, bool] | BaseException]) -> Fits:
    fits = Fits()
    for name, outcome in outcomes.items():
        if isinstance(outcome, BaseException):
            fits.errors[name] = outcome
        else:
            fits[name] = outcome[0]
            fits.unconverged += [] if outcome[1] else [name]
    if fits.errors and not fits:
        raise next(iter(fits.errors.values()))
    if fits.errors:
        shown = listing((f"{name!r} ({error})" for name, error in fits.errors.items()), 3)
        warnings.warn(f"{len(fits.errors)} jobs failed, and are in the result's .errors: {shown}", stacklevel=3)
    if fits.unconverged:
        message = f"These fits have not converged; ip.diagnose says why: {listing(map(repr, fits.unconverged))}."
        warnings.warn(message, ConvergenceWarning, stacklevel=3)
    return fits
