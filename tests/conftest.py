import matplotlib.pyplot as plt
import pytest
from hypothesis import settings
from support import chamber

import idealpy as ip
from benchmarks import datasets

plt.switch_backend("agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(scope="session")
def real():
    if not datasets.DATA.is_dir():
        pytest.skip("the public data sets are absent: set IDEALPY_DATA to their folder")
    return datasets


@pytest.fixture(scope="session")
def votes():
    return chamber()[0]


@pytest.fixture(scope="session")
def binary_fit(votes):
    return ip.fit(votes, "binary", seed=1, progress=False)


@pytest.fixture(scope="session")
def hurdle_fit(votes):
    return ip.fit(votes, "hurdle", seed=1, progress=False)
