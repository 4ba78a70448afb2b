"""Run notebooks from top to bottom, and store their outputs: `python notebooks/run.py [NOTEBOOK ...]`."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = sorted(Path(__file__).parent.glob("*.ipynb"))


def run(path):
    notebook = nbformat.read(path, as_version=4)
    small_figures = "--InlineBackend.rc={'figure.dpi': 64}"
    NotebookClient(notebook, timeout=1800, record_timing=False, extra_arguments=[small_figures]).execute()
    notebook.metadata.pop("language_info", None)
    return notebook


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]) if sys.argv[1:] else NOTEBOOKS:
        notebook = run(path)
        # A warning names a path on this machine, and means that the notebook needs mending.
        warnings = [
            out.text for cell in notebook.cells for out in cell.get("outputs", ()) if out.get("name") == "stderr"
        ]
        if warnings:
            sys.exit(f"{path.name} warned:\n{''.join(warnings)}")
        nbformat.write(notebook, path)
        print(path.name, flush=True)
