"""The toolchain, the build cache and CmdStan runs. Knows no model."""

import warnings
from importlib import import_module

from tqdm import TqdmWarning

# cmdstanpy imports this, and in a notebook it warns of widgets that idealpy never uses.
with warnings.catch_warnings(action="ignore", category=TqdmWarning):
    import_module("tqdm.auto")
