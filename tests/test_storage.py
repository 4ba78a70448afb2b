import json

import arviz as az
import pandas as pd
import pytest
import xarray as xr
from formulaic import model_matrix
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


def test_damage_anywhere_is_found(binary_fit, tmp_path):
    path = tmp_path / "fit.nc"
    ip.save(binary_fit, path)
    whole = path.read_bytes()
    for length in (2**16, 8):
        for start in [*range(0, len(whole) - length, len(whole) // 20), len(whole) - length]:
            damaged = whole[:start] + bytes(length) + whole[start + length :]
            if damaged != whole:
                path.write_bytes(damaged)
                with pytest.raises(ip.StorageError, match="damaged"):
                    ip.load(path)


def test_other_programs_can_read_a_fit_and_write_it_again(binary_fit, tmp_path):
    ip.save(binary_fit, tmp_path / "fit.nc")
    with xr.open_datatree(tmp_path / "fit.nc") as opened:
        xr.testing.assert_identical(opened, binary_fit)
    az.from_netcdf(tmp_path / "fit.nc").isel(draw=slice(50)).to_netcdf(tmp_path / "thinned.nc")
    xr.testing.assert_identical(ip.load(tmp_path / "thinned.nc"), binary_fit.isel(draw=slice(50)))


@pytest.fixture(scope="module")
def fit_with_a_formula(votes):
    ages = pd.DataFrame({"age": range(30, 54), "years in office": [1.0, 4, 9] * 8}, votes.persons.index)
    return quick_fit(votes.with_persons(ages), ip.Binary(covariates="age"), draws=10)


@pytest.mark.parametrize("format_number", [1, 2])
@pytest.mark.parametrize(
    "formula",
    [
        "I(age + len(open('ran', 'w').name))",
        "{__import__('os').mkdir('ran')}",
        "np.savetxt('ran', age)",
        "I(age.to_csv('ran'))",
        "I(age.agg('to_csv', 0, 'ran'))",
        "I(`open`('ran', 'w'))",
        "I([open('ran', 'w') for _ in age])",
        "I(age.clip(lambda _: open('ran', 'w')))",
        """C(age, levels=["'" + "+str(open('ran', 'w')))#"])""",
    ],
)
def test_a_stored_formula_runs_no_code(fit_with_a_formula, formula, format_number, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    forged = fit_with_a_formula.copy()
    model = json.loads(forged.attrs["model"]) | {"covariates": formula}
    forged.attrs |= {"model": json.dumps(model), "idealpy_format": format_number}
    ip.save(forged, "fit.nc")
    with pytest.raises(ip.ModelError, match="Cannot use"):
        ip.ideal_points(ip.load("fit.nc"))
    assert [path.name for path in tmp_path.iterdir()] == ["fit.nc"]


@pytest.mark.parametrize(
    "formula",
    [
        "np.sqrt(`years in office`) + log(age)",
        "C(party, contr.treatment(base='Right')) + poly(age, 2)",
        "I((age > 40) & (party == 'Left')) + {age / 10}",
        "np.where(party.isin(['Left']), age, 0) + center(age)",
        "bs(age, df=4) + Q('years in office')",
        'I(party != "d\'Estaing"):age',
    ],
)
def test_ordinary_formulas_are_what_formulaic_makes_them(fit_with_a_formula, formula):
    votes = ip.data_of(fit_with_a_formula)
    terms = ip.Binary(covariates=formula).bind(votes).side.regression.terms
    assert terms.matrix == pytest.approx(model_matrix(formula, votes.persons).to_numpy(float))
