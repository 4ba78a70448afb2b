"""Whether a fit will fit in memory, worked out before anything large is made."""

import os
import re

from idealpy.engine.limits import available_memory
from idealpy.errors import ModelError
from idealpy.models.base import Problem

SETTING = "IDEALPY_MEMORY_GB"
_COPIES = 3.5  # of the draws, while they are read, joined and identified
_BYTES_AN_OBSERVATION = 400  # the most that a gradient takes in one process, or the starting values in Python
_BASE = 300e6


def limit() -> float:
    """The bytes that a fit may use."""
    setting = os.environ.get(SETTING, "").strip()
    if not setting:
        return 0.8 * available_memory()
    gigabytes = re.fullmatch(r"(\d*\.?\d+) *(GB?)?", setting, re.IGNORECASE)
    if not gigabytes:
        raise ModelError(f"{SETTING} is a number of gigabytes, such as 8 or 0.5, not {setting!r}.")
    return float(gigabytes[1]) * 1e9 or 0.8 * available_memory()


def needed(problem: Problem, draws: int, processes: int) -> float:
    """The bytes for `draws` in all, with so many chains running at once."""
    return _BASE + (processes + 1) * _BYTES_AN_OBSERVATION * problem.n_observations + draws * _a_draw(problem)


def most_draws(problem: Problem, processes: int) -> int:
    return int((limit() - needed(problem, 0, processes)) / _a_draw(problem))


def require_room(problem: Problem, draws: int, processes: int) -> float:
    """The bytes needed. Refuses a fit that would not fit, naming one that would."""
    size, allowed = needed(problem, draws, processes), limit()
    if size > allowed:
        alone, share = most_draws(problem, 1), max(0, allowed - _BASE) / (size - _BASE)
        fewer = f"{min(alone, draws):,} draws over all chains with cores=1, or " if alone >= 100 else ""
        raise ModelError(
            f"This fit needs about {size / 1e9:.1f} GB, and may use {allowed / 1e9:.1f} GB ({SETTING} changes that). "
            f"What would fit: {fewer}about {share:.0%} of the data."
        )
    return size


def _a_draw(problem: Problem) -> float:
    return _COPIES * 8 * problem.draw_size
