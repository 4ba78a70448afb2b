"""What a user waits for before any sampling: imports, and the first fit's install and build."""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory


def seconds(setup, *statements, **environment):
    """The time that each statement takes, one after another in a new process."""
    code = f"import time; {setup}"
    for statement in statements:
        code += f"\nstarted = time.perf_counter(); {statement}; print(time.perf_counter() - started)"
    printed = subprocess.check_output([sys.executable, "-c", code], env=os.environ | environment, text=True)
    return list(map(float, printed.split()))


def imports():
    runs = [seconds("", "import pandas, xarray", "import idealpy as ip", "ip.read_voteview, ip.fit") for _ in range(5)]
    base, package, first_use = map(min, zip(*runs, strict=True))
    print(
        f"  pandas and xarray {base:.2f} s; idealpy {package:.3f} s more; on first use of fit, {first_use:.2f} s more"
    )


def first_fit():
    setup = "from idealpy.engine.build import Progress, ensure_toolchain, executable; quiet = Progress(False)"
    for model in ("binary", "hurdle"):
        with TemporaryDirectory() as cache:
            steps = "ensure_toolchain(quiet)", *[f"executable({model!r}, quiet)"] * 2
            install, build, again = seconds(setup, *steps, IDEALPY_CACHE=cache, HOME=cache, CMDSTAN="")
        print(f"  {model}: install {install:.1f} s, build {build:.1f} s; the second time {again:.3f} s", flush=True)
