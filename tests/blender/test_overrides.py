"""A material's own softness."""

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.cli.main import main
from softness.scene.maps.material_table import material_rows
from softness.scene.maps.shown import shown_scores, staleness
from softness.scene.shapes.groups import groups_of


def dressed(name, seed=99):
    """A stool of wool and oak, and which of its vertices are the wool's."""
    mesh, soft = forms.stool(seed)
    obj = scenes.add(mesh, name)
    for each in ("Oak", "Wool"):
        obj.data.materials.append(bpy.data.materials.get(each) or bpy.data.materials.new(each))
    obj.data.polygons.foreach_set("material_index", soft[mesh.faces[:, 0]].astype("i"))
    return obj, soft


def scores(obj):
    return scenes.attribute(obj, "softness_score")


def test_an_override_holds_on_all_that_wear_it_and_corrections_win():
    (first, wool), (second, others_wool) = dressed("First"), dressed("Second", 3)
    scenes.select(first, second)
    bpy.ops.softness.paint()
    before = scores(first)
    scenes.select(first)
    scenes.correct(first, by_hand := wool & (np.arange(len(wool)) % 2 == 0), 0.9)
    bpy.ops.softness.set_material_softness(material="Wool", value=0.3)
    assert scores(second)[others_wool] == pytest.approx(0.3)
    assert scores(first) == pytest.approx(np.select([by_hand, wool], [0.9, 0.3], before))
    assert not any(staleness(bpy.context, each) for each in groups_of(bpy.context, [first, second]))

    rows = {row.material.name: row[1:] for row in material_rows(bpy.context, groups_of(bpy.context, [first]))}
    assert rows["Wool"] == pytest.approx((before[wool].mean(), 0.3), abs=0.03)
    assert rows["Oak"] == (pytest.approx(before[~wool].mean(), abs=0.03), None)
    bpy.ops.softness.clear_material_softness(material="Wool")
    assert scores(first)[~by_hand] == pytest.approx(before[~by_hand])


def test_it_holds_under_modifiers_and_the_maps_own_material():
    obj, _ = dressed("Stool")
    obj.modifiers.new("Smooth", "SUBSURF").levels = 1
    bpy.ops.softness.use_material()
    for name, value in ("Oak", 1), ("Wool", 0):
        bpy.ops.softness.set_material_softness(material=name, value=value)
    surface, (scored,) = shown_scores(obj, bpy.context.evaluated_depsgraph_get())
    assert {*scored[0]} == {0, 1}
    assert scored[0][surface.vertices[:, 2].argmax()] == 0


def test_it_travels_with_the_material_through_a_library(tmp_path):
    dressed("Stool")
    bpy.ops.object.select_all(action="DESELECT")
    bpy.ops.softness.set_material_softness(material="Wool", value=0.125)
    bpy.data.materials["Wool"].asset_mark()
    bpy.data.libraries.write(library := str(tmp_path / "library.blend"), {bpy.data.materials["Wool"]})
    bpy.ops.wm.read_homefile(use_empty=True)
    cube = scenes.add(forms.box([1, 1, 1], [0, 0, 0]), "Cube")
    bpy.ops.softness.paint()
    with bpy.data.libraries.load(library, link=True, assets_only=True) as (there, here):
        here.materials = there.materials
    cube.data.materials.append(here.materials[0])
    assert staleness(bpy.context, groups_of(bpy.context, [cube])[0])
    with pytest.raises(RuntimeError, match="Wool is linked from another file"):
        bpy.ops.softness.set_material_softness(material="Wool", value=1)
    with pytest.raises(RuntimeError, match='no material called "Silk"'):
        bpy.ops.softness.set_material_softness(material="Silk", value=1)

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "cube.blend"))
    assert main(["paint", str(tmp_path / "cube.blend"), "--out", str(tmp_path / "out")]) == 0
    painted = trimesh.load(tmp_path / "out/cube.ply", process=False)
    assert {*painted.metadata["_ply_raw"]["vertex"]["data"]["softness_score"].ravel()} == {0.125}
