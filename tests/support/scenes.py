"""Doing in the bpy module what an artist does."""

import bmesh
import bpy
import numpy as np
from mathutils import Color

from softness.scene.annotations.upkeep import changing_corrections
from softness.scene.blender import correction_layers
from softness.scene.labels import labels
from softness.scene.shapes import groups


def add(mesh, name):
    """A trimesh mesh as the only selected object."""
    data = bpy.data.meshes.new(name)
    data.from_pydata(mesh.vertices.tolist(), [], mesh.faces.tolist())
    obj = bpy.data.objects.new(name, data)
    bpy.context.collection.objects.link(obj)
    select(obj)
    return obj


def select(*objects):
    mode("OBJECT")
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[-1]


def mode(name):
    if bpy.context.object and bpy.context.object.mode != name:
        bpy.ops.object.mode_set(mode=name)


def pick(*ends, by_box=False):
    """Select (object, vertex) after (object, vertex) in Edit Mode."""
    if any(obj.mode != "EDIT" for obj, _ in ends):
        select(*(obj for obj, _ in ends))
        mode("EDIT")
    bpy.ops.mesh.select_all(action="DESELECT")
    for obj, index in ends:
        edited = bmesh.from_edit_mesh(obj.data)
        edited.verts.ensure_lookup_table()
        edited.verts[index].select = True
        if not by_box:
            edited.select_history.add(edited.verts[index])
        bpy.context.view_layer.objects.active = obj
    for obj in {obj for obj, _ in ends}:
        bmesh.from_edit_mesh(obj.data).select_flush(True)


def pick_where(obj, test):
    mode("OBJECT")
    pick(*((obj, vertex.index) for vertex in obj.data.vertices if test(vertex.co)), by_box=True)


def label(obj, a, b, answer="A"):
    pick((obj, a), (obj, b))
    assert bpy.ops.softness.label(answer=answer) == {"FINISHED"}


def all_labels():
    return [label for found in labels.labels_of(groups.all_groups(bpy.context)).values() for label in found]


def label_ends():
    """By label id: its answer, and the world positions of its ends, taken from the mesh's own vertices."""
    found = {}
    for label in all_labels():
        ends = []
        for place in (label.a, label.b):
            obj = bpy.data.objects[place.part]
            obj.update_from_editmode()
            ends.append(place.spot.among(np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])))
        found[label.id] = label.answer, np.array(ends)
    return found


def attribute(obj, name, field="value"):
    return np.array([np.array(getattr(item, field)) for item in obj.data.attributes[name].data])


def map_colours(obj):
    """In sRGB."""
    return np.array([Color(each).from_scene_linear_to_srgb() for each in attribute(obj, "softness_color", "vector")])


def correct(obj, chosen, softness):
    """As Set does, without waiting for a map."""
    with changing_corrections([obj.data]):
        correction_layers.correct(obj, chosen, softness)


def step(operator, **options):
    """An edit with its undo step, as the window pushes it."""
    operator("EXEC_DEFAULT", True, **options)


def apply_modifier(obj, kind, **settings):
    select(obj)
    modifier = obj.modifiers.new(kind, kind)
    for name, value in settings.items():
        setattr(modifier, name, value)
    step(bpy.ops.object.modifier_apply, modifier=modifier.name)


def rigged(obj):
    """A rig of one upright bone that carries all of the object, which is then selected."""
    bpy.ops.object.armature_add()
    rig = obj.parent = obj.modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    rig.name = "Rig"
    obj.vertex_groups.new(name=rig.data.bones[0].name).add(range(len(obj.data.vertices)), 1, "REPLACE")
    select(obj)
    return rig
