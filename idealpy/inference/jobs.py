"""One fit of a batch: its seed, and the name of the file that keeps it."""

import hashlib
import re
import warnings
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import xarray as xr

from idealpy.data.elections import Elections
from idealpy.data.votes import Votes
from idealpy.errors import ConvergenceWarning, ModelError
from idealpy.inference.fitting import fit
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
        return int.from_bytes(hashlib.sha256(f"{self.batch_seed} {self.name}".encode()).digest()[:4])

    def run(self, cores: int) -> xr.DataTree:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return fit(self.data, self.model, seed=self.seed, cores=cores, progress=False, **self.options)

    def file_name(self) -> str:
        """The job's name and a digest of all that decides its fit, so that a changed job never gets an old result."""
        if not isinstance(self.data, Votes | Elections):
            raise ModelError(f"Job {self.name!r} has neither Votes nor Elections.")
        request = version("idealpy"), self.name, self.seed, to_json(as_model(self.model)), sorted(self.options.items())
        digest = hashlib.sha256(repr(request).encode())
        for group in to_groups(self.data).values():
            digest.update(repr((group.attrs, group.sizes)).encode())
            for variable in group.variables.values():
                digest.update(variable.to_numpy().tobytes())
        words = "_".join(re.findall(r"\w+", str(self.name)))
        return f"{words[:50] or 'fit'}-{digest.hexdigest()[:16]}.nc"
