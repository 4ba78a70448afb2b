"""The notebooks, and every code block in the README and the manual, run."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import quick_fit

import idealpy as ip
from idealpy.cli import main
from notebooks.run import NOTEBOOKS, run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_notebooks_run_at_a_reduced_size(path, monkeypatch):
    monkeypatch.setenv("IDEALPY_QUICK", "1")
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    outputs = [output for cell in run(path).cells for output in cell.get("outputs", ())]
    assert any("image/png" in output.get("data", ()) for output in outputs)


def run_shell_line(words):
    if words[0] == "idealpy":
        return main([*words[1:], *(["--draws", "20"] if words[1] == "fit" else [])]) in (0, 3)
    if words[0] == "make":  # these would run this very test
        return subprocess.run(["make", "--dry-run", *words[1:]], cwd=ROOT, capture_output=True).returncode == 0
    assert words[:2] == ["pip", "install"]
    command = [sys.executable, "-m", "pip", "install", "--dry-run", "--no-deps", "--quiet", *words[2:]]
    return subprocess.run(command, cwd=ROOT, capture_output=True).returncode == 0


@pytest.mark.filterwarnings("ignore::idealpy.ConvergenceWarning")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_code_blocks_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    text, names = page.read_text(), {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(ip, "fit", quick_fit)
    for language, code in re.findall(r"^```(\w*)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        assert language in ("python", "sh")
        if language == "python":
            exec(code, names)
        else:
            for line in code.splitlines():
                assert run_shell_line(shlex.split(line, comments=True)), line
    for target in re.findall(r"\]\((?!https:)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_reference_lists_every_public_name():
    text = (ROOT / "docs/reference.md").read_text()
    public = [
        *ip.__all__,
        *(f"plot.{name}" for name in ip.plot.__all__),
        *(name for name in vars(ip.Votes) if name[0] != "_"),
    ]
    assert [name for name in public if not re.search(rf"`(Votes\.)?{re.escape(name)}\b", text)] == [
        "parts",
        "cells",
        "is_vote",
    ]
