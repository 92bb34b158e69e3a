"""What artists really have in a scene either works, or is named with the cause."""

import json
from itertools import pairwise

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.cli.main import main
from softness.scene.labels import labels
from softness.scene.maps.shown import shown_map, staleness
from softness.scene.shapes import reading
from softness.scene.shapes.groups import all_groups


def cube(name="Thing"):
    return scenes.add(forms.box([0.1, 0.1, 0.03]), name)


def with_nodes(obj, realize):
    """A cube on each of its vertices, in place of itself."""
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    for side in ("INPUT", "OUTPUT"):
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    kinds = [
        "NodeGroupInput",
        "GeometryNodeInstanceOnPoints",
        *["GeometryNodeRealizeInstances"] * realize,
        "NodeGroupOutput",
    ]
    nodes, block = [tree.nodes.new(kind) for kind in kinds], tree.nodes.new("GeometryNodeMeshCube")
    for source, target in pairwise(nodes):
        tree.links.new(source.outputs[0], target.inputs[0])
    block.inputs["Size"].default_value = 0.06, 0.06, 0.03
    tree.links.new(block.outputs[0], nodes[1].inputs["Instance"])
    obj.modifiers.new("Nodes", "NODES").node_group = tree
    return obj


def text():
    bpy.ops.object.text_add(radius=0.1)
    bpy.context.object.name, bpy.context.object.data.extrude = "Thing", 0.005
    return bpy.context.object


def curve():
    bpy.ops.curve.primitive_bezier_circle_add(radius=0.05)
    bpy.context.object.name, bpy.context.object.data.bevel_depth = "Thing", 0.01
    return bpy.context.object


def collection_instance():
    (collection := bpy.data.collections.new("Kit")).objects.link(part := cube("Part"))
    bpy.context.collection.objects.unlink(part)
    bpy.context.collection.objects.link(empty := bpy.data.objects.new("Thing", None))
    empty.instance_type, empty.instance_collection = "COLLECTION", collection
    return empty


def wire():
    (obj := cube()).data.clear_geometry()
    obj.data.from_pydata([(0, 0, 0), (1, 0, 0)], [(0, 1)], [])
    return obj


def spoilt(path, value):
    obj = cube()
    owner, _, name = path.rpartition(".")
    setattr(obj.path_resolve(owner) if owner else obj, name, value)
    return obj


UNUSABLE = {
    "text": (text, "Thing is text"),
    "curve": (curve, "Thing is a curve"),
    "collection instance": (collection_instance, "Thing shows instances.*Make Instances Real"),
    "node instances": (lambda: with_nodes(cube(), realize=False), "Thing shows instances.*Realize Instances"),
    "wire": (wire, "Thing has no faces"),
    "nan": (
        lambda: spoilt("data.vertices[0].co", (np.nan, 0, 0)),
        "Thing has vertices whose coordinates are not numbers",
    ),
    "empty": (lambda: bpy.ops.object.empty_add() and bpy.context.object, "Empty is not a mesh"),
}


@pytest.mark.parametrize("name", UNUSABLE)
def test_what_cannot_be_used_is_named_by_every_operator(name, tmp_path):
    make, message = UNUSABLE[name]
    scenes.select(make())
    into_folder = "export_felt", "export_assets", "export_survey", "make_study", "export_palette"
    plain = (
        "paint",
        "preview_stack",
        "show_classes",
        "felt_fits",
        "rank",
        "make_vertex_groups",
        "use_material",
        "make_lods",
    )
    for operator in (*into_folder, *plain, "set_softness"):
        with pytest.raises(RuntimeError, match=f"^Error: {message}"):
            getattr(bpy.ops.softness, operator)(**{"directory": str(tmp_path)} if operator in into_folder else {})
    assert not list(tmp_path.iterdir())


