"""Imports point one way, and start-up stays light."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter

import pytest
from forms import ROOT

BLENDER = {"bpy", "bmesh", "mathutils", "gpu", "gpu_extras", "blf", "bpy_extras"}
# By floor: what it may import of the others.
BELOW = {"core": [], "scene": ["core"], **{floor: ["core", "scene"] for floor in ("operators", "panels", "cli")}}
# A floor's parts, from the lowest up. A part imports only from lower rungs. One that is not named stands on top.
RUNGS = {
    "core": [
        "arrays errors fingerprint memo parallel",
        "geometry jobs settings",
        "io",
        "labels perception",
        "measures surveys",
        "teaching",
        "maps",
        "felt ranking fixing",
        "annotations assets",
    ],
    "scene": [
        "blender jobs",
        "annotations measures",
        "shapes",
        "labels",
        "fingerprints",
        "maps",
        "io teaching felt perception surveys effects fixing",
        "assets ranking",
    ],
    "operators": ["framework", "maps"],
    "panels": ["widgets visibility swatches found"],
}


def name_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {name_of(path): path for floor in BELOW for path in (ROOT / floor).rglob("*.py")}


def imports(path):
    """Also those inside functions, and for type checking."""
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) - node.level + 1] if node.level else ()
            base = ".".join([*start, *filter(None, [node.module])])
            yield from (name if (name := f"{base}.{alias.name}") in MODULES else base for alias in node.names)


IMPORTS = {name: set(imports(path)) for name, path in MODULES.items()}


def floor_of(module):
    return module.split(".")[0]


def part_of(module):
    return module.split(".")[1]


def rung_of(module):
    rungs = RUNGS[floor_of(module)]
    return next((number for number, parts in enumerate(rungs) if part_of(module) in parts.split()), len(rungs))


def imports_of(floor):
    found = [(module, other) for module, others in IMPORTS.items() if floor_of(module) == floor for other in others]
    assert found
    return found


@pytest.mark.parametrize("floor", BELOW)
def test_a_floor_imports_only_from_those_below(floor):
    banned = set(BELOW) - {floor, *BELOW[floor]}
    assert not [(module, other) for module, other in imports_of(floor) if floor_of(other) in banned]


def test_core_does_not_import_blender():
    assert not [(module, other) for module, other in imports_of("core") if floor_of(other) in BLENDER]


@pytest.mark.parametrize("floor", RUNGS)
def test_a_part_imports_only_from_lower_rungs(floor):
    pairs = [pair for pair in imports_of(floor) if all(name.startswith(f"{floor}.") for name in pair)]
    across = [(module, other) for module, other in pairs if part_of(module) != part_of(other)]
    assert across
    assert not [(module, other) for module, other in across if rung_of(other) >= rung_of(module)]


def test_only_its_jobs_tie_the_felt_to_labels_and_measures():
    felt = [(module, other) for module, other in imports_of("core") if module.startswith("core.felt.")]
    tied = {module for module, other in felt if other.startswith(("core.labels", "core.measures"))}
    assert tied == {"core.felt.jobs"}


def test_no_modules_import_each_other_in_a_circle():
    TopologicalSorter(IMPORTS).prepare()


def loaded_by(*modules):
    code = f"import sys, {', '.join(f'softness.{name}' for name in modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_painting_loads_neither_blender_nor_torch():
    assert not {"bpy", "torch"} & loaded_by("core.maps.jobs", "core.measures.field.measure", "core.measures.patch")


def test_naming_a_job_loads_none_of_its_libraries():
    jobs = [name for name in MODULES if name.startswith("core.") and name.endswith(".jobs")]
    assert not {"scipy", "shapely", "embreex", "fcpw", "torch", "PIL", "reportlab"} & loaded_by(*jobs)
