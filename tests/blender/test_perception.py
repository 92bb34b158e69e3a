"""Comparing, LODs, palettes and studies, from the scene and the command."""

import csv
import json

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh
from folders import visible

from softness.cli.main import main
from softness.scene.maps.shown import shown_map


def softness(*arguments):
    return main([str(argument) for argument in arguments])


def bumpy():
    ball = trimesh.creation.icosphere(3)
    ball.vertices *= 1 + 0.15 * np.sin(5 * ball.vertices[:, :1]) * np.cos(4 * ball.vertices[:, 2:])
    return ball


def with_a_bump():
    ball = trimesh.creation.icosphere(3)
    ball.vertices[0] *= 1.2
    return ball


def test_compare_brings_neighbours_together_and_paints_where_they_differ():
    plain, bumped = scenes.add(trimesh.creation.icosphere(3), "Plain"), scenes.add(with_a_bump(), "Bumped")
    bumped.location.x = 5
    scenes.select(plain, bumped)
    bpy.ops.softness.compare()
    distances, gaps = bpy.context.scene.softness.distances, scenes.attribute(bumped, "softness_difference")
    assert distances.mhaus == pytest.approx(0.2, rel=0.01)
    assert 0 < distances.ssim < 0.02
    assert gaps[0] == pytest.approx(0.2, rel=0.01)
    assert gaps[1:].max() < 1e-5
    bpy.ops.softness.compare(placing="UNMOVED")
    assert distances.mmn > 3
    bpy.ops.softness.remove_all()
    assert "softness_difference" not in bumped.data.attributes
    assert not bumped.data.keys()


def test_the_command_compares_in_the_first_files_units(tmp_path, capfd):
    scenes.add(trimesh.creation.icosphere(3, 100), "Ball")
    bpy.context.scene.unit_settings.scale_length = 0.01
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    with_a_bump().export(tmp_path / "b.ply")
    capfd.readouterr()
    assert softness("compare", tmp_path / "a.blend", tmp_path / "b.ply", "--json", "--out", tmp_path / "out") == 0
    found = json.loads(capfd.readouterr().out)
    assert list(found) == ["ssim", "imn", "irms", "mmn", "mrms", "mhaus"]
    assert found["mhaus"] == pytest.approx(20, rel=0.01)
    red, _, blue, _ = trimesh.load(tmp_path / "out/b_b.ply", process=False).visual.vertex_colors.T
    assert np.flatnonzero(red > blue).tolist() == [0]


@pytest.fixture
def dressed():
    """Two parts, split at every edge, with planar UVs, a material for each end, labels and a map."""
    mesh = bumpy()
    mesh.unmerge_vertices()
    top, foot = scenes.add(mesh, "Thing"), scenes.add(trimesh.creation.icosphere(2, 0.5), "Foot")
    foot.parent, foot.location.z, foot.scale.x = top, -2, -1
    for obj, names in ((top, "AB"), (foot, "C")):
        for name in names:
            obj.data.materials.append(bpy.data.materials.new(name))
        corners = [obj.data.vertices[loop.vertex_index].co for loop in obj.data.loops]
        obj.data.uv_layers.new().data.foreach_set("uv", np.array(corners)[:, [1, 2]].ravel())
    top.data.polygons.foreach_set("material_index", [face.center.x > 0 for face in top.data.polygons])
    scenes.label(top, 0, 900)
    scenes.select(top)
    bpy.ops.softness.paint()
    return top


