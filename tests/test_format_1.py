"""Fits saved in format 1 open, and give the answers that they gave then."""

import tarfile
import warnings
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr
from stored.answers import answers
from support import quick_fit

import idealpy as ip

ARCHIVE = Path(__file__).parent / "stored/format_1.tar.xz"
with tarfile.open(ARCHIVE) as archive:
    NAMES = sorted(Path(name).parent.name for name in archive.getnames() if name.endswith("fit.nc"))
FAULTS = {
    "shared ideology": {name for name in NAMES if name.startswith("hurdle")} - {"hurdle_published"},
    "invents polarisation": {name for name in NAMES if name.endswith(("walk", "ar1", "spline"))},
    "creates loyalty": {"principals_majority"},
    "as indifference": {"indifference"},
    "not checked": {name for name in NAMES if name.endswith(("advi", "full_rank", "pathfinder", "laplace"))},
    "XOR": {"binary_xor"},
    "one extreme to the other": {"alienation_nonvoter"},
}
RANKS = ("ideal_points", "rank_probabilities", "pivots", "party_medians")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(folder, filter="data")
    return folder


def opened(path):
    with warnings.catch_warnings(record=True, action="always", category=ip.OutdatedFitWarning) as caught:
        return ip.load(path), " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize("name", NAMES)
def test_it_gives_the_answers_that_it_gave(folder, name):
    fit, _ = opened(folder / name / "fit.nc")
    for question, table in answers(fit).items():
        then = pd.read_csv(folder / name / f"{question}.csv", dtype={"person": str, "label": str, "bloc": str})
        table.to_csv(folder / "now.csv", index=False)
        now = pd.read_csv(folder / "now.csv", dtype={"person": str, "label": str, "bloc": str})
        if name == "alienation_nonvoter" and question in RANKS:  # its non-voter was wrongly ranked
            if question != "ideal_points":
                continue
            then, now = (each.drop(columns=each.filter(like="rank_")) for each in (then, now))
        if question == "diagnose":  # more is judged today
            now = now.set_index("index").loc[then["index"]].reset_index()[then.columns]
        if "r_hat" in then:  # rounding can break a tie between ranks either way
            pd.testing.assert_series_equal(now.pop("r_hat"), then.pop("r_hat"), rtol=0.02)
        pd.testing.assert_frame_equal(now, then, check_dtype=False, rtol=1e-5, atol=1e-8, obj=question)


@pytest.mark.parametrize("name", sorted(set(NAMES) - {"alienation"}))
def test_it_says_if_its_default_misled(folder, name):
    fit, warned = opened(folder / name / "fit.nc")
    expected = {fault for fault, names in FAULTS.items() if name in names}
    assert {fault for fault in FAULTS if fault in warned} == expected
    assert {fault for fault in FAULTS if fault in str(ip.diagnose(fit))} == expected
    assert ("no firm common scale" in warned) == (name == "binary_thin_link")


def test_it_is_laid_out_for_arviz(folder):
    fit, _ = opened(folder / "binary_covariates/fit.nc")
    assert list(fit.observed_data) == ["vote"]
    assert set(fit.observed_data["vote"].to_numpy()) == {0, 1}
    assert not fit.sample_stats["reached_max_treedepth"].any()


def test_it_can_be_saved_again_and_its_model_fits_in_todays_form(folder, tmp_path):
    old, _ = opened(folder / "hurdle_own_priors/fit.nc")
    ip.save(ip.identify(old), tmp_path / "again.nc")
    again, warned = opened(tmp_path / "again.nc")
    assert "shared ideology" in warned
    xr.testing.assert_allclose(again.posterior.to_dataset(), old.posterior.to_dataset())
    new = quick_fit(ip.data_of(old), ip.model_of(old), draws=20)
    assert ip.model_of(new) == ip.Hurdle(abstain="ignore", priors={"absence_discrimination": ip.Normal(0, 1)})
    assert "absence_intercept" in new.posterior
    assert len(ip.compare({"old": old, "new": new})) == 2


@pytest.mark.parametrize("name", ["binary_covariates", "compositional"])
def test_opening_it_runs_no_formula(folder, name, monkeypatch):
    monkeypatch.delattr("formulaic.model_matrix")
    assert opened(folder / name / "fit.nc")[0].attrs["idealpy_format"] == 1
