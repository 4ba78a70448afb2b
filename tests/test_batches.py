import os
import threading
from concurrent.futures import ThreadPoolExecutor

import loky
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from support import chamber, descendants, eventually, quick_fit

import idealpy as ip
from idealpy.inference import batches
from idealpy.inference.jobs import Job

SHORT = {"seed": 5, "chains": 2, "draws": 100, "progress": False}
pytestmark = pytest.mark.filterwarnings("ignore::idealpy.ConvergenceWarning")


@pytest.fixture
def threads(binary_fit):
    """An executor that starts at once, where processes would each import idealpy."""
    with ThreadPoolExecutor(1) as pool:
        yield pool


def kill_a_worker_mid_fit(workers):
    """Kill the first of `workers()` that is seen running a chain. Returns a list that then holds it."""
    killed = []

    def strike():
        busy = eventually(lambda: [pid for pid in workers() if descendants(pid, "binary-")])
        psutil.Process(busy[0]).kill()
        killed.append(busy[0])

    threading.Thread(target=strike, daemon=True).start()
    return killed


def test_fits_match_single_fits_and_go_on_after_a_failure(votes):
    jobs = {"logit": (votes, "binary"), "bad": (votes, "ordinal"), "probit": (votes, ip.Binary(link="probit"))}
    with pytest.warns(UserWarning, match="1 jobs failed"):
        fits = ip.fit_many(jobs, **SHORT)
    assert list(fits) == ["logit", "probit"]
    assert isinstance(fits.errors["bad"], ip.ModelError)
    assert fits["logit"].attrs["seed"] != fits["probit"].attrs["seed"]
    assert fits["logit"].posterior.equals(quick_fit(votes, "binary", seed=int(fits["logit"].attrs["seed"])).posterior)


def test_twenty_fits_on_dask_match_local_ones_though_a_worker_is_killed_in_each(binary_fit, tmp_path):
    jobs = {k: (chamber(seed=k)[0], "binary") for k in range(20)}
    killed = kill_a_worker_mid_fit(lambda: [worker.pid for worker in descendants(os.getpid(), "python")])
    local = ip.fit_many(jobs, cores=2, **SHORT)
    assert killed
    with LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address=None) as cluster, Client(cluster) as client:
        workers = list(client.run(os.getpid).values())
        killed = kill_a_worker_mid_fit(lambda: workers)
        remote = ip.fit_many(jobs, executor=client, folder=tmp_path, **SHORT)
        assert all(remote[name].identical(local[name]) for name in jobs)
    assert killed
    assert list(remote) == list(local) == list(jobs)
    assert len(list(tmp_path.iterdir())) == 20


def test_a_rerun_fits_only_what_is_missing_damaged_or_changed(votes, threads, tmp_path):
    def written():
        return {file: file.stat().st_mtime_ns for file in tmp_path.iterdir()}

    jobs = dict.fromkeys(("kept", "../deleted", "damaged", "new model", ("new", "data")), (votes, "binary"))
    first = ip.fit_many(jobs, folder=tmp_path, executor=threads, **SHORT)
    before, deleted = written(), first["../deleted"]
    assert set(before) == set(first.files.values())
    first.files["../deleted"].unlink()
    first.files["damaged"].write_bytes(b"cut short")
    jobs |= {"new model": (votes, ip.Binary(link="probit")), ("new", "data"): (chamber(seed=1)[0], "binary")}
    second = ip.fit_many(jobs, folder=tmp_path, executor=threads, **SHORT)
    assert [name for name, file in second.files.items() if written()[file] == before.get(file)] == ["kept"]
    assert second["../deleted"].posterior.equals(deleted.posterior)
    assert ip.model_of(second["new model"]).link == "probit"
    assert ip.model_of(first["new model"]).link == "logit"
    assert ip.data_of(second["new", "data"]) == jobs["new", "data"][0]
    for change in ({"seed": 6}, {"draws": 50}):
        other = ip.fit_many({"kept": jobs["kept"]}, folder=tmp_path, executor=threads, **SHORT | change)
        assert other.files["kept"] != first.files["kept"]


def test_a_rerun_with_no_seed_and_the_data_made_afresh_needs_no_worker(threads, tmp_path):
    def jobs():
        return {"votes": (chamber()[0], "binary"), "elections": (ip.example_elections(), ip.Compositional("growth"))}

    first = ip.fit_many(jobs(), folder=tmp_path, executor=threads, draws=20)
    threads.shutdown()
    assert ip.fit_many(jobs(), folder=tmp_path, executor=threads, draws=20).files == first.files


def test_a_fit_that_cannot_be_saved_is_kept(votes, threads, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "save", lambda fit, file: ip.save(fit, tmp_path / "gone" / file.name))
    with pytest.warns(UserWarning, match="1 fits are in memory only"):
        fits = ip.fit_many({"a": (votes, "binary")}, folder=tmp_path, executor=threads, **SHORT)
    assert fits["a"].posterior.sizes["draw"] == 100


def test_a_folder_that_cannot_be_made_is_refused_before_any_fit(votes):
    with pytest.raises(ip.StorageError, match="cannot be saved"):
        ip.fit_many({"a": (votes, "binary")}, folder=f"{os.devnull}/fits", warmup=10**9)


def test_fewer_jobs_run_at_once_where_memory_is_short(votes, binary_fit, monkeypatch):
    asked, pool = [], loky.ProcessPoolExecutor
    monkeypatch.setattr(loky, "ProcessPoolExecutor", lambda n, **options: asked.append(n) or pool(n, **options))
    monkeypatch.setenv("IDEALPY_MEMORY_GB", "0.5")  # room for one process with its libraries, not for two
    assert len(ip.fit_many(dict.fromkeys("ab", (votes, "binary")), cores=2, **SHORT)) == 2
    assert asked == [1]


def test_numpy_names_are_the_names_that_they_equal(votes):
    plain, numpy = (Job((114, kind(1)), votes, "binary", 5, {}) for kind in (int, np.int64))
    assert (plain.seed, plain.file_name()) == (numpy.seed, numpy.file_name())


def test_a_job_that_breaks_while_its_size_is_judged_stops_no_other(votes, binary_fit):
    class Broken(ip.Binary):
        def bind(self, data, posterior=None):
            raise ZeroDivisionError

    with pytest.warns(UserWarning, match="1 jobs failed"):
        fits = ip.fit_many({"bad": (votes, Broken()), "good": (votes, "binary")}, cores=2, **SHORT)
    assert list(fits) == ["good"]
    assert isinstance(fits.errors["bad"], ZeroDivisionError)
