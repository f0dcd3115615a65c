import ast
from pathlib import Path

import pytest

import rlddm_tutor

PACKAGE = Path(rlddm_tutor.__file__).parent
BASE = {"arguments", "atomic", "tasks", "data", "models"}
MAY_IMPORT = {
    "arguments": set(),
    "atomic": set(),
    "tasks": {"arguments"},
    "data": {"arguments"},
    "models": BASE,
    "inference": BASE,
    "studies": BASE | {"inference"},
    "analysis": BASE | {"inference", "matplotlib"},
    "cli": BASE | {"inference", "studies", "analysis", "teaching"},
    "teaching": BASE | {"inference", "studies", "matplotlib"},
}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", sorted({path.stem for path in PACKAGE.glob("[a-z]*")}))
def test_imports_run_one_way(layer):
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/**/*.py")]:
        used = {name.removeprefix("rlddm_tutor.").split(".")[0] for name in imported(path)}
        assert used & {*MAY_IMPORT, "matplotlib"} <= {layer, *MAY_IMPORT[layer]}, path
