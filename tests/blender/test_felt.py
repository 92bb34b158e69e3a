"""Felt from the scene and from the command."""

import json
import zipfile

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh
from folders import visible

from softness.cli.main import main
from softness.scene.felt.live_grid import LiveGrid
from softness.scene.felt.settings import felt_settings, shown_limits
from softness.scene.felt.zones import dabs_of
from softness.scene.shapes.groups import all_groups
from softness.scene.shapes.reading import read_shapes

UP = np.array([0, 0, 1])


@pytest.fixture
def sandal():
    bpy.ops.wm.ply_import(filepath=str(forms.SANDAL))
    return bpy.context.object


def heel_of(obj):
    return obj.matrix_world @ max((vertex.co for vertex in obj.data.vertices), key=lambda co: co.y)


def summary(folder):
    return json.loads((folder / "plan.json").read_text())


def test_an_unsaved_file_exports_in_the_scenes_units_with_its_modifiers(tmp_path):
    obj = scenes.add(forms.box([40, 20, 9]), "Block")
    obj.modifiers.new("Twice", "ARRAY")
    bpy.context.scene.unit_settings.scale_length = 0.001
    assert not bpy.data.filepath
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    layers = summary(tmp_path)["layers"]
    assert [layer["outline_area_mm2"] for layer in layers] == pytest.approx([1600] * 3, rel=1e-3)
    assert sum(layers[0]["class_areas_mm2"]) == pytest.approx(1600, rel=1e-3)

    obj.modifiers["Twice"].count = 3
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    assert summary(tmp_path)["size_mm"] == [120, 20, 9]

    obj.name = "Another"
    with pytest.raises(RuntimeError, match=r'felt export "Block".*replace=True'):
        bpy.ops.softness.export_felt(directory=str(tmp_path))
    bpy.context.scene.softness.stack_axis = "-X"
    bpy.ops.softness.export_felt(directory=str(tmp_path), replace=True)
    assert summary(tmp_path)["size_mm"] == [9, 20, 120]


def test_lengths_are_shown_in_the_scenes_units_and_kept_in_millimetres():
    settings, units = bpy.context.scene.softness, bpy.context.scene.unit_settings
    assert settings.thickness_shown == pytest.approx(0.003)
    units.scale_length = 0.01
    settings.kerf_shown = 0.02
    assert (felt_settings(settings).thickness, felt_settings(settings).kerf) == (3, 0.2)


def test_the_grid_follows_limits_and_zones_and_goes_when_the_shape_changes(sandal):
    settings = bpy.context.scene.softness
    settings.measure = str(forms.STORED / "field_1.safetensors")  # By which the sole is of the middle class.
    bpy.ops.softness.show_classes()
    live, group = LiveGrid.current(bpy.context)

    def shares():
        return np.bincount(live.classes(group, shown_limits(settings))[live.grid.on_shape], minlength=3) > 0

    assert shares().tolist() == [False, True, False]  # An even sole has one class.
    bpy.ops.softness.add_zone(centre=heel_of(sandal), radius=0.05, felt_class=3)
    assert shares().tolist() == [False, True, True]
    settings.limit_1 = 0.9
    assert shares().tolist() == [True, False, True]
    assert felt_settings(settings).limits == (0.9, 0.9)
    settings.treatment_2 = "STRIPES"
    assert felt_settings(settings).treatments == ("auto", "stripes", "auto")

    assert LiveGrid.current(bpy.context)
    sandal.data.vertices[0].co.z += 0.01
    sandal.data.update()
    bpy.context.view_layer.update()
    assert not LiveGrid.current(bpy.context)


