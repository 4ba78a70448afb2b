import pandas as pd
import pytest
import xarray as xr
from support import quick_fit

import idealpy as ip


def test_a_fit_comes_back_whole(votes, tmp_path):
    details = pd.DataFrame(index=votes.persons.index).assign(
        born=pd.Timestamp("1950-01-02"),
        terms=pd.array([None, *range(23)], "Int64"),
        region=pd.Categorical(["São Paulo", "NA"] * 12),
        grade=pd.Categorical([3, 1] * 12, [3, 2, 1], ordered=True),
        **{"a/b": True},
    )
    votes = votes.with_persons(details).rename(persons={"P00": "Ünal 王"})
    fit = quick_fit(votes, ip.Hurdle(priors={"difficulty": ip.Normal(1, 3)}))
    ip.save(fit, tmp_path / "fit.nc")
    loaded = ip.load(tmp_path / "fit.nc")
    xr.testing.assert_identical(loaded, fit)
    assert ip.model_of(loaded) == ip.Hurdle(abstain="ignore", priors={"difficulty": ip.Normal(1, 3)})
    assert ip.data_of(loaded) == votes
    pd.testing.assert_frame_equal(ip.data_of(loaded).persons, votes.persons)
    pd.testing.assert_frame_equal(ip.ideal_points(loaded), ip.ideal_points(fit))
    ip.save(loaded, tmp_path / "fit.nc")
    assert [path.name for path in tmp_path.iterdir()] == ["fit.nc"]


def test_load_refuses_what_is_not_a_whole_fit(binary_fit, tmp_path):
    path = tmp_path / "fit.nc"
    ip.save(binary_fit, path)
    path.write_bytes(path.read_bytes()[:100_000])
    with pytest.raises(ip.StorageError, match="cut short"):
        ip.load(path)
    xr.Dataset({"x": ("t", [1])}).to_netcdf(path, engine="h5netcdf")
    with pytest.raises(ip.StorageError, match="not a fit saved by idealpy"):
        ip.load(path)
    future = binary_fit.copy()
    future.attrs["idealpy_format"] = 99
    ip.save(future, path)
    with pytest.raises(ip.StorageError, match="Upgrade"):
        ip.load(path)
