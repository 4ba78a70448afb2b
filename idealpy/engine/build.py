"""Build each Stan program once for this CPU, in the cache.

CmdStan's own `make` would write inside the CmdStan folder and cannot take a path with a space, so
we ask it for its flags and call the compiler ourselves.
"""

import hashlib
import platform
import re
import shutil
import signal
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock

from idealpy.cache import cache_folder, make_writable
from idealpy.engine.limits import available_cores
from idealpy.engine.processes import run_all
from idealpy.engine.progress import Progress
from idealpy.engine.toolchain import Toolchain, ensure_toolchain
from idealpy.errors import EngineError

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
    *("--param=large-function-insns=1000", "-fno-pie", "-no-pie"),
    # These guards skip Stan's solvers and integrators, which no model here calls.
    *("-DSTAN_MATH_PRIM_FUNCTOR_HPP", "-DSTAN_MATH_REV_FUNCTOR_HPP"),
)
PARALLEL_FLAGS = ("-flto=auto", "-flto-compression-level=1")  # the linker makes the machine code, on every core
_NO_LIBRARY = 127
_CRASHES = (-signal.SIGSEGV, -signal.SIGILL, -signal.SIGBUS, -signal.SIGABRT, _NO_LIBRARY)


def executable(program: str, progress: Progress, data: Path | None = None) -> Path:
    """The built `stan/<program>.stan`. If the cache does not hold it, it is built, and tried out on any `data`."""
    toolchain = ensure_toolchain(progress)
    target = cached_path(program, toolchain)
    if not target.exists():
        make_writable(target.parent)
        with _workshop(target) as scratch:
            if not target.exists():
                progress.say(f"Building the {program} model in {target.parent}: a minute or less, once.")
                _build(program, toolchain, scratch, target, data)
    return target


def cached_path(program: str, toolchain: Toolchain) -> Path:
    local = toolchain.cmdstan / "make" / "local"
    settings = local.read_text() if local.exists() else ""
    machine = _digest(repr((toolchain, settings, _flags(toolchain), SAMPLER_FLAGS, _processor())))
    return cache_folder() / "models" / machine / f"{program}-{_digest(source(f'{program}.stan'))}"


def source(name: str) -> str:
    """A Stan file with its includes in place."""
    text = (STAN_FOLDER / name).read_text(encoding="utf-8")
    return re.sub(r"^ *#include (\S+)", lambda match: source(match[1]), text, flags=re.MULTILINE)


def translation(program: str, toolchain: Toolchain, output: Path) -> list[str]:
    """The command that turns a program into C++."""
    stanc, stan_file = toolchain.cmdstan / "bin" / "stanc", STAN_FOLDER / f"{program}.stan"
    return [str(stanc), "--O1", f"--include-paths={STAN_FOLDER}", f"--o={output}", str(stan_file)]


def _build(program: str, toolchain: Toolchain, scratch: Path, target: Path, data: Path | None) -> None:
    def run(commands: Mapping[str, list[str]]) -> None:
        settings = {"TMPDIR": str(scratch), "MAKE": toolchain.make}
        run_all(commands, folder=toolchain.cmdstan, settings=settings, cores=available_cores(), collect=int)

    compiler, linker, libraries, tbb = toolchain.settings("COMPILE.cpp", "LINK.cpp", "LDLIBS", "TBB_TARGETS")
    flags = _flags(toolchain)
    code, model = scratch / "model.cpp", scratch / "model.o"
    sampler = toolchain.cmdstan / "src/cmdstan/main.o" if toolchain.known else target.parent / "sampler.o"
    run({f"Translating {program}.stan": translation(program, toolchain, code)})
    jobs = {f"Compiling {program}.stan": [*compiler, *flags, str(code), "-o", str(model)]}
    if not sampler.exists():
        with _workshop(sampler) as room:
            if not sampler.exists():  # another process may have made it while we waited
                fresh, main = room / sampler.name, "src/cmdstan/main.cpp"
                run(jobs | {"Compiling CmdStan": [*compiler, *flags, *SAMPLER_FLAGS, main, "-o", str(fresh)]})
                fresh.replace(sampler)
    if not model.exists():
        run(jobs)
    # The model comes first, so that its better optimised copy of any shared function is the one kept.
    linked = scratch / program
    run({f"Linking {program}.stan": [*linker, *flags, str(model), str(sampler), *libraries, *tbb, "-o", str(linked)]})
    _require_sound(linked, data)
    linked.replace(target)


def _require_sound(program: Path, data: Path | None) -> None:
    """Take one step of the sampler. Only a crash counts, since the data alone can make a sound program fail."""
    one_step = "init=0 sample num_warmup=0 num_samples=1 adapt engaged=0 algorithm=hmc engine=nuts max_depth=1"
    arguments = ["data", f"file={data}", *one_step.split()] if data else ["info"]
    tried = subprocess.run([program, *arguments], cwd=program.parent, capture_output=True, errors="replace")
    if tried.returncode in _CRASHES:
        raise EngineError(
            f"The {program.name} model was built, but crashes with status {tried.returncode}, so it was not kept. "
            f"Set CMDSTAN to a CmdStan of your own, or delete {cache_folder()} to start afresh.\n{tried.stderr[-500:]}"
        )


def _flags(toolchain: Toolchain) -> tuple[str, ...]:
    if not toolchain.known:
        return SHARED_FLAGS
    # GCC shares out the work through a makefile, in which it quotes no path.
    plain_path = re.fullmatch(r"[\w./-]+", str(cache_folder()))
    return SHARED_FLAGS + KNOWN_TOOLCHAIN_FLAGS + (PARALLEL_FLAGS if plain_path else ())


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
