"""Reading a long file, beside pandas' own read. Each has a process of its own, so that its peak memory is its own."""

import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

READERS = {
    "pandas": ("import pandas as pd; read = pd.read_csv", "read(path)"),
    "idealpy": (
        "import idealpy as ip; read = ip.read_votes",
        "read(path, person='person', item='item', vote='vote', party='party')",
    ),
}


def measure(reader, path):
    setup, call = READERS[reader]
    code = f"import sys, time; path = sys.argv[1]; {setup}; started = time.perf_counter(); {call}; "
    code += "print(time.perf_counter() - started, open('/proc/self/status').read())"
    printed = subprocess.run([sys.executable, "-c", code, path], capture_output=True, text=True, check=True).stdout
    return float(printed.split()[0]), int(re.search(r"VmHWM:\s+(\d+)", printed)[1]) / 1024


def reading():
    rng = np.random.default_rng(1)
    with TemporaryDirectory() as folder:
        for rows, shuffled in ((10**6, False), (10**7, False), (10**7, True)):
            item, person = np.divmod(rng.permutation(rows) if shuffled else np.arange(rows), 1000)
            vote = pd.Categorical.from_codes(rng.integers(0, 3, rows), ["Yea", "Nay", "Absent"])
            party = pd.Categorical.from_codes(person % 2, ["Left", "Right"])
            path = Path(folder) / "votes.csv"
            pd.DataFrame({"person": person + 10_000, "item": item, "vote": vote, "party": party}).to_csv(
                path, index=False
            )
            (seconds, peak), (our_seconds, our_peak) = (measure(reader, path) for reader in READERS)
            order = "shuffled" if shuffled else "in order"
            print(
                f"  {rows:,} rows, {order}: {our_seconds:.1f} s ({our_seconds / seconds:.2f}×), "
                f"{our_peak:.0f} MB ({our_peak / peak:.2f}×)",
                flush=True,
            )
