import json
from itertools import combinations
from xml.etree import ElementTree

import forms
import numpy as np
import pytest
import shapely
import svgelements
import trimesh

from softness.core.errors import SoftnessError
from softness.core.felt.export import export_plan
from softness.core.felt.plan import plan_felt
from softness.core.felt.settings import FeltSettings


def plan(mesh, softness_at=lambda positions: 0 * positions[:, 0], mm_per_unit=1.0, **settings):
    return plan_felt(forms.surface(mesh), mm_per_unit, FeltSettings(**settings), softness_at)


def drawn(path, group):
    """The paths of a group in mm, as svgelements reads them."""
    svg = svgelements.SVG.parse(str(path), ppi=25.4)
    paths = svg.get_element_by_id(group).select(lambda element: isinstance(element, svgelements.Path))
    return [shapely.LineString([(step.end.x, step.end.y) for step in path]) for path in paths]


def without_a_side(mesh):
    mesh.update_faces(mesh.face_normals[:, 0] < 0.5)
    return mesh


def inside_out(mesh):
    mesh.invert()
    return mesh


@pytest.mark.parametrize(
    ("mesh", "area_at"),
    [
        (trimesh.creation.icosphere(5, 30), lambda z: np.pi * (30**2 - (z - 30) ** 2)),
        (trimesh.creation.torus(40, 15, 128, 128), lambda z: 4 * np.pi * 40 * np.sqrt(15**2 - (z - 15) ** 2)),
        (forms.box([30] * 3) + inside_out(forms.box([30] * 3, [10, 10, 0])), lambda _: 1400),
        (without_a_side(forms.box([30] * 3)), lambda _: 900),
    ],
)
def test_layers_have_their_known_areas(mesh, area_at):
    layers = plan(mesh).layers
    assert len(layers) == round(mesh.extents[2] / 3)
    assert [layer.outline.area for layer in layers] == pytest.approx([area_at(layer.z) for layer in layers], rel=0.01)


def test_the_sandal_is_cut_at_true_size(tmp_path):
    export_plan(plan(trimesh.load(forms.SANDAL), mm_per_unit=1000), tmp_path)
    summary = json.loads((tmp_path / "plan.json").read_text())
    root = ElementTree.parse(tmp_path / "sheet_01.svg").getroot()
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == ("600mm", "400mm", "0 0 600 400")
    assert summary["size_mm"] == pytest.approx([109.6, 281, 13.9], abs=0.1)
    assert [layer["z_mm"] for layer in summary["layers"]] == [1.5, 4.5, 7.5, 10.5, 13.5]
    cuts = drawn(tmp_path / "sheet_01.svg", "cut")
    assert all(cut.is_closed for cut in cuts)
    pieces = shapely.build_area(shapely.MultiLineString(cuts)).geoms
    sandal = trimesh.load(forms.SANDAL).apply_scale(1000)
    sections = [
        trimesh.intersections.mesh_plane(sandal, [0, 0, 1], [0, 0, layer["z_mm"]]) for layer in summary["layers"]
    ]
    expected = [shapely.build_area(shapely.multilinestrings(lines[..., :2].round(6))).area for lines in sections]
    assert [layer["outline_area_mm2"] for layer in summary["layers"]] == pytest.approx(expected, rel=1e-3)
    assert sorted(piece.area for piece in pieces) == pytest.approx(sorted(expected), rel=1e-3)
    assert all(shapely.box(0, 0, 600, 400).contains(piece) for piece in pieces)
    assert not any(first.intersects(second) for first, second in combinations(pieces, 2))


def test_classes_are_the_top_sides_and_are_not_mirrored(tmp_path):
    def soft_on_top_at_the_far_right(positions):
        x, y, z = positions.T
        return ((z > 0) & (x > 20) & (y > 0)).astype(float)

    export_plan(plan(forms.box([100, 60, 3]), soft_on_top_at_the_far_right), tmp_path)
    sheet = tmp_path / "sheet_01.svg"
    (outline,), (soft,) = drawn(sheet, "cut"), drawn(sheet, "class_2")
    left, top, right, _ = outline.bounds
    assert soft.bounds == pytest.approx((left + 70, top, right, top + 30), abs=2)
    assert len(drawn(sheet, "class_0")) == 1 and len(drawn(sheet, "numbers")) == 2
    areas = json.loads((tmp_path / "plan.json").read_text())["layers"][0]["class_areas_mm2"]
    assert areas == pytest.approx([5100, 0, 900], abs=60)


def test_kerf_grows_outlines_and_shrinks_holes_which_are_cut_first(tmp_path):
    export_plan(plan(trimesh.creation.annulus(10, 30, 3, sections=128), kerf=1), tmp_path)
    widths = [cut.bounds[2] - cut.bounds[0] for cut in drawn(tmp_path / "sheet_01.svg", "cut")]
    assert widths == pytest.approx([19, 61], abs=0.05)


def test_length_sets_the_longest_side():
    assert plan(forms.box([2, 4, 1]), length=120).size == pytest.approx((60, 120, 30))


def test_what_is_too_small_to_cut_is_reported():
    assert "1 piece" in plan(forms.box([30, 30, 3]) + forms.box([0.5, 0.5, 3], [20, 0, 0])).notes()[-1]


@pytest.mark.parametrize(
    ("size", "settings", "message"),
    [
        ([10, 10, 3000], {}, "1,000 layers"),
        ([700, 100, 6], {}, "sheet of 706 x 106 mm"),
        ([0.1, 0.1, 0.1], {}, "nothing solid"),
        ([10, 10, 10], {"thickness": 0}, "thickness must be more than 0"),
        ([10, 10, 10], {"length": float("nan")}, "length must be"),
    ],
)
def test_what_cannot_be_cut_is_refused_with_the_cause(size, settings, message):
    with pytest.raises(SoftnessError, match=message):
        plan(forms.box(size), **settings)


def test_a_new_export_replaces_the_old_one_whole_and_nothing_else(tmp_path):
    (tmp_path / "notes.svg").write_text("mine")
    export_plan(plan(forms.box([390, 390, 9])), tmp_path)
    assert (tmp_path / "sheet_03.svg").exists()
    export_plan(plan(forms.box([30, 30, 9])), tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {"notes.svg", "plan.json", "sheet_01.svg"}


def test_someone_elses_sheet_is_not_overwritten(tmp_path):
    (tmp_path / "sheet_01.svg").write_text("mine")
    with pytest.raises(SoftnessError, match="did not write"):
        export_plan(plan(forms.box([30, 30, 9])), tmp_path)
    assert (tmp_path / "sheet_01.svg").read_text() == "mine"