def test_lods_are_evenly_spaced_and_keep_uvs_materials_and_the_map(dressed):
    known = len(bpy.data.meshes), len(bpy.data.materials)
    bpy.ops.softness.make_lods(count=3, lightest=10, metric="IRMS", beside=False)
    assert (len(bpy.data.meshes) - 3, len(bpy.data.materials), len(bpy.data.libraries)) == (*known, 0)
    lods = [bpy.data.objects[f"Thing_LOD{number}"] for number in (1, 2, 3)]
    steps = [float(line.split(", ")[1].split()[0]) for line in bpy.context.scene.softness.lod_notes.splitlines()]
    assert max(steps) < 1.2 * min(steps)
    assert len(lods[-1].data.vertices) == pytest.approx(80, abs=2)

    places, scores = (
        np.array([vertex.co for vertex in dressed.data.vertices]),
        scenes.attribute(dressed, "softness_score"),
    )
    for lod in lods:
        mesh = lod.data
        vertices, middles = (
            np.array([vertex.co for vertex in mesh.vertices]),
            np.array([face.center for face in mesh.polygons]),
        )
        solid = trimesh.Trimesh(vertices, [face.vertices[:] for face in mesh.polygons], process=False)
        assert solid.is_watertight
        assert all(part.volume > 0 for part in solid.split())
        on_top, corners = vertices[:, 2] > -1.3, np.array([loop.vertex_index for loop in mesh.loops])
        uvs = np.array([each.uv for each in mesh.uv_layers[0].data])
        assert np.abs(uvs - vertices[corners, 1:])[on_top[corners]].mean() < 0.03
        worn = np.array([mesh.materials[face.material_index].name for face in mesh.polygons])
        assert np.mean(worn == np.where(middles[:, 2] < -1.3, "C", np.where(middles[:, 0] > 0, "B", "A"))) > 0.9
        nearest = np.linalg.norm(vertices[on_top, None] - places, axis=2).argmin(axis=1)
        assert np.corrcoef(scenes.attribute(lod, "softness_score")[on_top], scores[nearest])[0, 1] > 0.9
        assert not shown_map(lod, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness).outdated
    assert len(scenes.all_labels()) == 1


def test_the_lightest_mesh_is_within_the_distance_and_near_it():
    original = scenes.add(bumpy(), "Thing")
    bpy.ops.softness.lightest_mesh(distance=0.01, metric="MRMS")
    scenes.select(original, lod := bpy.data.objects["Thing_LOD1"])
    bpy.ops.softness.compare()
    assert 0.009 < bpy.context.scene.softness.distances.mrms <= 0.01001
    assert len(lod.data.vertices) < 500
    scenes.select(original)
    with pytest.raises(RuntimeError, match="Thing: No lighter mesh is within"):
        bpy.ops.softness.lightest_mesh(distance=0)


def test_the_command_writes_lods_with_their_map(dressed, tmp_path):
    scenes.mode("OBJECT")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "thing.blend"))
    assert softness("lod", tmp_path / "thing.blend", "--count", 2, "--metric", "imn", "--out", tmp_path) == 0
    read = [trimesh.load(tmp_path / f"thing_LOD{number}.glb", process=False).geometry.values() for number in (1, 2)]
    assert sum(len(each.faces) for each in read[0]) > sum(len(each.faces) for each in read[1]) > 50
    assert {each.visual.material.name for each in read[0]} == set("ABC")
    assert all(each.visual.uv is not None for each in read[1])
    assert all("_SOFTNESS" in each.vertex_attributes for each in read[1])
    assert softness("lod", tmp_path / "thing.blend", "--count", 1, "--metric", "imn", "--out", tmp_path) == 0
    assert set(visible(tmp_path)) == {"thing.blend", "thing_LOD1.glb"}


def test_lods_can_be_spaced_by_a_surface_distance():
    scenes.add(trimesh.creation.icosphere(0), "Ball")
    bpy.ops.softness.make_lods(count=2, lightest=50, metric="MMN")
    assert 12 > len(bpy.data.objects["Ball_LOD1"].data.vertices) > len(bpy.data.objects["Ball_LOD2"].data.vertices)