def test_a_flattened_object_is_named():
    spoilt("scale", (0, 0, 0))
    for operator in (bpy.ops.softness.paint, bpy.ops.softness.preview_stack, bpy.ops.softness.lightest_mesh):
        with pytest.raises(RuntimeError, match="Thing: The mesh has no faces with any area"):
            operator()


def test_a_curve_or_a_wire_among_shapes_is_left_out_with_a_warning(capfd):
    piping, line, seat = curve(), wire(), cube("Seat")
    piping.parent = seat
    scenes.select(line, seat)
    bpy.ops.softness.paint()
    said = capfd.readouterr().out
    assert "softness" in seat.data.attributes
    assert "Not measured: Thing is a curve" in said
    assert "Thing.001 has no faces" in said


@pytest.mark.parametrize("name", ["text", "curve", "collection instance", "node instances"])
def test_the_command_reads_curves_text_and_instances_as_meshes(name, tmp_path):
    UNUSABLE[name][0]()
    (folder := tmp_path / "mes modèles").mkdir()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "à tester.blend"))
    assert main(["paint", str(folder / "à tester.blend"), "--out", str(folder)]) == 0
    painted = trimesh.load(folder / "à tester.ply", process=False)
    assert 0.1 <= round(painted.extents.max(), 3) < 0.2
    assert name != "node instances" or len(painted.vertices) == 64


def test_realized_nodes_are_painted_and_cut_as_shown(tmp_path):
    obj = with_nodes(cube(), realize=True)
    bpy.ops.softness.paint()
    shown = shown_map(obj, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness)
    assert len(shown.values[0]) == 64
    assert not shown.outdated
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    assert json.loads((tmp_path / "plan.json").read_text())["size_mm"] == [160, 160, 60]


def test_a_linked_object_is_cut_and_exported_and_says_why_it_cannot_be_painted(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "library.blend"), {cube()})
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (_, linked):
        linked.objects = ["Thing"]
    bpy.context.collection.objects.link(linked.objects[0])
    scenes.select(linked.objects[0])
    with pytest.raises(RuntimeError, match="Thing is linked from another file"):
        bpy.ops.softness.paint()
    bpy.ops.softness.export_felt(directory=str(tmp_path / "felt"))
    bpy.ops.softness.export_assets(directory=str(tmp_path / "game"))
    bpy.ops.softness.lightest_mesh(distance=1, metric="MMN")
    assert (tmp_path / "felt/plan.json").exists()
    assert len(list((tmp_path / "game").glob("*.glb"))) == 1


def test_a_rigged_mesh_is_cut_as_posed_and_exported_with_its_rig_and_keys(tmp_path):
    obj = cube()
    obj.shape_key_add()
    (key := obj.shape_key_add(name="Tall")).value = 1
    for point in key.data:
        point.co.z *= 2
    bpy.ops.object.armature_add()
    obj.parent = obj.modifiers.new("Rig", "ARMATURE").object = rig = bpy.context.object
    obj.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    rig.pose.bones[0].scale.x = 0.5
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    assert json.loads((tmp_path / "plan.json").read_text())["size_mm"] == [50, 100, 60]
    bpy.ops.softness.export_assets(directory=str(tmp_path))
    data = (tmp_path / "Thing.glb").read_bytes()
    assert all(word in data for word in (b'"skins"', b'"targetNames":["Tall"]', b'"COLOR_0"'))


def test_a_hidden_part_is_no_part(tmp_path):
    hidden, shown = scenes.add(forms.box([1, 1, 1]), "Proxy"), cube()
    hidden.parent = shown
    hidden.hide_set(True)
    bpy.ops.softness.export_felt(directory=str(tmp_path))
    assert json.loads((tmp_path / "plan.json").read_text())["size_mm"] == [100, 100, 30]


