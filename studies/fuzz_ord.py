"""Fuzz the .ord reader: `python -m studies.fuzz_ord [SECONDS]`. Any error but idealpy's own stops it."""

import random
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import idealpy as ip

SEED = "1149991199 0USA     100  OBAMA      9919\n"
SEED += "1144970041 0ALABAMA 20001SESSIONS   1629\n1144030081 3ALASKA  10001MUÑOZ      6170\n"
PIECES = [
    *(bytes([byte]) for byte in b"0123456789 \t\r\n\x00\xff-.,("),
    "٣".encode(),
    "ñ".encode(),
    b"\xef\xbb\xbf",
    b"",
]


def mutated(content, rng):
    for _ in range(rng.randint(1, 3)):
        at, kind = rng.randrange(len(content) + 1), rng.random()
        if kind < 0.7:
            content = content[:at] + rng.choice(PIECES) + content[at + 1 :]
        elif kind < 0.8:
            content = content[:at] + rng.randbytes(rng.randint(0, 4)) + content[at + rng.randint(0, 40) :]
        else:
            lines = content.split(b"\n")
            content = b"\n".join(rng.choices(lines, k=rng.randint(0, 5)))
    return content


if __name__ == "__main__":
    rng, outcomes, readable = random.Random(1), Counter(), [SEED.encode()]
    deadline = time.monotonic() + float(sys.argv[1] if sys.argv[1:] else 600)
    with TemporaryDirectory() as folder:
        path = Path(folder) / "votes.ord"
        while time.monotonic() < deadline:
            content = mutated(rng.choice(readable), rng)
            path.write_bytes(content)
            try:
                repr(ip.read_voteview(path))
            except ip.DataError:
                outcomes["refused"] += 1
            except Exception:
                print(content)
                raise
            else:
                outcomes["read"] += 1
                readable.append(content)
    print(dict(outcomes))
