"""The cores and the memory that this process may use, which a container, a scheduler or ulimit can cut."""

import os
import resource
from collections.abc import Iterator
from pathlib import Path

import psutil

_CGROUPS, _OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def available_cores() -> int:
    import loky

    slurm = _setting("SLURM_CPUS_PER_TASK") or _setting("SLURM_CPUS_ON_NODE")
    cores = loky.cpu_count()  # which knows affinity and a container's quota
    return min(cores, slurm or cores)


def available_memory() -> int:
    """In bytes."""
    return min([psutil.virtual_memory().total, *_ulimits(), *_cgroup_limits(), *_slurm_limits()])


def _ulimits() -> Iterator[int]:
    """What `ulimit -v` and `ulimit -d` leave, beyond what the libraries have already mapped."""
    used = psutil.Process().memory_info()
    for kind, mapped in ((resource.RLIMIT_AS, used.vms), (resource.RLIMIT_DATA, getattr(used, "data", used.rss))):
        limit, _ = resource.getrlimit(kind)
        if limit != resource.RLIM_INFINITY:
            yield limit - max(0, mapped - used.rss)


def _cgroup_limits() -> Iterator[int]:
    """Those of this process's control group and of each above it, in version 2 or 1."""
    for line in _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else ():
        _, controllers, group = line.split(":", 2)
        if controllers and "memory" not in controllers.split(","):
            continue
        root, name = (_CGROUPS / "memory", "memory.limit_in_bytes") if controllers else (_CGROUPS, "memory.max")
        own = Path(group.lstrip("/"))
        for file in (root / folder / name for folder in (own, *own.parents)):
            if os.access(file, os.R_OK) and (limit := file.read_text().strip()).isdigit():
                yield int(limit)


def _slurm_limits() -> Iterator[int]:
    cores = _setting("SLURM_CPUS_ON_NODE") or available_cores()
    for megabytes in (_setting("SLURM_MEM_PER_NODE"), _setting("SLURM_MEM_PER_CPU") * cores):
        if megabytes:
            yield megabytes * 2**20


def _setting(name: str) -> int:
    value = os.environ.get(name, "")
    return int(value) if value.isdigit() else 0
