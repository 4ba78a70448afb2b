"""Whether a fit will fit in memory, worked out before anything large is made."""

import os
from dataclasses import dataclass

import psutil

from idealpy.errors import ModelError
from idealpy.models.base import Problem

SETTING = "IDEALPY_MEMORY_GB"
_COPIES = 3.5  # of the draws, while they are read, joined and identified
_BYTES_AN_OBSERVATION = 400  # the most that a gradient takes in one process, or the starting values in Python
_BASE = 300e6


@dataclass(frozen=True)
class Plan:
    needed: float  # bytes
    most_draws: int  # over all chains


def plan(problem: Problem, draws: int, processes: int) -> Plan:
    """The memory for `draws` in all. Refuses a fit that would not fit, naming one that would."""
    limit = float(os.environ.get(SETTING) or 0) * 1e9 or 0.8 * psutil.virtual_memory().total
    a_draw, a_process = _COPIES * 8 * problem.draw_size, _BYTES_AN_OBSERVATION * problem.n_observations
    needed = _BASE + (processes + 1) * a_process + draws * a_draw
    if needed > limit:
        alone = int((limit - _BASE - 2 * a_process) / a_draw)
        share = max(0, limit - _BASE) / (needed - _BASE)
        fewer = f"{min(alone, draws):,} draws over all chains with cores=1, or " if alone >= 100 else ""
        raise ModelError(
            f"This fit needs about {needed / 1e9:.1f} GB, and may use {limit / 1e9:.1f} GB ({SETTING} changes that). "
            f"What would fit: {fewer}about {share:.0%} of the data."
        )
    return Plan(needed, draws + int((limit - needed) / a_draw))
