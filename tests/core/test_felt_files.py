"""The files, as readers that did not write them see them."""

import io
import json
import shutil
from dataclasses import replace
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
from folders import contents, hold_open, visible
from shapely import affinity

from softness.core.errors import SoftnessError
from softness.core.felt.files.export import files_of
from softness.core.felt.folder import felt_set
from softness.core.felt.plan import lay_out
from softness.core.io.manifest import HIDDEN
from softness.core.io.replacing import Destination

NAME = "Ring <b>& é"
SHAPE = forms.shape(block([1, 1, 1]), NAME)
POINTS = 72 / 25.4


@pytest.fixture(scope="module")
def made():
    """A ring with every treatment, on legs that are small enough to nest in its hole."""
    ring = trimesh.creation.annulus(30, 70, 9, sections=96).apply_translation([0, 0, 10.5])
    legs = [block([3, 3, 6], [x, 0, 0]) for x in (-50, 50)]
    mesh = trimesh.util.concatenate([ring, *legs])
    return plan(
        mesh,
        lambda x, y, z: 0.5 + x / 140,
        classes=4,
        treatments=("card", "felt", "holes", "stripes"),
        kerf=0.4,
        sheet=(450, 150),
    )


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


def test_lines_are_hairlines_unless_they_are_for_scissors(made, files):
    svg = svgelements.SVG.parse(io.BytesIO(files["sheet_01.svg"]), ppi=25.4)
    assert 0 < max(path.stroke_width for layer in svg for group in layer for path in group) <= 0.076

    def widest_cut(data):
        with pdfplumber.open(io.BytesIO(data)) as pdf:
            return max(each["linewidth"] for each in pdf.pages[0].curves if tuple(each["stroking_color"]) == (1, 0, 0))

    by_hand = replace(made, settings=replace(made.settings, cutter="scissors"))
    assert widest_cut(files_of(SHAPE, by_hand, lay_out(by_hand))["sheet_01.pdf"]) > 2.5 * widest_cut(
        files["sheet_01.pdf"]
    )


def test_a_craft_cutter_gets_its_mat_and_one_path_a_piece():
    pad = plan(block([330, 120, 12]), lambda x, y, z: 0.9 + 0 * x, cutter="cricut")
    files = files_of(SHAPE, pad, lay_out(pad))
    summary = json.loads(files["plan.json"])
    for sheet in summary["sheets"]:
        svg = svgelements.SVG.parse(io.BytesIO(files[sheet]), ppi=25.4)
        assert (svg.width, svg.height) == pytest.approx((292.1, 292.1), abs=0.01)
        assert sum(len(group) for group in svg.get_element_by_id("engrave")) <= 1
        listed = [each["name"] for each in summary["pieces"] if each["sheet"] == sheet]
        for name, (path,) in zip(listed, svg.get_element_by_id("cut"), strict=True):
            assert len([*path.as_subpaths()]) == 1 + len(next(each for each in pad.felt if each.name == name).cutouts)


def test_the_plan_has_each_pieces_material_and_heights_and_the_length_of_its_cuts(files):
    summary = json.loads(files["plan.json"])
    assert {(each["material"], *each["z_mm"]) for each in summary["pieces"] if each["layer"] == 4} == {
        ("felt", 9, 12),
        ("card", 9, 10.5),
        ("card", 10.5, 12),
    }
    cuts = [
        path for sheet in ("sheet_01.svg", "card_01.svg") for group in groups_in(files[sheet], "cut") for path in group
    ]
    assert summary["cut_length_mm"] == pytest.approx(shapely.length(cuts).sum(), abs=2)
    assert [each["material"] for each in summary["materials"]] == ["felt", "card"]
    assert summary["stands"] is True
    spots = summary["feel"]["spots"]
    wanted, felt = np.array([[each["map"], each["feels"]] for each in spots if each["normal"][2] == 1]).T
    assert felt[wanted > 0.75].mean() > felt[wanted < 0.25].mean() + 0.1


