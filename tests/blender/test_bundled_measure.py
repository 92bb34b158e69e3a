"""Painting with no labels, on each scale."""

import bpy
import forms
import matplotlib
import numpy as np
import pytest
import scenes
import trimesh

from softness.scene.maps.shown import shown_map


@pytest.fixture
def pair_of_shapes():
    """A sofa and a plain bench, painted together."""
    sofa = scenes.add(trimesh.load(forms.SOFA, process=False), "Sofa")
    legs = [forms.box([0.06, 0.4, 0.45], [x, 0, -0.25]) for x in (-0.6, 0.6)]
    bench = scenes.add(trimesh.util.concatenate([forms.box([1.5, 0.4, 0.05]), *legs]), "Bench")
    scenes.select(bench, sofa)
    bpy.ops.softness.paint()
    return sofa, bench


def shown(obj):
    found = shown_map(obj, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness)
    colours = scenes.map_colours(obj)
    assert np.allclose(colours, matplotlib.colormaps["turbo"](found.values[0])[:, :3], atol=0.04)
    return found.scales[0], found.values[0]


def test_the_scale_is_absolute_until_the_artist_chooses_another(pair_of_shapes):
    sofa, bench = pair_of_shapes
    scale, values = shown(bench)
    assert scale == "absolute"
    assert np.allclose(values, scenes.attribute(bench, "softness_score"))
    assert not scenes.attribute(bench, "softness_class").any()
    assert scenes.attribute(sofa, "softness_class").max() == 2

    bpy.context.scene.softness.scale = "SELECTION"
    assert shown(sofa)[1].max() == 1
    assert shown(bench)[1].max() < 0.4
    assert shown(bench)[0] == "selection"
    bpy.context.scene.softness.scale = "SHAPE"
    assert shown(bench)[0] == "shape"
    assert np.allclose(shown(bench)[1], scenes.attribute(bench, "softness"), atol=1e-5)


def test_a_measure_that_gives_only_an_order_says_that_its_scale_is_the_shapes(stool):
    bpy.ops.softness.paint()
    assert bpy.context.scene.softness.scale == "ABSOLUTE"
    assert shown(stool[0])[0] == "shape"


def test_confidence_can_be_shown(pair_of_shapes):
    sofa, _ = pair_of_shapes
    classes = scenes.attribute(sofa, "softness_class")
    bpy.context.scene.softness.shows = "CONFIDENCE"
    scale, values = shown(sofa)
    assert scale == "confidence"
    assert np.allclose(values, scenes.attribute(sofa, "softness_confidence"))
    assert np.array_equal(scenes.attribute(sofa, "softness_class"), classes)


def test_the_artist_can_name_another_up_axis(pair_of_shapes):
    sofa, _ = pair_of_shapes
    upright = scenes.attribute(sofa, "softness_score")
    sofa.rotation_euler.x = -np.pi / 2
    bpy.ops.softness.paint()
    lying = scenes.attribute(sofa, "softness_confidence")
    bpy.context.scene.softness.up_axis = "Y"
    bpy.ops.softness.paint()
    assert np.corrcoef(scenes.attribute(sofa, "softness_score"), upright)[0, 1] > 0.98
    assert lying.mean() < scenes.attribute(sofa, "softness_confidence").mean()


def test_a_cushion_of_eight_vertices_is_measured_as_it_is_shown():
    cushion = scenes.add(forms.box([1, 1, 0.4]), "Cushion")
    cushion.modifiers.new("Round", "SUBSURF").levels = 3
    bpy.ops.softness.paint()
    found = shown_map(cushion, bpy.context.evaluated_depsgraph_get(), bpy.context.scene.softness)
    corners = scenes.attribute(cushion, "softness_score")
    assert len(corners) == 8 < len(found.values[0])
    assert np.ptp(found.values[0]) > np.ptp(corners)
