"""The files, as readers that did not write them see them."""

import io
import json
from pathlib import Path
from xml.etree import ElementTree

import dxfgrabber
import forms
import numpy as np
import pdfplumber
import pytest
import shapely
import svgelements
import trimesh
from felt import block, plan
from shapely import affinity

from softness.core.errors import SoftnessError
from softness.core.felt.files.export import files_of
from softness.core.felt.folder import check_folder, write_export
from softness.core.felt.plan import lay_out

NAME = "Ring <b>& é"
SHAPE = forms.shape(block([1, 1, 1]), NAME)
POINTS = 72 / 25.4


@pytest.fixture(scope="module")
def made():
    """A ring with every treatment, on legs that are small enough to nest in its hole."""
    ring = trimesh.creation.annulus(30, 70, 9, sections=96).apply_translation([0, 0, 10.5])
    legs = [block([3, 3, 6], [x, 0, 0]) for x in (-50, 50)]
    mesh = trimesh.util.concatenate([ring, *legs])
    return plan(mesh, lambda x, y, z: 0.5 + x / 140, classes=4, kerf=0.4, sheet=(450, 150))


@pytest.fixture(scope="module")
def files(made):
    return files_of(SHAPE, made, lay_out(made))


def groups_in(data, operation):
    """For each piece, its paths in mm with Y up."""
    svg = svgelements.SVG.parse(io.BytesIO(data), ppi=25.4)
    return [
        [shapely.LineString([(step.end.x, svg.height - step.end.y) for step in path]) for path in group]
        for group in svg.get_element_by_id(operation)
    ]


def polygon_of(paths):
    return shapely.Polygon(paths[-1], paths[:-1])


def test_svg_is_true_size_with_closed_unfilled_paths_and_nothing_else(files):
    root = ElementTree.fromstring(files["sheet_01.svg"])
    assert (root.get("width"), root.get("height"), root.get("viewBox")) == ("450mm", "150mm", "0 0 450 150")
    assert {element.tag.split("}")[1] for element in root.iter()} == {"svg", "g", "path"}
    svg = svgelements.SVG.parse(io.BytesIO(files["sheet_01.svg"]))
    styles = {layer.id: {(path.stroke.hexrgb, path.fill.value) for group in layer for path in group} for layer in svg}
    assert list(styles.items()) == [("engrave", {("#0000ff", None)}), ("cut", {("#ff0000", None)})]
    cuts = [path for group in svg.get_element_by_id("cut") for path in group]
    assert all(isinstance(path[-1], svgelements.Close) for path in cuts)
    assert len(groups_in(files["sheet_01.svg"], "cut")) == 7  # No border.


def test_holes_are_grouped_with_their_piece_and_cut_before_it(files):
    pieces = [polygon_of(paths) for paths in groups_in(files["sheet_01.svg"], "cut")]
    assert all(piece.is_valid for piece in pieces) and max(len(piece.interiors) for piece in pieces) > 30
    nested = [
        (inner, outer)
        for inner, piece in enumerate(pieces)
        for outer, around in enumerate(pieces)
        if inner != outer and shapely.Polygon(around.exterior).contains(piece)
    ]
    assert all(inner < outer for inner, outer in nested)


def test_a_piece_in_a_hole_is_cut_before_that_hole():
    rings = trimesh.creation.annulus(50, 70, 3) + block([60, 60, 3], [100, 0, -1.5])
    small = plan(rings, sheet=(150, 150))
    inner, outer = map(polygon_of, groups_in(files_of(SHAPE, small, lay_out(small))["sheet_01.svg"], "cut"))
    assert shapely.Polygon(outer.interiors[0]).contains(inner)


def test_after_the_kerf_each_piece_is_as_planned_and_where_plan_json_says(made, files):
    summary = json.loads(files["plan.json"])
    for sheet in ("sheet_01.svg", "card_01.svg"):
        listed = [piece for piece in summary["pieces"] if piece["sheet"] == sheet]
        for entry, paths in zip(listed, groups_in(files[sheet], "cut"), strict=True):
            planned = next(piece for piece in (*made.felt, *made.cards) if piece.name == entry["name"]).finished
            planned = affinity.translate(affinity.rotate(planned, entry["turn_degrees"], (0, 0)), *entry["shift_mm"])
            left = polygon_of(paths).buffer(-0.2, join_style="mitre")
            assert left.symmetric_difference(planned).area < 0.02 * planned.length
    assert summary["layers"][2]["outline_area_mm2"] == pytest.approx(np.pi * 4000, rel=0.002)


def test_dxf_declares_millimetres_and_has_the_svgs_paths(files):
    drawing = dxfgrabber.read(io.StringIO(files["sheet_01.dxf"].decode()))
    assert (drawing.header["$INSUNITS"], drawing.header["$MEASUREMENT"]) == (4, 1)
    assert {entity.dxftype for entity in drawing.entities} == {"LWPOLYLINE"}
    assert [drawing.layers[name].color for name in ("cut", "engrave")] == [1, 5]
    for operation in ("cut", "engrave"):
        paths = [path for group in groups_in(files["sheet_01.svg"], operation) for path in group]
        entities = [entity for entity in drawing.entities if entity.layer == operation]
        for entity, path in zip(entities, paths, strict=True):
            assert entity.is_closed == path.is_closed
            assert np.array(entity.points)[:, :2] == pytest.approx(np.array(path.coords)[: len(entity)], abs=0.02)
    assert files["sheet_01.dxf"].count(b"\nAcDbGroup\n") == 7