def test_a_lod_keeps_hard_edges_both_sides_of_a_sheet_and_uvs_of_any_name_and_drops_loose_vertices(tmp_path):
    prism = trimesh.creation.cylinder(1, 1, sections=8).subdivide().subdivide()
    prism.unmerge_vertices()
    nut = scenes.add(prism, "Nut")
    nut.data.shade_smooth()
    nut.data.vertices.add(300)
    front = trimesh.creation.icosphere(2).slice_plane([0, 0, 0], [0, 0, 1]).apply_translation([3, 0, 0])
    cloth = scenes.add(front + trimesh.Trimesh(front.vertices, front.faces[:, ::-1]), "Cloth")
    cloth.parent = nut
    for obj, name in ((nut, "UVMap"), (cloth, "map1")):
        obj.data.uv_layers.new(name=name).data.foreach_set("uv", np.full(2 * len(obj.data.loops), 0.5))
    bpy.ops.softness.lightest_mesh(distance=1e-3, metric="MHAUS")
    mesh = bpy.data.objects["Nut_LOD1"].data
    assert sum(face.area for face in mesh.polygons) == pytest.approx(prism.area + 2 * front.area, rel=0.01)
    assert len({loop.vertex_index for loop in mesh.loops}) == len(mesh.vertices) < 350
    on_nut = [face for face in mesh.polygons if face.center.x < 1.5]
    assert min(mesh.corner_normals[loop].vector @ face.normal for face in on_nut for loop in face.loop_indices) > 0.99
    rendered = next(layer for layer in mesh.uv_layers if layer.active_render)
    assert np.array([each.uv for each in rendered.data]) == pytest.approx(0.5)


def test_a_lod_of_a_plain_file_lies_on_its_source(tmp_path, capfd):
    assert softness("lod", forms.SANDAL, "--within", 0.001, "--metric", "mhaus", "--out", tmp_path) == 0
    capfd.readouterr()
    assert softness("compare", forms.SANDAL, tmp_path / "sandal_sole_LOD1.glb", "--json") == 0
    assert 0.0005 < json.loads(capfd.readouterr().out)["mhaus"] < 0.00101


def test_a_palette_has_its_levels_and_six_matrices(tmp_path):
    scenes.add(bumpy(), "Thing")
    bpy.ops.softness.export_palette(directory=str(tmp_path), levels=8)
    counts = [len(trimesh.load(path, process=False).vertices) for path in sorted(tmp_path.glob("*.ply"))]
    assert counts == pytest.approx(np.geomspace(0.02 * 642, 0.99 * 642, 8), abs=1.5)
    tables = list(tmp_path.glob("*.csv"))
    assert len(tables) == 6
    for path in tables:
        matrix = np.array([row[2:] for row in list(csv.reader(path.read_text().splitlines()))[1:]], float)
        assert np.array_equal(matrix, matrix.T)
        assert matrix[-1, 0] > matrix[-1, 4] > matrix[-1, -1] == 0
    bpy.context.object.name = "Another"
    with pytest.raises(RuntimeError, match='belongs to the palette "Thing"'):
        bpy.ops.softness.export_palette(directory=str(tmp_path))


def test_a_study_from_making_to_report(tmp_path, capfd):
    bumpy().export(tmp_path / "thing.ply")
    study, simulated = tmp_path / "study", tmp_path / "simulated.csv"
    assert softness("study", "make", tmp_path / "thing.ply", "--levels", 14, "--out", study) == 0
    assert softness("study", "report", study) == 1
    assert "no answers yet" in capfd.readouterr().err
    assert softness("study", "simulate", study, "--metric", "mmn", "--out", simulated) == 0
    assert softness("study", "report", study, "--answers", simulated) == 0
    assert not (study / "report.html").exists()
    figures = json.loads((tmp_path / "simulated.report.json").read_text())
    assert figures["answers"] == 9 * 15
    assert {name: level for name, _, level in figures["ranking"]}["mmn"]

    simulated.write_text(simulated.read_text().replace(",mmn,", ",,"))
    bpy.context.scene.softness.study_folder = str(study)
    bpy.ops.softness.merge_answers(filepath=str(simulated))
    bpy.ops.softness.report_study()
    assert "9 participants gave 135 answers" in (study / "report.html").read_text()
