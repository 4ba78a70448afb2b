import ast
from pathlib import Path

import idealpy

LAYERS = [
    "errors",
    "cache",
    "data",
    "models",
    "engine",
    "inference",
    "analysis",
    "plot",
    "simulation",
    "outputs",
    "cli",
]
PACKAGE = Path(idealpy.__file__).parent


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_import_points_back_up_the_layout():
    for path in PACKAGE.rglob("*.py"):
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for module in imports(path):
            top, _, rest = module.partition(".")
            assert top != "cmdstanpy" or layer == "engine", path
            if top == "idealpy" and rest:
                target = rest.split(".")[0]
                assert LAYERS.index(target) <= LAYERS.index(layer), (path, module)
                assert layer != "engine" or target in ("engine", "cache", "errors"), (path, module)