def test_zones_move_with_the_object_and_survive_applying_its_transform(sandal):
    bpy.ops.softness.add_zone(centre=heel_of(sandal), radius=0.05, felt_class=3)
    heel = max(sandal.data.vertices, key=lambda vertex: vertex.co.y).index
    scenes.mode("EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.subdivide()
    scenes.mode("OBJECT")
    sandal.location, sandal.rotation_euler, sandal.scale = (1, 2, 3), (0, 0, 1), (2, 2, 2)
    bpy.ops.object.transform_apply()
    (group,) = all_groups(bpy.context)
    (shape,) = read_shapes(bpy.context, [group])
    dabs, others = dabs_of(group, shape, UP)
    assert dabs.centres[0] == pytest.approx(sandal.data.vertices[heel].co, abs=1e-4)
    assert not others
    assert dabs.radii == pytest.approx([0.1], rel=1e-3)
    assert dabs_of(group, shape, np.array([1, 0, 0]))[1]
    bpy.ops.softness.clear_zones()
    assert not len(dabs_of(group, shape, UP)[0].radii)


def test_the_command_cuts_a_stored_files_zones(tmp_path):
    options = "--mirrored-pair --classes 4 --treatments Card,felt,holes,stripes --paper letter --axis Z --sheet 700X500"
    assert main(["felt", str(forms.STORED / "zones_1.blend"), "--out", str(tmp_path), *options.split()]) == 0
    plan = summary(tmp_path)
    assert [each["removed_area_mm2"] > 100 for each in plan["classes"]] == [True, False, False, True]
    assert {"5", "5M", "C1M"} <= {piece["name"] for piece in plan["pieces"]}
    assert set(plan["files"]) == visible(tmp_path).keys() - {"plan.json"}


def test_a_labelled_difference_is_a_class_however_small(sandal, tmp_path):
    lengthwise = np.argsort([vertex.co.y + 9 * (vertex.normal.z < 0.7) for vertex in sandal.data.vertices])
    on_top = sum(vertex.normal.z >= 0.7 for vertex in sandal.data.vertices)
    scenes.label(sandal, int(lengthwise[on_top - 1]), int(lengthwise[on_top // 2]))
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    assert sum(area > 1000 for area in summary(tmp_path)["layers"][1]["class_areas_mm2"]) >= 2


def test_the_likeness_table_prefers_the_axis_that_a_prism_runs_along():
    rod = trimesh.creation.cylinder(
        0.012, 0.03, sections=5, transform=trimesh.geometry.align_vectors([0, 0, 1], [0, 1, 0])
    )
    scenes.add(rod, "Rod")
    bpy.context.scene.softness.fit_metric = "MMN"
    bpy.ops.softness.felt_fits()
    fits = {
        (fit["thickness"], fit["axis"]): fit["distance"]
        for fit in json.loads(bpy.context.scene.softness.felt_fits)["fits"]
    }
    assert len(fits) == 12
    assert fits[3, "Y"] < 0.02 < fits[1, "Z"] < fits[3, "Z"] < fits[5, "Z"] < 2


def test_the_feel_is_shown_beside_the_shape_in_the_maps_colours(sandal):
    bpy.ops.softness.add_zone(centre=heel_of(sandal), radius=0.06, felt_class=3)
    bpy.ops.softness.preview_feel()
    (preview,) = set(bpy.data.objects) - {sandal}
    tops = [face for face in preview.data.polygons if face.normal.z > 0.9]
    heel, toe = (
        np.median([face.material_index for face in tops if low < face.center.y < high])
        for low, high in ((0.1, 0.12), (-0.1, 0))
    )
    assert heel > toe + 2
    assert preview.data.materials[0].diffuse_color[0] < 0.1 < preview.data.materials[-3].diffuse_color[0]
    assert [group.name for group in all_groups(bpy.context)] == [sandal.name]


def test_the_sample_sole_gets_card_plain_felt_and_holes_from_the_manuals_command(tmp_path):
    command = "felt samples/sandal_sole.ply --labels samples/sandal_sole_labels.csv --treatments card,felt,holes --out"
    assert command in (forms.ROOT / "docs/felt.md").read_text(encoding="utf-8")
    assert main([*(str(forms.ROOT / each) if "/" in each else each for each in command.split()), str(tmp_path)]) == 0
    hard, middle, soft = summary(tmp_path)["classes"]
    assert hard["removed_area_mm2"] > soft["removed_area_mm2"] > 1000 > middle["removed_area_mm2"]
    assert min(each["treatable_area_mm2"] for each in (hard, middle, soft)) > 5000


def test_the_command_takes_inches_foam_and_a_cutter(tmp_path):
    options = "--length 3in --thickness 1/8in --sheet 12x24in --materials felt,card,foam --cutter Glowforge"
    assert (
        main(["felt", str(forms.SOFA), "--out", str(tmp_path), *options.split(), "--sank", "felt 1,6; foam=6mm"]) == 0
    )
    plan = summary(tmp_path)
    assert (max(plan["size_mm"]), plan["thickness_mm"], plan["sheet_mm"]) == (
        76.2,
        3.175,
        pytest.approx([495.3, 279.4]),
    )
    assert {each["sheet"] for each in plan["pieces"] if each["material"] == "foam"} == {"foam_01.svg"}


def test_the_button_and_the_command_print_the_same_file(sandal, tmp_path):
    bpy.ops.softness.export_print(filepath=str(tmp_path / "button"))
    assert main(["print", str(forms.SANDAL), "--out", str(tmp_path / "command.3mf")]) == 0
    button, command = (
        zipfile.ZipFile(tmp_path / f"{name}.3mf").read("3D/3dmodel.model") for name in ("button", "command")
    )
    assert button == command
    (tmp_path / "command.3mf").write_text("mine")
    assert main(["print", str(forms.SANDAL), "--out", str(tmp_path / "command.3mf")]) == 1
    assert (tmp_path / "command.3mf").read_text() == "mine"


def test_a_sofa_at_its_real_size_is_refused_for_printing(tmp_path, capfd):
    assert main(["print", str(forms.SOFA), "--out", str(tmp_path / "sofa.3mf")]) == 1
    assert "fits no printer" in capfd.readouterr().err


def test_the_preview_stands_beside_the_shape_explodes_and_is_no_shape(sandal):
    for _ in range(2):
        bpy.ops.softness.preview_stack()
    (preview,) = set(bpy.data.objects) - {sandal}
    bpy.context.view_layer.update()
    assert list(preview.dimensions) == pytest.approx([*sandal.dimensions[:2], 0.015], abs=0.002)
    assert preview.location.x - preview.dimensions.x / 2 > max(vertex.co.x for vertex in sandal.data.vertices)
    bpy.context.scene.softness.explode = 1
    bpy.context.view_layer.update()
    assert preview.dimensions.z > 0.1
    assert [group.name for group in all_groups(bpy.context)] == [sandal.name]
    bpy.ops.softness.remove_all()
    assert list(bpy.data.objects) == [sandal]
