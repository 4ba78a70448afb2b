"""What the engine would use on this machine. Installs and builds nothing."""

import platform
from importlib.metadata import version

from idealpy.cache import SETTING, cache_folder
from idealpy.engine.build import STAN_FOLDER, cached_path
from idealpy.engine.limits import available_cores
from idealpy.engine.toolchain import find_toolchain


def report() -> str:
    lines = {
        "idealpy": f"{version('idealpy')}, Python {platform.python_version()}, {available_cores()} cores",
        "Cache": f"{cache_folder()} ({SETTING} moves it)",
        "CmdStan": "none suitable; the first fit installs one from conda-forge in the cache",
    }
    if toolchain := find_toolchain():
        programs = sorted(path.stem for path in STAN_FOLDER.glob("*.stan"))
        built = [name for name in programs if cached_path(name, toolchain).exists()]
        lines |= {
            "CmdStan": f"{'.'.join(map(str, toolchain.version))} in {toolchain.cmdstan}",
            "Compiler": " ".join(toolchain.settings("CXX")[0]),
            "Built": ", ".join(built) or "none",
            "Not built": ", ".join(name for name in programs if name not in built) or "none",
        }
    return "\n".join(f"{name + ':':<11}{value}" for name, value in lines.items())
