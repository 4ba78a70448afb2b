"""Elections as commissions publish them."""

import numpy as np
import pandas as pd
import pytest
from support import quick_fit

import idealpy as ip

PARTS = {"valid": "valid", "invalid": "null", "absent": None}
COUNTS = np.array([[21_350, 420, 8_230], [640, 15, 345]])
SHARES = COUNTS / COUNTS.sum(axis=1, keepdims=True)


def read(tmp_path, text, **options):
    (tmp_path / "results.csv").write_text(text)
    return ip.read_elections(
        tmp_path / "results.csv", **{"district": "town", "parts": PARTS, "total": "roll"} | options
    )


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("mark", [".", ",", " ", "'"])
def test_counts_are_whole_numbers(separator, mark, tmp_path):
    text = 'town|roll|valid|null|absent\nA|"30_000"|"21_350"|420|"8_230"\nB|"1_000"|640|15|345\n'
    text = text.replace("|", separator).replace("_", mark)
    np.testing.assert_allclose(read(tmp_path, text).shares, SHARES)
    np.testing.assert_allclose(read(tmp_path, text, parts=["valid", "null", "absent"], total=None).shares, SHARES)


def test_percentages_with_three_decimals_are_not_counts(tmp_path):
    text = "town,valid,null,absent\nA,71.125,2,26.875\nB,64,1.125,34.875\n"
    assert read(tmp_path, text, parts=["valid", "null", "absent"], total=None).shares["null"].tolist() == [
        0.02,
        0.01125,
    ]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("01;030000;021350;00420\n02;001000;000640;00015\n", {"district": 0, "total": 1, "header": False}),
        ('town,roll,valid,null,booths,x,x\nA,30000,21350,420,"1,204",1,2\nB,1000,640,15,3,1,2\n', {}),
        (
            "town,kind,n\nA,roll,30000\nA,valid,21350\nA,null,420\nB,null,15\nB,valid,640\nB,roll,1000\n",
            {"part": "kind", "count": "n"},
        ),
        (
            "Results\ntown;roll;valid;;null;\n;;list;seat;list;seat\nA;30000;21350;1;420;2\nB;1000;640;3;15;4\n",
            {"header_rows": 2, "parts": {"valid": "valid list", "invalid": "null list", "absent": None}},
        ),
    ],
)
def test_layouts(text, options, tmp_path):
    if options.get("header") is False:
        options = options | {"parts": {"valid": 2, "invalid": 3, "absent": None}}
    np.testing.assert_allclose(read(tmp_path, text, **options).shares, SHARES)


def test_with_a_row_for_each_part_every_value_is_a_part_and_predictors_are_kept(tmp_path):
    text = "town,year,urban,kind,n\nA,2020,0.5,yes,30\nA,2020,0.5,no,70\nA,2024,0.6,yes,45\nA,2024,0.6,no,55\n"
    data = read(tmp_path, text, election="year", part="kind", count="n", parts=None, total=None)
    assert data.shares["yes"].to_dict() == {("A", "2020"): 0.3, ("A", "2024"): 0.45}
    assert data.frame["urban"].tolist() == [0.5, 0.6]


@pytest.mark.parametrize("order", [1, -1], ids=["beneath", "above"])
def test_totals_of_regions_and_of_all_are_found_whatever_their_names(order):
    towns = pd.DataFrame(np.random.default_rng(0).integers(100, 999, (6, 2)), [*"abcdef"], ["valid", "absent"])
    regions = [towns[:2], towns[2:3], towns[3:]]
    rows = [part for k, region in enumerate(regions) for part in (region, region.sum().to_frame(f"Kraj {k}").T)]
    table = pd.concat([*rows, towns.sum().to_frame("Celkem").T])[::order].reset_index(names="town")
    both = pd.concat([table.assign(year=2020), table.assign(year=2024)], ignore_index=True)
    data = ip.read_elections(both, district="town", election="year", parts=["valid", "absent"], totals="drop")
    assert sorted(data.rows["district"]) == sorted("abcdef" * 2)


def test_small_precincts_that_add_up_by_chance_are_no_totals():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 20, (20_000, 2)), columns=["valid", "absent"])
    assert (frame == frame.shift(1) + frame.shift(2)).all(axis=1).any()
    assert len(ip.read_elections(frame.reset_index(), district="index", parts=["valid", "absent"]).rows) == 20_000


def test_a_single_election_fits_without_the_levels_that_it_cannot_have():
    rng = np.random.default_rng(0)
    urban = rng.normal(size=60)
    odds = np.exp(-1 + 0.4 * urban + rng.normal(0, 0.1, 60))
    frame = pd.DataFrame({"town": range(60), "urban": urban, "valid": 1 / (1 + odds), "absent": odds / (1 + odds)})
    fit = quick_fit(ip.Elections(frame, district="town", parts=["valid", "absent"]), ip.Compositional("urban"))
    assert ip.model_of(fit) == ip.Compositional("urban", election_effects=None, district_effects=None)
    slope = ip.coefficients(fit).set_index("term").loc["urban"]
    assert slope["estimate"] == pytest.approx(0.4, abs=4 * slope["sd"])
    assert len(ip.predict(fit, frame.head(2))) == 4
    assert len(ip.outliers(fit)) == 60
