"""Each fault is caused for real, in a process of its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from jupyter_client.manager import start_new_kernel
from support import descendants, eventually

import idealpy as ip
from idealpy.engine.progress import Progress
from idealpy.engine.toolchain import ensure_toolchain

LONG_FIT = "import idealpy as ip; ip.fit(ip.example_votes(), 'binary', warmup=50_000, progress=False)"
MANY_FITS = "import idealpy as ip; ip.fit_many({k: (ip.example_votes(), 'binary') for k in range(20)}, warmup=50_000)"
INTERRUPTED_STARTS = """
import pathlib, psutil
from idealpy.engine.processes import run_all
signal.signal(signal.SIGALRM, signal.default_int_handler)
for step in range(1, 500):
    try:
        # Python ignores an interruption that lands in a finalizer, so press again after a while.
        signal.setitimer(signal.ITIMER_REAL, step * 4e-6, 5)
        run_all({name: ["sleep", "600"] for name in "abcd"}, folder=pathlib.Path(), cores=2, collect=int)
    except KeyboardInterrupt:
        signal.setitimer(signal.ITIMER_REAL, 0)
print(len(psutil.Process().children()))
"""
TINY_BUILD = """
import pathlib, subprocess, sys
from idealpy.engine import build
build.STAN_FOLDER = pathlib.Path(sys.argv[1])
subprocess.run([build.executable("tiny", build.Progress(True)), "info"], check=True)
"""


def start(code, *arguments, **environment):
    # A test runner in the background ignores SIGINT, and its children would too.
    code = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n" + code
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        process_group=0,
    )


def settled_chains(pid):
    """The chains of a fit, once it is only waiting for them."""
    eventually(lambda: descendants(pid, "binary-"))
    time.sleep(1)
    return descendants(pid, "binary-")


def working_folders(place):
    """Importing cmdstanpy makes an empty folder too, which it removes only on a normal exit."""
    return list(place.glob("idealpy-*"))


def gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


@pytest.mark.parametrize("code", [LONG_FIT, MANY_FITS], ids=["fit", "fit_many"])
def test_ctrl_c_in_a_terminal_leaves_nothing(binary_fit, code, tmp_path):
    process = start(code, TMPDIR=tmp_path)
    chains = settled_chains(process.pid)
    os.killpg(process.pid, signal.SIGINT)
    printed = process.communicate(timeout=60)[0]
    assert "KeyboardInterrupt" in printed
    assert "InvalidStateError" not in printed
    eventually(lambda: gone(chains), 10)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("code", [LONG_FIT, MANY_FITS], ids=["fit", "fit_many"])
@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL], ids=["terminated", "killed"])
def test_being_stopped_from_outside_leaves_nothing(binary_fit, code, ending, tmp_path):
    process = start(code, TMPDIR=tmp_path)
    settled_chains(process.pid)
    helpers = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(ending)
    eventually(lambda: gone(helpers) and not working_folders(tmp_path), 30)
    assert process.wait() == -ending


def test_the_next_fit_clears_up_after_one_killed_with_all_its_helpers_and_spares_a_live_one(binary_fit, tmp_path):
    killed = start(LONG_FIT, TMPDIR=tmp_path)
    settled_chains(killed.pid)
    everyone = [psutil.Process(killed.pid), *psutil.Process(killed.pid).children(recursive=True)]
    for action in (psutil.Process.suspend, psutil.Process.kill):
        for process in reversed(everyone):
            action(process)
    killed.wait()
    (abandoned,) = working_folders(tmp_path)
    live = start(LONG_FIT, TMPDIR=tmp_path)
    try:
        settled_chains(live.pid)
        (in_use,) = working_folders(tmp_path)
        assert in_use != abandoned
        assert start(LONG_FIT.replace("warmup=50_000", "warmup=20, draws=4"), TMPDIR=tmp_path).wait() == 0
        assert working_folders(tmp_path) == [in_use]
    finally:
        live.kill()


def test_interrupting_a_notebook_leaves_nothing(binary_fit, tmp_path):
    search_path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    kernel, client = start_new_kernel(env=os.environ | {"TMPDIR": str(tmp_path), "PATH": search_path})
    try:
        client.execute(LONG_FIT)
        chains = settled_chains(kernel.provisioner.pid)
        kernel.interrupt_kernel()
        while (reply := client.get_shell_msg(timeout=60))["msg_type"] != "execute_reply":
            pass  # a kernel that was slow to start answers each of the client's greetings
        assert reply["content"]["ename"] == "KeyboardInterrupt"
        assert gone(chains)
        assert not list(tmp_path.glob("idealpy*"))
    finally:
        client.stop_channels()
        kernel.shutdown_kernel(now=True)


def test_ctrl_c_works_at_any_moment_of_starting_programs():
    assert start(INTERRUPTED_STARTS).communicate(timeout=120)[0].split()[-1] == "0"


def test_a_chain_that_dies_is_an_error(binary_fit, tmp_path):
    process = start(LONG_FIT, TMPDIR=tmp_path)
    chains = eventually(lambda: descendants(process.pid, "binary-"))
    chains[0].kill()
    assert "was killed from outside" in process.communicate(timeout=60)[0]
    assert gone(chains)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("room", [10_000, 600_000], ids=["for the data", "for the draws"])
def test_no_room_on_the_disk(binary_fit, room, tmp_path):
    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room})); "
    printed = start(limit + LONG_FIT, TMPDIR=tmp_path).communicate(timeout=240)[0]
    assert "EngineError" in printed
    assert "TMPDIR" in printed.split("EngineError")[-1]
    assert not list(tmp_path.iterdir())


def test_a_failed_save_leaves_the_earlier_file_whole(binary_fit, tmp_path):
    path = tmp_path / "fit.nc"
    ip.save(binary_fit, path)
    before = path.read_bytes()
    code = "import resource, sys, idealpy as ip; resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)); "
    assert (
        "StorageError: Could not save"
        in start(code + "ip.save(ip.load(sys.argv[1]), sys.argv[1])", path).communicate()[0]
    )
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_killed_install_then_a_killed_build_then_two_builds_at_once(binary_fit, tmp_path, monkeypatch):
    """All in a home folder with a space and an accent."""
    home = tmp_path / "maison d été"
    home.mkdir()
    (home / "tiny.stan").write_text("parameters { real x; } model { x ~ std_normal(); }")
    settings = {"HOME": home, "IDEALPY_CACHE": home / "cache", "CMDSTAN": ""}

    installing = start(TINY_BUILD, home, **settings)
    eventually(lambda: (home / "cache/toolchain/bin").exists() or installing.poll() is not None)
    installing.kill()
    if "could not install" in installing.communicate()[0]:
        pytest.skip("conda-forge is out of reach")

    building = start(TINY_BUILD, home, **settings)
    compilers = eventually(lambda: descendants(building.pid, "cc1plus"))
    for process in (building, *psutil.Process(building.pid).children(recursive=True), *compilers):
        with suppress(psutil.NoSuchProcess):
            process.kill()
    assert "Installing" in building.communicate()[0]
    (folder,) = (home / "cache/models").iterdir()

    printed = [
        process.communicate(timeout=900)[0] for process in [start(TINY_BUILD, home, **settings) for _ in range(2)]
    ]
    assert all("stan_version_major" in text for text in printed), printed
    assert sum("Building" in text for text in printed) == 1
    assert not list(folder.glob("*partial*"))


def test_a_cmdstan_of_the_users_own_gets_a_sampler_built_beside_the_models(binary_fit, tmp_path):
    (tmp_path / "tiny.stan").write_text("parameters { real x; } model { x ~ std_normal(); }")
    cmdstan = ensure_toolchain(Progress(False)).cmdstan
    building = start(TINY_BUILD, tmp_path, IDEALPY_CACHE=tmp_path / "cache", CMDSTAN=cmdstan)
    assert "stan_version_major" in building.communicate(timeout=900)[0]
    assert len(list(tmp_path.glob("cache/models/*/sampler.o"))) == 1


def test_fits_run_side_by_side(binary_fit):
    code = "import idealpy as ip; made = ip.simulate('binary', seed=1); "
    code += "print(ip.fit(made.data, 'binary', seed=1, progress=False).posterior['ideal_point'].values[3, 99, 0])"
    assert len({float(process.communicate()[0]) for process in [start(code) for _ in range(3)]}) == 1


def test_a_home_that_cannot_be_written_names_the_setting(votes, monkeypatch):
    for name in ("IDEALPY_CACHE", "XDG_CACHE_HOME", "CMDSTAN"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", os.devnull)  # permissions would not stop root
    with pytest.raises(ip.EngineError, match="Set the environment variable IDEALPY_CACHE"):
        ip.fit(votes, "binary")


def test_a_fit_too_large_for_memory_is_refused_at_once(votes, monkeypatch):
    monkeypatch.setenv("IDEALPY_MEMORY_GB", "1")
    monkeypatch.delattr("idealpy.models.design.Design.stan_inputs")
    with pytest.raises(ip.ModelError, match=r"needs about \d+\.\d GB.*What would fit: [\d,]+ draws"):
        ip.fit(votes, "binary", draws=1_000_000)
