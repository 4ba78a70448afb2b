"""One fit of a batch: its seed, its size, and the name of the file that keeps it."""

import hashlib
import re
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np
import xarray as xr

from idealpy.data.elections import Elections
from idealpy.data.votes import Votes
from idealpy.engine.build import source
from idealpy.errors import ModelError
from idealpy.inference import memory
from idealpy.inference.fitting import first_draws, fit
from idealpy.inference.stored_data import to_groups
from idealpy.models.base import to_json
from idealpy.models.catalogue import as_model


@dataclass(frozen=True, eq=False)
class Job:
    name: Hashable
    data: Any
    model: Any
    batch_seed: int | None
    options: Mapping[str, Any]

    @property
    def seed(self) -> int | None:
        if self.batch_seed is None:
            return None
        return int.from_bytes(hashlib.sha256(f"{self.batch_seed} {_plain(self.name)!r}".encode()).digest()[:4])

    def run(self, cores: int) -> xr.DataTree:
        return fit(self.data, self.model, seed=self.seed, cores=cores, progress=False, **self.options)

    def memory(self) -> float:
        """The bytes that it needs on one core; next to none if it is going to be refused."""
        length = {name: value for name, value in self.options.items() if name in ("method", "chains", "draws")}
        try:
            return memory.needed(as_model(self.model).bind(self.data), first_draws(**length), 1)
        except Exception:  # it will say why when it runs, and must not stop the others
            return 1

    def file_name(self) -> str:
        """The job's name and a digest of all that decides its fit, so that a changed job never gets an old result."""
        if not isinstance(self.data, Votes | Elections):
            raise ModelError(f"Job {self.name!r} has neither Votes nor Elections.")
        model, name = as_model(self.model), _plain(self.name)
        code = version("idealpy"), source(f"{model.name}.stan")
        digest = hashlib.sha256(repr((code, name, self.seed, to_json(model), sorted(self.options.items()))).encode())
        for group in to_groups(self.data).values():
            digest.update(repr((group.attrs, group.sizes)).encode())
            for variable in group.variables.values():
                digest.update(variable.to_numpy().tobytes())
        words = "_".join(re.findall(r"\w+", str(name)))
        return f"{words[:50] or 'fit'}-{digest.hexdigest()[:16]}.nc"


def _plain(name: Hashable) -> Hashable:
    """A name without NumPy's scalars, which equal Python's but print differently."""
    if isinstance(name, tuple):
        return tuple(map(_plain, name))
    return name.item() if isinstance(name, np.generic) else name
