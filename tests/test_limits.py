"""Limits on memory and cores that are not the machine's own."""

import resource
import subprocess
import sys

import pytest

import idealpy as ip
from idealpy.engine import limits
from idealpy.inference import memory


@pytest.mark.parametrize("setting", ["8", "8GB", " 8.0 gb", "8G"])
def test_the_setting_may_name_its_unit(setting, monkeypatch):
    monkeypatch.setenv("IDEALPY_MEMORY_GB", setting)
    assert memory.limit() == 8e9


def test_any_other_setting_is_explained(votes, monkeypatch):
    monkeypatch.setenv("IDEALPY_MEMORY_GB", "512MB")
    with pytest.raises(ip.ModelError, match="IDEALPY_MEMORY_GB is a number of gigabytes"):
        ip.fit(votes, "binary")


@pytest.mark.parametrize("kind", [resource.RLIMIT_AS, resource.RLIMIT_DATA], ids=["ulimit -v", "ulimit -d"])
def test_a_fit_over_the_ulimit_is_refused(kind):
    code = f"import resource; resource.setrlimit({kind}, (3 * 10**9,) * 2); import idealpy as ip; "
    code += "ip.fit(ip.example_votes(), 'binary', draws=20_000)"
    assert "What would fit" in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr


def test_a_slurm_job_keeps_to_its_share(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    monkeypatch.setenv("SLURM_MEM_PER_CPU", "700")
    assert (limits.available_cores(), limits.available_memory()) == (1, 700 * 2**20)
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "500")
    assert limits.available_memory() == 500 * 2**20


@pytest.mark.parametrize(
    ("membership", "limited", "unlimited"),
    [
        ("0::/job/step", "job/memory.max", "job/step/memory.max"),
        ("5:cpu:/other\n4:memory:/docker/abc", "memory/memory.limit_in_bytes", "memory/other/memory.limit_in_bytes"),
    ],
    ids=["version 2", "version 1"],
)
def test_a_control_group_above_this_one_limits_it(membership, limited, unlimited, tmp_path, monkeypatch):
    """On copies of the kernel's files, since a test may not make control groups."""
    for name, text in (("cgroup", membership), (limited, "600000000\n"), (unlimited, "max\n")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "cgroup")
    assert limits.available_memory() == 600_000_000