def test_holes_are_grouped_with_their_piece_and_cut_before_it(files):
    pieces = [polygon_of(paths) for paths in groups_in(files["sheet_01.svg"], "cut")]
    assert all(piece.is_valid for piece in pieces)
    assert max(len(piece.interiors) for piece in pieces) > 10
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
            planned = next(piece for piece in (*made.felt, *made.inserts) if piece.name == entry["name"]).finished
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
        assert len(pdf.pages) == 2
        assert not any(page.chars for page in pdf.pages)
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
        "m of cuts",
        "How it should feel",
        "Turn it over, left to right. Glue 2-1, 2-2 (sheet_01) to",
        "Glue 1-1, 1-2 (sheet_01) to the underside",
        "Glue C1 x 2 (card_01) into",
        *(f"Step {n}" for n in range(1, 6)),
    ]
    assert [words for words in wanted if words not in layers] == []
    for piece in (*made.felt, *made.inserts):
        assert piece.name in layers
        assert piece.name in placement


def test_the_coupon_has_a_true_ruler_a_gauge_without_kerf_and_a_stack_of_each_filling(made, files):
    pieces = [polygon_of(paths) for paths in groups_in(files["coupon_01.svg"], "cut")]
    sides = [np.sort(np.ptp(shapely.get_coordinates(piece), axis=0)) for piece in pieces]
    assert sum(np.allclose(each[0], 10, atol=0.01) for each in sides) == 10
    ticks = [path.centroid.coords[0] for path in max(groups_in(files["coupon_01.svg"], "engrave"), key=len)[:101]]
    assert np.ptp(ticks, axis=0).max() == pytest.approx(100, abs=0.02)
    assert {each.kind for each in made.treated.fillings} == {"card", "holes", "stripes"}
    # Three layers of each, which lose about what they are named for.
    open_shares = sorted(1 - piece.area / shapely.Polygon(piece.exterior).area for piece in pieces if piece.interiors)
    wanted = sorted((each.share or 1) * 30 * 33 / (36 * 44) for each in made.treated.fillings for _ in range(3))
    assert open_shares == pytest.approx(wanted, abs=0.12)
    assert "coupon_card_01.svg" in files


def export(files, folder, name=NAME, replace=False):
    Destination(folder, replace).write(felt_set(folder, name).holding(files))


@pytest.fixture(scope="module")
def fewer():
    small = plan(block([30, 30, 3]), treatments=("felt",) * 3)
    return files_of(SHAPE, small, lay_out(small))


@pytest.fixture(params=["with its manifest", "with only its plan", "with only a plan of version 2"])
def folder(request, files, tmp_path):
    export(files, tmp_path)
    if "only" in request.param:  # As 0.1.0 left it.
        shutil.rmtree(tmp_path / HIDDEN)
    if "version 2" in request.param:
        (tmp_path / "plan.json").write_bytes(files["plan.json"].replace(b'"version": 3', b'"version": 2'))
    return tmp_path


def test_a_new_export_replaces_the_last_whole_and_nothing_else(fewer, folder):
    (folder / "logo.svg").write_text("mine")
    export(fewer, folder)
    assert visible(folder) == {**fewer, "logo.svg": b"mine"}


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("sheet_01.svg", NAME, "sheet_01.svg, which has been changed"),
        ("card_01.dxf", NAME, "card_01.dxf, which has been changed"),
        ("sheet_09.dxf", NAME, "sheet_09.dxf, which Softness has no record of"),
        ("plan.json", NAME, "plan.json"),
        ("notes.txt", "Boot", 'which belongs to the felt export "Ring'),
    ],
)
def test_other_work_is_neither_overwritten_nor_mixed_with_unasked(fewer, folder, name, shape, message):
    with (folder / name).open("a") as file:
        file.write(" ")
    before = contents(folder)
    with pytest.raises(SoftnessError, match=message):
        export(fewer, folder, shape)
    assert contents(folder) == before
    export(fewer, folder, shape, replace=True)
    assert visible(folder) == {**({name: b" "} if name == "notes.txt" else {}), **fewer}


@pytest.mark.parametrize("name", ["sheet_01.pdf", "card_01.pdf", "plan.json"])
def test_a_failed_export_leaves_the_last_good_one_whole(fewer, folder, monkeypatch, name):
    before = contents(folder)
    hold_open(monkeypatch, folder / name)
    with pytest.raises(SoftnessError, match=r"Cannot write.*Permission denied"):
        export(fewer, folder)
    assert contents(folder) == before
