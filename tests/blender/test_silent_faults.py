"""Results that would be wrong say so: a missing measure, a stale table, and coordinates that are of no use."""

import shutil

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh
from mathutils import Matrix

from softness.core.errors import SoftnessError
from softness.scene.felt.settings import felt_settings, likeness_table
from softness.scene.io.mesh_files import read_mesh_file
from softness.scene.maps.shown import staleness
from softness.scene.shapes.groups import all_groups


def test_a_missing_measure_makes_the_map_stale_and_the_error_has_a_remedy(stool, tmp_path):
    bpy.ops.softness.use_measure(filepath=shutil.copy(forms.STORED / "linear_1.safetensors", tmp_path))
    bpy.ops.softness.paint()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    (tmp_path / "linear_1.safetensors").unlink()
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert staleness(bpy.context, all_groups(bpy.context)[0]) == "Measure missing"
    with pytest.raises(RuntimeError, match=r"linear_1\.safetensors.*bundled measure"):
        bpy.ops.softness.make_vertex_groups()


def test_the_likeness_table_goes_stale_with_its_shape():
    obj = scenes.add(forms.box([0.03, 0.02, 0.01]).subdivide(), "Block")
    bpy.context.scene.softness.fit_metric = "MMN"
    bpy.ops.softness.felt_fits()

    def change():
        bpy.context.view_layer.update()
        return likeness_table(bpy.context, all_groups(bpy.context)[0])[1]

    obj.location.x = 3
    assert change() is None
    obj.scale = 2, 2, 2
    assert change() == "Settings changed"
    obj.scale = 1, 1, 1
    obj.data.vertices[-1].co *= 0.5  # Its box stays the same.
    assert change() == "Mesh changed"


def test_the_felts_limits_and_treatments_adapt_to_the_classes_and_come_back():
    settings = bpy.context.scene.softness
    settings.limits, settings.treatments = "0.2, 0.5", "felt, card, stripes"
    found = {}
    for count in (4, 2, 7, 3):
        settings.classes = count
        found[count] = felt_settings(settings).limits, " ".join(felt_settings(settings).treatments)
    assert found[4] == ((0.2, 0.5, 0.75), "felt card stripes stripes")
    assert found[2] == ((0.5,), "felt stripes")
    assert found[3] == ((0.2, 0.5), "felt card stripes")


@pytest.mark.parametrize("name", ["text.ply", "binary.ply", "a.obj", "a.stl", "a.glb", "a.fbx"])
@pytest.mark.parametrize("value", [np.nan, 0])
def test_a_file_whose_coordinates_are_not_numbers_is_refused_by_name(name, value, tmp_path):
    mesh = forms.box([1, 1, 1])
    mesh.vertices[2, 1] = 0.125  # Stands for the value, which an exporter would not write.
    if name == "a.fbx":
        scenes.add(mesh, "Box").data.vertices[2].co.y = value
        bpy.ops.export_scene.fbx(filepath=str(tmp_path / name))
    else:
        mesh.export(tmp_path / name, **({"encoding": "ascii"} if name == "text.ply" else {}))
        stand_in, real = np.float32(0.125).tobytes(), np.float32(value).tobytes()
        data = (tmp_path / name).read_bytes().replace(stand_in, real).replace(b"0.12500000", str(value).encode())
        (tmp_path / name).write_bytes(data)
    if value == 0:
        assert len(read_mesh_file(tmp_path / name).shape.surface.triangles) == 12
    else:
        with pytest.raises(SoftnessError, match=f"{name} has vertices whose coordinates are not numbers"):
            read_mesh_file(tmp_path / name)


def test_a_shape_far_from_the_origin_has_the_same_map():
    mesh, soft = forms.stool(0)
    frame, cushion = (scenes.add(mesh.submesh([part[mesh.faces[:, 0]]], append=True), "Part") for part in (~soft, soft))
    cushion.parent, cushion.location = frame, (0.013, 0.027, 0.011)
    maps = []
    for distance in (0, 100_000):
        frame.location = distance, distance, 0
        bpy.ops.softness.paint()
        maps.append(np.concatenate([scenes.attribute(part, "softness_score") for part in (frame, cushion)]))
    assert maps[1] == pytest.approx(maps[0], abs=1e-3)


def test_coordinates_that_are_too_coarse_for_a_map_are_refused():
    obj = scenes.add(trimesh.creation.icosphere(), "Ball")
    obj.data.transform(Matrix.Translation((100_000, 0, 0)))
    with pytest.raises(RuntimeError, match=r"Ball: .* rounded to 0\.0078 units, too coarse"):
        bpy.ops.softness.paint()
