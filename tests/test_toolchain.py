import socket
import subprocess

import pytest

import idealpy as ip
from idealpy.engine import build
from idealpy.engine.progress import Progress
from idealpy.engine.toolchain import ensure_toolchain, find_toolchain


@pytest.fixture
def installed():
    return ensure_toolchain(Progress(False))


@pytest.fixture
def bare_machine(installed, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("IDEALPY_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("CMDSTAN", raising=False)


def test_the_users_cmdstan_is_used_unless_it_is_too_old(installed, bare_machine, tmp_path, monkeypatch):
    monkeypatch.setenv("CMDSTAN", str(installed.cmdstan))
    assert find_toolchain() == installed
    old = tmp_path / "old"
    (old / "bin").mkdir(parents=True)
    (old / "bin/stanc").touch(0o755)
    (old / "makefile").write_text("CMDSTAN_VERSION := 2.32.1")
    monkeypatch.setenv("CMDSTAN", str(old))
    assert find_toolchain() is None


def test_with_no_network_the_error_says_what_to_do(bare_machine, votes, monkeypatch):
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        monkeypatch.setenv("IDEALPY_CHANNEL", f"http://127.0.0.1:{refusing.getsockname()[1]}/channel")
        with pytest.raises(ip.EngineError, match="set the environment variable CMDSTAN"):
            ip.fit(votes, "binary", progress=False)


def test_a_model_is_built_once_and_again_when_its_source_changes(installed, monkeypatch):
    built = build.executable("binary", Progress(False))
    stamp = built.stat().st_mtime_ns
    assert build.executable("binary", Progress(False)).stat().st_mtime_ns == stamp
    assert "real binary_log_lik" in build.source("binary.stan")
    monkeypatch.setattr(build, "source", lambda name: "changed")
    assert build.cached_path("binary", installed) != built


def test_a_program_that_crashes_is_not_kept_but_one_that_dislikes_its_data_is(installed, tmp_path):
    (tmp_path / "crash.cpp").write_text("int main() { return *(volatile int*) 0; }")
    subprocess.run([*installed.settings("CXX")[0], "crash.cpp", "-o", "crash"], cwd=tmp_path, check=True)
    with pytest.raises(ip.EngineError, match="crashes"):
        build._require_sound(tmp_path / "crash", None)
    (tmp_path / "binary").symlink_to(build.executable("binary", Progress(False)))
    (tmp_path / "data.json").write_text("{}")
    build._require_sound(tmp_path / "binary", tmp_path / "data.json")
