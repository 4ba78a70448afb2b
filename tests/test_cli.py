import re

import pandas as pd
import pytest

import idealpy as ip
from idealpy.cli import main


def test_fit_writes_its_four_files(tmp_path, capsys):
    assert main(["fit", "--model", "binary", "--seed", "1", "--out", str(tmp_path / "out")]) == 0
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "fit.nc",
        "ideal_points.csv",
        "items.csv",
        "ideal_points.png",
    }
    printed = capsys.readouterr().out
    table = pd.read_csv(tmp_path / "out/ideal_points.csv")
    assert "Converged" in printed
    assert f"Highest: {table.nlargest(1, 'estimate')['person'].item()}" in printed
    assert ip.diagnose(ip.load(tmp_path / "out/fit.nc")).ok


def test_an_error_is_a_message_and_a_status(tmp_path, capsys):
    assert main(["fit", str(tmp_path / "missing.csv"), "--out", str(tmp_path)]) == 1
    assert "missing.csv" in capsys.readouterr().err


def test_doctor_reports_what_is_built(binary_fit, capsys):
    assert main(["doctor"]) == 0
    assert "binary" in capsys.readouterr().out.split("Built:")[1].splitlines()[0]


@pytest.mark.parametrize("words", ["plain.csv --presidents", "plain.csv --members m.csv", "--party group"])
def test_an_option_that_does_not_apply_is_refused(words, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plain.csv").write_text("name,first,second\nA,yea,nay\nB,nay,yea\n")
    assert main(["fit", *words.split(), "--out", "out"]) == 1
    assert re.search(r"--\w+", words)[0] in capsys.readouterr().err
