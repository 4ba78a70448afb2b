import re
from pathlib import Path

import pandas as pd
import pytest
from support import chamber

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


@pytest.fixture
def command(tmp_path, monkeypatch):
    """A short fit of items.csv, in the current folder."""
    monkeypatch.chdir(tmp_path)
    ip.export(chamber()[0], "items.csv")
    words = "fit items.csv --person person --item item --vote vote --model binary --draws 10"
    return lambda more: main([*words.split(), *more.split()])


def test_an_input_is_never_overwritten(command, capsys):
    before = Path("items.csv").read_bytes()
    assert command("--out . --overwrite") == 1
    assert "is an input" in capsys.readouterr().err
    assert Path("items.csv").read_bytes() == before


def test_results_are_replaced_only_on_request_and_carry_their_mark(command, capsys):
    assert command("--out out") == 3
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    assert command("--out out") == 1
    assert "--overwrite" in capsys.readouterr().err
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before
    assert command("--out out --overwrite") == 3
    assert all(path.read_bytes() != content for path, content in before.items())
    for name in ("ideal_points.csv", "items.csv"):
        assert pd.read_csv(f"out/{name}")["table_note"].str.contains("NOT converged").all()


@pytest.mark.parametrize("out", ["items.csv", "items.csv/below", "taken --overwrite"])
def test_an_unusable_folder_is_found_before_sampling(command, out, capsys, monkeypatch):
    Path("taken/fit.nc").mkdir(parents=True)
    monkeypatch.setattr(ip, "fit", None)
    assert command(f"--out {out}") == 1
    assert "another --out" in capsys.readouterr().err


def test_a_fit_whose_folder_vanishes_is_saved_elsewhere(command, capsys, monkeypatch):
    def fit_and_lose_the_folder(*arguments, fit=ip.fit, **options):
        Path("out").rmdir()
        return fit(*arguments, **options)

    monkeypatch.setattr(ip, "fit", fit_and_lose_the_folder)
    assert command("--out out") == 1
    rescued = re.search(r"saved in (.*) instead", capsys.readouterr().err)[1]
    assert ip.load(rescued).posterior.sizes["draw"] == 10
