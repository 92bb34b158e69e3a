import bpy
import forms
import matplotlib
import numpy as np
import pytest
import scenes
import trimesh
from mathutils import Matrix

from softness.scene.maps.shown import shown_map

NAMES = {"softness", "softness_score", "softness_confidence", "softness_class", "softness_color"}


def painted_scores(obj):
    scenes.select(obj)
    assert bpy.ops.softness.paint() == {"FINISHED"}
    return scenes.attribute(obj, "softness_score")


def shown(obj):
    return shown_map(obj, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness)


def test_the_attributes_hold_what_is_documented(stool):
    obj, soft = stool
    scores = painted_scores(obj)
    softness, confidence = scenes.attribute(obj, "softness"), scenes.attribute(obj, "softness_confidence")
    assert {obj.data.attributes[name].domain for name in NAMES} == {"POINT"}
    assert scores[soft].mean() > scores[~soft].mean()
    assert np.allclose(softness, (scores - scores.min()) / np.ptp(scores), atol=1e-6)
    assert 0 <= confidence.min() < confidence.max() <= 1
    for name, classes in [("turbo", 3), ("viridis", 5)]:
        colours = scenes.map_colours(obj)
        assert np.allclose(colours, matplotlib.colormaps[name](softness)[:, :3], atol=0.04)
        assert np.array_equal(scenes.attribute(obj, "softness_class"), np.minimum(softness * classes // 1, classes - 1))
        bpy.context.scene.softness.colormap, bpy.context.scene.softness.classes = "VIRIDIS", 5


def test_uneven_and_negative_scale_paint_as_they_look(stool):
    obj, _ = stool
    expected = painted_scores(obj)
    squash = Matrix.Diagonal((-2, 0.5, 3, 1))
    obj.data.transform(squash.inverted())
    obj.matrix_world = squash
    assert np.corrcoef(painted_scores(obj), expected)[0, 1] > 0.99


def test_a_hierarchy_is_one_shape_whichever_part_is_selected(stool):
    whole, soft = stool
    expected = painted_scores(whole)
    mesh, root = forms.stool(99)[0], bpy.data.objects.new("Asset", None)
    bpy.context.collection.objects.link(root)
    parts = []
    for keep in (soft, ~soft):
        part = mesh.copy()
        part.update_faces(keep[mesh.faces[:, 0]])
        part.remove_unreferenced_vertices()
        parts.append(scenes.add(part, "Part"))
        parts[-1].parent = root
    painted_scores(parts[0])
    assert np.allclose(
        np.concatenate([scenes.attribute(part, "softness_score") for part in parts]), expected, atol=1e-4
    )


def test_unrelated_objects_in_one_place_are_painted_apart(stool):
    obj, _ = stool
    alone = painted_scores(obj)
    scenes.select(scenes.add(forms.box([3, 3, 3]), "Crate"), obj)
    bpy.ops.softness.paint()
    assert np.array_equal(scenes.attribute(obj, "softness_score"), alone)


def test_n_gons_holes_and_loose_vertices_are_ordinary(stool):
    bpy.ops.mesh.primitive_cylinder_add()
    obj = bpy.context.object
    obj.data.vertices.add(1)
    obj.data.vertices[-1].co = 9, 9, 9
    scenes.pick((obj, 0), (obj, 1), (obj, 2), (obj, 3))
    bpy.ops.mesh.delete(type="ONLY_FACE")
    assert np.isfinite(painted_scores(obj)).all()
    assert np.ptp(scenes.attribute(obj, "softness")) == 1


@pytest.mark.parametrize("kind", ["SUBSURF", "MIRROR", "ARRAY", "REMESH", "DECIMATE", "SOLIDIFY"])
def test_modifiers_show_the_map_of_the_applied_mesh(stool, kind):
    obj, soft = stool
    obj.modifiers.new(kind, kind)
    scores, before = painted_scores(obj), shown(obj)
    assert len(scores) == len(soft)
    assert scores[soft].mean() > scores[~soft].mean()
    assert not before.outdated
    bpy.ops.object.modifier_apply(modifier=kind)
    painted_scores(obj)
    assert np.allclose(before.values[0], scenes.attribute(obj, "softness"), atol=0.02)


def test_an_edit_marks_the_map_as_outdated(stool):
    obj, _ = stool
    painted_scores(obj)
    assert not shown(obj).outdated
    obj.data.vertices[0].co.z += 1
    assert shown(obj).outdated


def test_two_measures_side_by_side_until_the_next_paint(stool):
    obj, _ = stool
    bpy.ops.softness.use_measure(filepath=str(forms.STORED / "patch_1.safetensors"), second=True)
    bpy.ops.softness.side_by_side()
    both = shown(obj)
    assert both.measures == ["linear_1", "patch_1"]
    assert len(bpy.data.objects) == 1
    assert np.allclose(both.values[0], scenes.attribute(obj, "softness"), atol=1e-3)
    bpy.ops.softness.use_measure(filepath=str(forms.STORED / "patch_1.safetensors"))
    painted_scores(obj)
    assert shown(obj).measures == ["patch_1"]
    assert np.allclose(shown(obj).values[0], both.values[1], atol=1e-3)


@pytest.mark.parametrize("domain", ["POINT", "CORNER"])
def test_the_artists_colours_are_the_ones_exported(stool, tmp_path, domain):
    obj, _ = stool
    own = obj.data.color_attributes.new("Own", "BYTE_COLOR", domain)
    own.data.foreach_set("color", np.tile([0.0, 1, 0, 1], len(own.data)))
    painted_scores(obj)
    assert obj.data.attributes.active_color_name == obj.data.attributes.default_color_name == "Own"
    bpy.ops.wm.ply_export(filepath=str(tmp_path / "a.ply"))
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    for name in ("a.ply", "a.glb"):
        colours = trimesh.load(tmp_path / name, force="mesh", process=False).visual.vertex_colors
        assert (colours[:, [0, 2]] == 0).all()
        assert (colours[:, 1] > 0).all()
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "a.fbx"))
    assert bpy.context.selected_objects[0].data.color_attributes[0].name == "Own"


