import numpy as np
import pytest
from support import quick_fit

import idealpy as ip
from idealpy.inference.record import unpack


def probabilities(fit):
    design, draws = unpack(fit.isel(draw=slice(20)))
    return design.model.log_probabilities(draws, design, slice(None))


def mean(fit, person):
    return float(fit.posterior["ideal_point"].sel(person=person).mean())


def test_every_draw_is_standardised(hurdle_fit):
    x, u = hurdle_fit.posterior["ideal_point"], hurdle_fit.posterior["absence_propensity"]
    np.testing.assert_allclose(x.std("person"), 1)
    for zero in (x, u):
        np.testing.assert_allclose(zero.mean("person"), 0, atol=1e-10)


@pytest.mark.parametrize(
    "rule",
    [
        ip.Polarity(high="P23"),
        ip.Polarity(low=["P00", "P01"]),
        ip.Polarity(high="Right", low="Left", by="party"),
        ip.Anchors({"P01": -3, "P22": 5}),
    ],
)
def test_rules_set_the_scale_and_change_no_probability(hurdle_fit, rule):
    fit = ip.identify(hurdle_fit, rule)
    assert mean(fit, "P23") > 0 > mean(fit, "P00")
    assert mean(hurdle_fit, "P23") < 0
    np.testing.assert_allclose(probabilities(fit), probabilities(hurdle_fit), atol=1e-9)
    assert ip.diagnose(fit).ok
    for name, values in ip.identify(fit).posterior.items():
        np.testing.assert_allclose(values, hurdle_fit.posterior[name], atol=1e-8)


def test_anchors_hold_in_every_draw(votes):
    x = quick_fit(votes, "binary", identify=ip.Anchors({"P01": -3, "P22": 5})).posterior["ideal_point"]
    np.testing.assert_allclose(x.sel(person=["P01", "P22"]) - np.array([-3, 5]), 0, atol=1e-10)


def test_an_item_can_be_the_pole(binary_fit):
    item = ip.item_parameters(binary_fit).nsmallest(1, "discrimination")["item"].item()
    assert (
        ip.identify(binary_fit, ip.Polarity(high=item, by="item")).posterior["discrimination"].sel(item=item).mean() > 0
    )


def test_unsupported_rules_are_refused_with_candidates(binary_fit, votes):
    centrist = ip.ideal_points(binary_fit).sort_values("estimate", key=abs)["person"].iloc[0]
    with pytest.raises(ip.IdentificationError, match="Clearly at one end: 'P"):
        ip.identify(binary_fit, ip.Anchors({"P10": 0, "P11": 1}))
    with pytest.raises(ip.IdentificationError, match="Clearly at one end") as refused:
        quick_fit(votes, "binary", identify=ip.Polarity(high=centrist))
    assert "ideal_point" in refused.value.fit.posterior
    with pytest.raises(ip.DataError, match="no person 'nobody'"):
        ip.fit(votes, "binary", identify=ip.Polarity(high="nobody"))


def test_republicans_are_positive():
    votes = ip.example_votes().select(items=np.arange(645) < 60)
    minority = votes.select(persons=(votes.persons["party"] == "D") | (np.arange(101) < 35))
    fit = quick_fit(minority, "binary")
    assert ip.ideal_points(fit).groupby("party")["estimate"].mean()["R"] > 0.5
    assert "party R high" in fit.attrs["identification"]
