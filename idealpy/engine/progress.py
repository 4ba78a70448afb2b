"""What a fit tells its user while it works."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tqdm import tqdm


class Progress:
    """Messages and one bar for all chains. Plain text, so a terminal and a notebook show the same."""

    def __init__(self, enabled: bool) -> None:
        self.enabled = enabled
        self._bar: tqdm | None = None
        self._lock = threading.Lock()

    def say(self, message: str) -> None:
        if self.enabled:
            print(message, flush=True)

    @contextmanager
    def bar(self, label: str, total: int) -> Iterator[None]:
        watched = sys.stdout.isatty() or "ipykernel" in sys.modules
        with tqdm(
            desc=label,
            total=total,
            file=sys.stdout,
            leave=False,
            disable=not (self.enabled and watched),
            bar_format="{desc} {percentage:3.0f}%|{bar:30}| {elapsed}, {remaining} left",
        ) as self._bar:
            yield

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            if self._bar is not None:
                self._bar.update(steps)