@pytest.mark.parametrize(("paper", "size"), [("A4", (210, 297)), ("Letter", (215.9, 279.4))])
def test_pdf_pages_are_true_size_and_their_crosses_join_them(paper, size):
    plank = plan(block([400, 100, 3]), paper=paper, sheet=(600, 110))
    with pdfplumber.open(io.BytesIO(files_of(SHAPE, plank, lay_out(plank))["sheet_01.pdf"])) as pdf:
        assert sorted(np.array([pdf.pages[0].width, pdf.pages[0].height]) / POINTS) == pytest.approx(size, abs=0.01)
        assert len(pdf.pages) == 2 and not any(page.chars for page in pdf.pages)
        crosses = []
        for page in pdf.pages:
            (cut,) = (each for each in page.rects + page.curves if tuple(each["stroking_color"]) == (1, 0, 0))
            assert sorted(np.array([cut["width"], cut["height"]]) / POINTS) == pytest.approx([100, 400], abs=0.02)
            arms = [line for line in page.lines if abs(line["width"] / POINTS - 8) < 0.01]
            crosses.append({(round(arm["x0"] - cut["x0"], 1), round(arm["y0"] - cut["y0"], 1)) for arm in arms})
        assert len(crosses[0] & crosses[1]) == 2


def test_the_guide_lists_materials_and_shows_every_layer_and_small_piece(made, files):
    with pdfplumber.open(io.BytesIO(files["guide.pdf"])) as pdf:
        text = "\n".join("".join(char["text"] for char in page.chars) for page in pdf.pages)
    layers, placement = text.split("Placement map")
    wanted = [
        NAME,
        "Felt, 3 mm thick: 1 sheet of 450 x 150",
        "Card, 1.5 mm thick",
        *(f"Layer {n}" for n in range(1, 6)),
    ]
    assert [words for words in wanted if words not in layers] == []
    assert all(piece.name in layers and piece.name in placement for piece in (*made.felt, *made.cards))


def test_the_coupon_has_a_true_ruler_a_gauge_without_kerf_and_each_treatment(files):
    pieces = [polygon_of(paths) for paths in groups_in(files["coupon_01.svg"], "cut")]
    sides = [np.sort(np.ptp(shapely.get_coordinates(piece), axis=0)) for piece in pieces]
    assert sum(np.allclose(each[0], 10, atol=0.01) for each in sides) == 10
    ticks = [path.centroid.coords[0] for path in max(groups_in(files["coupon_01.svg"], "engrave"), key=len)[:101]]
    assert np.ptp(ticks, axis=0).max() == pytest.approx(100, abs=0.02)
    holes = sorted(len(piece.interiors) for piece in pieces if piece.interiors)
    assert holes[0] == 1 and len(holes) == 3 and holes[1] > 10 and "coupon_card_01.svg" in files


def export(files, folder, shape=SHAPE, replace=False):
    write_export(files, check_folder(folder, shape, replace, "replace"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def fewer():
    small = plan(block([30, 30, 3]), treatments=("felt",) * 3)
    return files_of(SHAPE, small, lay_out(small))


def test_a_new_export_replaces_the_last_whole_and_nothing_else(files, fewer, tmp_path):
    (tmp_path / "ring.blend").write_text("mine")
    export(files, tmp_path)
    export(fewer, tmp_path)
    assert contents(tmp_path) == {**fewer, "ring.blend": b"mine"}


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("sheet_01.svg", SHAPE, "sheet_01.svg that this export did not write, or that has been changed"),
        ("sheet_09.dxf", SHAPE, "sheet_09.dxf that this export did not write"),
        ("plan.json", SHAPE, "did not write"),
        ("logo.svg", SHAPE, "1 other drawing, such as logo.svg"),
        ("notes.txt", forms.shape(block([1, 1, 1]), "Boot"), "has an export of Ring"),
        ("notes.txt", forms.shape(block([2, 2, 2]), NAME), "has an export of another Ring"),
    ],
)
def test_other_work_is_neither_overwritten_nor_mixed_with_unasked(files, fewer, tmp_path, name, shape, message):
    export(files, tmp_path)
    (tmp_path / name).write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(SoftnessError, match=message):
        export(fewer, tmp_path, shape)
    assert contents(tmp_path) == before
    export(fewer, tmp_path, shape, replace=True)
    assert contents(tmp_path) == {**({name: b"mine"} if name in ("logo.svg", "notes.txt") else {}), **fewer}


@pytest.mark.parametrize("failing_move", [1, 8, 17])
def test_a_failed_export_leaves_the_last_good_one_whole(files, fewer, tmp_path, monkeypatch, failing_move):
    export(files, tmp_path)
    moves, move = iter(range(1000)), Path.replace

    def locked(path, target):
        if next(moves) == failing_move:
            raise PermissionError(13, "Permission denied")
        return move(path, target)

    monkeypatch.setattr(Path, "replace", locked)
    with pytest.raises(SoftnessError, match=r"Cannot write.*Permission denied"):
        export(fewer, tmp_path)
    assert contents(tmp_path) == files
