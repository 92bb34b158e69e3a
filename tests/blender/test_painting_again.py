"""Paint measures only the shapes that have changed, and gives what painting all afresh would."""

import sys

import bpy
import forms
import numpy as np
import pytest
import scenes

from softness.scene.maps.maps import scale_ranges_of


@pytest.fixture
def measured(monkeypatch):
    """The names of the shapes that have been sent to a worker."""
    module, names = sys.modules["softness.scene.maps.paint"], []
    stream = module.Stream

    def noting(function, shapes, *arguments):
        names.extend(shape.name for shape in shapes)
        return stream(function, shapes, *arguments)

    monkeypatch.setattr(module, "Stream", noting)
    return names


@pytest.fixture
def pair():
    stool, box = scenes.add(forms.stool(0)[0], "Stool"), scenes.add(forms.box([1, 2, 0.1]), "Board")
    scenes.select(stool, box)
    bpy.context.scene.softness.scale = "SELECTION"
    return stool, box


def maps_of(objects):
    names = "softness", "softness_score", "softness_confidence", "softness_class"
    return np.concatenate([scenes.attribute(obj, name) for obj in objects for name in names])


def textured(obj):
    obj.data.uv_layers.new()
    obj.data.materials.append(material := bpy.data.materials.new("Cover"))
    material.use_nodes = True
    (node := material.node_tree.nodes.new("ShaderNodeTexImage")).image = bpy.data.images.new("Cover", 4, 4)
    material.node_tree.links.new(node.outputs[0], material.node_tree.nodes["Principled BSDF"].inputs[0])
    node.image.pixels[0] = 0.5
    return node.image


CHANGES = {
    "a vertex": lambda obj: setattr(obj.data.vertices[0].co, "z", 0.3),
    "its name": lambda obj: setattr(obj.data, "name", "Sponge") or setattr(obj, "name", "Sponge"),
    "a modifier": lambda obj: obj.modifiers.new("Smooth", "SUBSURF"),
    "tipping": lambda obj: setattr(obj.rotation_euler, "x", 2),
    "a material": textured,
    "an attribute deleted": lambda obj: obj.data.attributes.remove(obj.data.attributes["softness"]),
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_only_the_changed_shape_is_measured_again(pair, measured, change):
    bpy.ops.softness.paint()
    pair[1].location.x = 4
    measured.clear()
    bpy.ops.softness.paint()
    assert not measured
    change(pair[0])
    bpy.ops.softness.paint()
    assert measured == [pair[0].name]
    partly, spans = maps_of(pair), [scale_ranges_of(obj.data)[0].selection for obj in pair]
    bpy.ops.softness.remove_map()
    bpy.ops.softness.paint()
    assert partly == pytest.approx(maps_of(pair), abs=1e-3)
    assert spans[0] == spans[1]
    assert vars(spans[0]) == pytest.approx(vars(scale_ranges_of(pair[0].data)[0].selection), abs=1e-3)


def test_a_current_shape_that_is_painted_alone_gets_a_scale_of_its_own(pair, measured):
    bpy.ops.softness.paint()
    scenes.select(pair[1])
    bpy.ops.softness.paint()
    (spans,) = scale_ranges_of(pair[1].data)
    assert len(measured) == 2
    assert spans.selection == spans.shape != scale_ranges_of(pair[0].data)[0].selection


def test_further_strokes_on_an_unsaved_image_count(pair):
    image = textured(pair[0])
    bpy.ops.softness.paint()
    before = maps_of(pair[:1])
    image.pixels = [0.9, 0.2, 0.1, 1] * 16
    bpy.ops.softness.paint()
    assert not np.array_equal(before, maps_of(pair[:1]))


def test_linked_duplicates_are_measured_together(pair, measured):
    bpy.context.collection.objects.link(twin := pair[0].copy())
    scenes.select(*pair, twin)
    bpy.ops.softness.paint()
    measured.clear()
    twin.rotation_euler.x = 2
    bpy.ops.softness.paint()
    spans = scale_ranges_of(twin.data)
    bpy.ops.softness.paint()
    assert measured == ["Stool", twin.name]
    assert scale_ranges_of(twin.data) == spans


def test_settings_that_were_changed_in_edit_mode_reach_the_attributes(pair):
    bpy.ops.softness.paint()
    scenes.mode("EDIT")
    bpy.context.scene.softness.classes = 7
    bpy.ops.softness.paint()
    assert max(scenes.attribute(obj, "softness_class").max() for obj in pair) == 6


def test_parts_that_have_changed_places_are_measured_again(pair, measured):
    children = [scenes.add(forms.box([size] * 3), "Part") for size in (0.2, 0.3)]
    for parents in (pair, pair[::-1]):
        for child, parent in zip(children, parents, strict=True):
            child.parent = parent
        scenes.select(*pair)
        bpy.ops.softness.paint()
    assert len(measured) == 4


def test_what_a_modifier_may_have_dressed_anew_is_measured_again(pair, measured):
    pair[0].modifiers.new("Project", "UV_PROJECT")
    for _ in range(2):
        bpy.ops.softness.paint()
    assert measured == ["Board", "Stool", "Stool"]
