"""Imports point one way, and the two package descriptions agree."""

import ast
import subprocess
import sys

import pytest
from forms import ROOT

BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "bpy_extras"}
UPPER = {"operators", "panels", "cli"}
FORBIDDEN = {
    "core": BLENDER | UPPER | {"scene"},
    "core/geometry": {"core.labels", "core.measures", "core.felt", "core.perception"},
    "core/perception": {"core.labels", "core.measures", "core.felt"},
    "core/labels": {"core.measures", "core.felt"},
    "core/measures": {"core.felt", "core.teaching"},
    "core/felt": {"core.labels", "core.measures"},
    "core/teaching": {"core.felt"},
    "scene": UPPER,
    **{layer: UPPER - {layer} for layer in UPPER},
}


def imports(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = [*(package[: len(package) - node.level + 1] if node.level else ()), *filter(None, [node.module])]
            yield from (".".join([*base, alias.name]) for alias in node.names)


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_imports_point_one_way(layer):
    found = [(path.name, name) for path in (ROOT / layer).rglob("*.py") for name in imports(path)]
    assert found
    assert not [entry for entry in found for banned in FORBIDDEN[layer] if f"{entry[1]}.".startswith(f"{banned}.")]


def test_painting_loads_neither_blender_nor_torch():
    modules = "softness.core.tasks, softness.core.measures.field.measure, softness.core.measures.patch"
    code = f"import sys, {modules}; print({{'bpy', 'torch'}} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