def test_a_mesh_without_colours_gets_no_active_ones_and_keeps_its_material(stool, tmp_path):
    obj, _ = stool
    obj.data.materials.append(bpy.data.materials.new("Wood"))
    painted_scores(obj)
    assert obj.data.color_attributes.active_color is None
    assert list(obj.data.materials) == list(bpy.data.materials)
    bpy.ops.wm.ply_export(filepath=str(tmp_path / "a.ply"))
    assert b"uchar red" not in (tmp_path / "a.ply").read_bytes()


def test_one_button_removes_all_that_was_written(stool):
    obj, _ = stool
    other = scenes.add(forms.box([1, 1, 1]), "Other")
    obj.data.color_attributes.new("Own", "BYTE_COLOR", "CORNER")
    scenes.select(other, obj)
    bpy.ops.softness.join_shapes()
    scenes.label(obj, 0, 200)
    painted_scores(obj)
    bpy.ops.softness.remove_map()
    assert not NAMES & set(obj.data.attributes.keys())
    assert len(scenes.all_labels()) == 1
    painted_scores(obj)
    bpy.ops.softness.remove_all()
    for each in (obj, other):
        assert not [
            name for name in [*each.data.attributes.keys(), *each.data.keys(), *each.keys()] if "softness" in name
        ]
    assert obj.data.attributes.active_color_name == "Own"
    assert not bpy.context.scene.softness.measure


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda obj: obj.data.clear_geometry(), "Stool has no faces"),
        (lambda obj: setattr(obj.data.vertices[0], "co", [float("nan")] * 3), "Stool has vertices whose coordinates"),
        (lambda _: setattr(bpy.context.scene.softness, "measure", "/gone.safetensors"), "no measure file at"),
    ],
)
def test_what_cannot_be_painted_is_named(stool, spoil, message):
    spoil(stool[0])
    with pytest.raises(RuntimeError, match=message):
        bpy.ops.softness.paint()
    assert "softness" not in stool[0].data.attributes
