"""Find CmdStan and a C++ compiler, or install them from conda-forge."""

import asyncio
import os
import platform
import re
import shlex
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from idealpy.cache import cache_folder, make_writable
from idealpy.engine.progress import Progress
from idealpy.errors import EngineError

OLDEST_VERSION = (2, 37)
PACKAGES = ("cmdstan 2.39.*",)
# There we link CmdStan's ready-built sampler, with flags that suit these builds: see build.py.
PACKAGES_FOR_LINUX_64 = (
    "cmdstan ==2.39.0 hb03449c_1",
    "gxx_impl_linux-64 ==14.4.0 hc436dd5_7",
    "gcc_impl_linux-64 ==14.4.0 h4b2a866_7",
    "binutils_impl_linux-64 ==2.46.1 default_hfdba357_103",
    "tbb-devel ==2023.1.0 hfd44327_0",
)
CHANNEL_SETTING = "IDEALPY_CHANNEL"


@dataclass(frozen=True)
class Toolchain:
    """A CmdStan folder, which is only ever read, and the programs that go with it."""

    cmdstan: Path
    version: tuple[int, ...]
    make: str
    compiler: str | None  # None leaves the choice to CmdStan's makefile

    @property
    def known(self) -> bool:
        """Whether this is the one that we install for Linux on x86-64, which nothing else has rebuilt."""
        return self.cmdstan.is_relative_to(_prefix()) and "x86_64-conda-linux" in Path(self.compiler or "").name

    def settings(self, *names: str) -> list[list[str]]:
        """The values of makefile variables, each as a list of arguments."""
        compiler = [f"CXX={self.compiler}"] if self.compiler else []
        printed = subprocess.run(
            [self.make, "-s", "--no-print-directory", *compiler, *(f"print-{name}" for name in names)],
            cwd=self.cmdstan,
            capture_output=True,
            text=True,
            env=os.environ | {"MAKEFLAGS": ""},
        )
        if printed.returncode:
            raise EngineError(f"The makefile in {self.cmdstan} does not work:\n{printed.stderr}")
        values = dict(re.findall(r"^(\S+) =(.*)$", printed.stdout, re.MULTILINE))
        # make prints paths unquoted, so the folder's own spaces must not split an argument.
        root = str(self.cmdstan.parent.parent)
        return [shlex.split(values[name].replace(root, shlex.quote(root))) for name in names]


def find_toolchain() -> Toolchain | None:
    """The user's CmdStan if it is suitable, else the one installed earlier, else None."""
    candidates = [Path(os.environ["CMDSTAN"])] if os.environ.get("CMDSTAN") else []
    candidates += sorted(Path("~/.cmdstan").expanduser().glob("cmdstan-*"), reverse=True)
    if (_prefix() / "complete").exists():
        candidates.append(_prefix() / "bin" / "cmdstan")
    return next(filter(None, map(_inspect, candidates)), None)


def ensure_toolchain(progress: Progress) -> Toolchain:
    if toolchain := find_toolchain():
        return toolchain
    make_writable(cache_folder())
    with FileLock(cache_folder() / "toolchain.lock"):
        if not find_toolchain():  # another process may have installed it while we waited
            progress.say(f"Installing CmdStan and a C++ compiler from conda-forge (210 MB) in {_prefix()}.")
            _install()
    if toolchain := find_toolchain():
        return toolchain
    raise EngineError(f"The CmdStan installed in {_prefix()} is unusable. Set CMDSTAN to one of your own.")


def _prefix() -> Path:
    return cache_folder() / "toolchain"


def _inspect(cmdstan: Path) -> Toolchain | None:
    cmdstan = cmdstan.absolute()
    if not (os.access(cmdstan / "bin" / "stanc", os.X_OK) and (cmdstan / "makefile").is_file()):
        return None
    stated = re.search(r"CMDSTAN_VERSION := (\d+)\.(\d+)\.(\d+)", (cmdstan / "makefile").read_text())
    version = tuple(map(int, stated.groups())) if stated else ()
    if version < OLDEST_VERSION:
        return None
    programs = cmdstan.parent
    if (programs.parent / "conda-meta").is_dir():
        compilers = [*programs.glob("*-conda-*-g++"), *programs.glob("*-apple-*-clang++")]
        return Toolchain(cmdstan, version, str(programs / "make"), str(compilers[0])) if compilers else None
    make = shutil.which("make")
    built = any(cmdstan.glob("src/cmdstan/main*.o"))
    return Toolchain(cmdstan, version, make, None) if make and built and shutil.which("c++") else None


def _install() -> None:
    import rattler

    async def download() -> None:
        records = await rattler.solve(
            [os.environ.get(CHANNEL_SETTING, "conda-forge")],
            PACKAGES_FOR_LINUX_64 if (platform.system(), platform.machine()) == ("Linux", "x86_64") else PACKAGES,
            gateway=rattler.Gateway(cache_dir=packages),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, _prefix(), cache_dir=packages, show_progress=False)

    packages = cache_folder() / "downloads"
    for leftover in (_prefix(), packages):  # of an installation that was cut short
        shutil.rmtree(leftover, ignore_errors=True)
    # In a thread of its own, because a notebook already runs an event loop in this one.
    with ThreadPoolExecutor(1) as pool:
        loop = asyncio.new_event_loop()
        task = loop.create_task(download())
        try:
            pool.submit(loop.run_until_complete, task).result()
        except Exception as error:
            raise EngineError(
                f"idealpy needs CmdStan, found none, and could not install it from conda-forge ({error}).\n"
                "Connect to the internet and try again; or set the environment variable CMDSTAN to a "
                f"built CmdStan {OLDEST_VERSION[0]}.{OLDEST_VERSION[1]} or newer; or set {CHANNEL_SETTING} "
                "to a mirror of conda-forge."
            ) from error
        finally:
            loop.call_soon_threadsafe(task.cancel)
    loop.close()
    shutil.rmtree(packages, ignore_errors=True)
    # The compiler's specs name its own folder, unquoted, which breaks linking if that has a space.
    for specs in _prefix().glob("lib/gcc/*/*/specs"):
        specs.write_text(specs.read_text().replace(str(_prefix()), str(_prefix()).replace(" ", "\\ ")))
    (_prefix() / "complete").touch()
