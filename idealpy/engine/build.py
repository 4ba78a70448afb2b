"""Build each Stan program once for this CPU, in the cache.

CmdStan's own `make` would write inside the CmdStan folder and cannot take a path with a space, so
we ask it for its flags and call the compiler ourselves.
"""

import hashlib
import platform
import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from idealpy.cache import cache_folder, make_writable
from idealpy.engine.processes import available_cores, run_all
from idealpy.engine.progress import Progress
from idealpy.engine.toolchain import Toolchain, ensure_toolchain

_PACKAGE = Path(__file__).parents[1]
STAN_FOLDER = _PACKAGE / "stan" if (_PACKAGE / "stan").is_dir() else _PACKAGE.parent / "stan"

_TUNING = "-mcpu=native" if platform.machine() in ("arm64", "aarch64") else "-march=native"
# Every object of a program needs these, or they disagree on how Eigen aligns memory.
SHARED_FLAGS = (_TUNING, "-DSTAN_NO_RANGE_CHECKS", "-DNDEBUG", "-w")
# The sampler takes little of the run time, and compiles a third sooner this way.
SAMPLER_FLAGS = ("-O1",)
# For the toolchain that we install, whose compiler and ready-built sampler we know.
KNOWN_TOOLCHAIN_FLAGS = (
    # That sampler was built for any x86-64, so the model must allocate as it does and assume no wider alignment.
    *("-DEIGEN_MAX_ALIGN_BYTES=16", "-DEIGEN_MALLOC_ALREADY_ALIGNED=1", "-Wa,-muse-unaligned-vector-move"),
    # A gradient is as fast as with -O3, and the compiler spends far less on the long functions that stanc writes.
    *("-O2", "-fvect-cost-model=dynamic", "-fno-schedule-insns2", "--param=large-function-growth=0"),
    *("--param=large-function-insns=1000", "--param=ggc-min-heapsize=1000000", "-fno-pie", "-no-pie"),
    # The linker then makes the machine code, on every core.
    *("-flto=auto", "-flto-compression-level=1"),
)


def executable(program: str, progress: Progress) -> Path:
    """The built `stan/<program>.stan`, building it first if the cache does not hold it."""
    toolchain = ensure_toolchain(progress)
    target = cached_path(program, toolchain)
    if not target.exists():
        make_writable(target.parent)
        with _workshop(target) as scratch:
            if not target.exists():
                progress.say(f"Building the {program} model in {target.parent}: a minute or less, once.")
                _build(program, toolchain, scratch, target)
    return target


def cached_path(program: str, toolchain: Toolchain) -> Path:
    local = toolchain.cmdstan / "make" / "local"
    settings = local.read_text() if local.exists() else ""
    machine = _digest(repr((toolchain, settings, SHARED_FLAGS, SAMPLER_FLAGS, KNOWN_TOOLCHAIN_FLAGS, _processor())))
    return cache_folder() / "models" / machine / f"{program}-{_digest(source(f'{program}.stan'))}"


def source(name: str) -> str:
    """A Stan file with its includes in place."""
    text = (STAN_FOLDER / name).read_text(encoding="utf-8")
    return re.sub(r"^ *#include (\S+)", lambda match: source(match[1]), text, flags=re.MULTILINE)


def translation(program: str, toolchain: Toolchain, output: Path) -> list[str]:
    """The command that turns a program into C++."""
    stanc, stan_file = toolchain.cmdstan / "bin" / "stanc", STAN_FOLDER / f"{program}.stan"
    return [str(stanc), "--O1", f"--include-paths={STAN_FOLDER}", f"--o={output}", str(stan_file)]


def _build(program: str, toolchain: Toolchain, scratch: Path, target: Path) -> None:
    def run(commands: Mapping[str, list[str]], folder: Path = toolchain.cmdstan) -> None:
        # The linker writes its temporary files' names in a makefile, where a full path's spaces would split them.
        settings = {"TMPDIR": "." if folder == scratch else str(scratch), "MAKE": shlex.quote(toolchain.make)}
        run_all(commands, folder=folder, settings=settings, cores=available_cores(), collect=int)

    compiler, linker, libraries, tbb = toolchain.settings("COMPILE.cpp", "LINK.cpp", "LDLIBS", "TBB_TARGETS")
    flags = [*SHARED_FLAGS, *(KNOWN_TOOLCHAIN_FLAGS if toolchain.known else ())]
    code, model = scratch / "model.cpp", scratch / "model.o"
    sampler = toolchain.cmdstan / "src/cmdstan/main.o" if toolchain.known else target.parent / "sampler.o"
    run({f"Translating {program}.stan": translation(program, toolchain, code)})
    jobs = {f"Compiling {program}.stan": [*compiler, *flags, str(code), "-o", str(model)]}
    if sampler.exists():
        run(jobs)
    else:
        with _workshop(sampler) as room:
            fresh = room / sampler.name
            if not sampler.exists():  # another process may have made it while we waited
                jobs["Compiling CmdStan"] = [*compiler, *flags, *SAMPLER_FLAGS, "src/cmdstan/main.cpp", "-o", str(fresh)]
            run(jobs)
            if fresh.exists():
                fresh.replace(sampler)
    # The model comes first, so that its better optimised copy of any shared function is the one kept.
    inputs = [model.name, str(sampler), *libraries, *(str(toolchain.cmdstan / library) for library in tbb)]
    run({f"Linking {program}.stan": [*linker, *flags, *inputs, "-o", program]}, scratch)
    (scratch / program).replace(target)


@contextmanager
def _workshop(target: Path) -> Iterator[Path]:
    """The sole right to make `target`, and a folder to make it in. Only finished files leave that folder."""
    with FileLock(f"{target}.lock"):
        for leftover in target.parent.glob(f"{target.name}.partial*"):
            shutil.rmtree(leftover, ignore_errors=True)
        with TemporaryDirectory(prefix=f"{target.name}.partial", dir=target.parent) as scratch:
            yield Path(scratch)


@cache
def _processor() -> str:
    """The instructions that this CPU has: on a cluster, unlike machines share one home folder."""
    details = Path("/proc/cpuinfo")
    features = re.search(r"^(flags|Features).*", details.read_text(), re.M) if details.exists() else None
    return f"{platform.machine()} {features[0] if features else platform.processor()}"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:12]