def test_past_the_limits_nothing_starts(monkeypatch):
    obj = cube()
    monkeypatch.setattr(labels, "MOST_LABELS", 1)
    scenes.label(obj, 0, 1)
    with pytest.raises(RuntimeError, match="Thing would have 2 labels; the most is 1"):
        scenes.label(obj, 2, 3)
    monkeypatch.setattr(reading, "MOST_VERTICES", 20)
    obj.modifiers.new("Smooth", "SUBSURF")
    with pytest.raises(RuntimeError, match="Thing has 38 vertices; the most is 20"):
        bpy.ops.softness.paint()
    assert len(scenes.all_labels()) == 1


def test_every_control_has_a_tooltip():
    operators = [getattr(bpy.ops.softness, name).get_rna_type() for name in dir(bpy.ops.softness)]
    classes = {each.bl_rna.identifier: each for each in bpy.types.Operator.__subclasses__()}
    shown = [each for each in operators if "INTERNAL" not in classes[each.identifier].bl_options]
    bare = [
        each.identifier
        for each in shown
        if not (
            classes[each.identifier].__dict__.get("description") or hasattr(classes[each.identifier], "bl_description")
        )
    ]
    for owner in (*shown, bpy.context.scene.softness.bl_rna):
        controls = [
            each
            for each in owner.properties
            if not each.is_hidden and each.identifier not in ("rna_type", "name", "distances")
        ]
        bare += [f"{owner.identifier}.{each.identifier}" for each in controls if not each.description]
    assert len(shown) > 40
    assert bare == []


@pytest.mark.parametrize("switch", ["eye", "monitor"])
def test_a_part_in_a_hidden_collection_is_no_part(switch):
    shown, cutter = cube(), cube("Cutter")
    bpy.context.scene.collection.children.link(collection := bpy.data.collections.new("Cutters"))
    cutter.users_collection[0].objects.unlink(cutter)
    collection.objects.link(cutter)
    cutter.parent = shown
    bpy.context.view_layer.update()
    assert all_groups(bpy.context)[0].objects == (cutter, shown)
    layer = bpy.context.view_layer.layer_collection.children["Cutters"]
    (layer if switch == "eye" else collection).hide_viewport = True
    assert all_groups(bpy.context)[0].objects == (shown,)


def test_nodes_that_make_a_mesh_from_nothing_are_painted_but_carry_no_material():
    (obj := with_nodes(cube(), realize=True)).data.clear_geometry()
    tree = obj.modifiers[0].node_group
    tree.links.new(tree.nodes["Cube"].outputs[0], tree.nodes["Group Output"].inputs[0])
    for _ in range(2):
        bpy.ops.softness.paint()
    shown = shown_map(obj, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness)
    assert len(shown.values[0]) == 8
    assert not shown.outdated
    for operator in (bpy.ops.softness.use_material, bpy.ops.softness.make_vertex_groups):
        with pytest.raises(RuntimeError, match="modifiers of Thing make a new mesh"):
            operator()


def test_a_linked_duplicate_is_ranked_by_its_own_pose_and_is_stale_once_unlinked():
    first = scenes.add(forms.stool(0)[0], "First")
    bpy.context.collection.objects.link(second := bpy.data.objects.new("Second", first.data))
    second.rotation_euler.x, second.scale.z = np.pi / 2, 0.2

    def ranked(*objects):
        scenes.select(*objects)
        bpy.ops.softness.rank()
        return {each.name: each.softness for each in bpy.context.scene.softness.ranking}

    alone = ranked(first) | ranked(second)
    assert abs(alone["First"] - alone["Second"]) > 0.02
    assert ranked(first, second) == pytest.approx(alone)
    bpy.ops.softness.use_material()
    bpy.ops.softness.restore_materials()
    assert not first.material_slots
    second.data = second.data.copy()
    bpy.context.view_layer.update()
    assert [staleness(bpy.context, group) for group in all_groups(bpy.context)] == [None, "Shape changed"]
    first.scale.x = -1
    bpy.context.view_layer.update()
    assert staleness(bpy.context, all_groups(bpy.context)[0]) == "Shape changed"
