"""A painted and annotated file of each version opens whole."""

import bpy
import forms
import numpy as np
import pytest
import scenes

from softness.scene.felt.zones import dabs_of
from softness.scene.labels import notices
from softness.scene.maps.difference import has_difference
from softness.scene.maps.shown import staleness
from softness.scene.shapes.groups import groups_of
from softness.scene.shapes.reading import read_shapes
from softness.scene.surveys.ranked_points import ranked_points_of


@pytest.fixture(params=["painted_1.blend", "painted_2.blend"])
def path(request):
    return forms.STORED / request.param


@pytest.mark.parametrize("how", ["open", "append", "link"])
def test_all_of_it_is_there_and_none_of_it_leaks(path, how, tmp_path):
    if how == "open":
        bpy.ops.wm.open_mainfile(filepath=str(path))
    else:
        getattr(bpy.ops.wm, how)(directory=str(path / "Object"), filename="Ball")
    bpy.context.view_layer.update()
    bpy.ops.wm.usd_export(filepath=str(tmp_path / "a.usda"))
    assert "Test Rater" not in (tmp_path / "a.usda").read_text()

    (group,) = groups_of(bpy.context, [ball := bpy.data.objects["Ball"]])
    (shape,) = read_shapes(bpy.context, [group])
    assert ball.data.color_attributes.keys() == ["Own"]
    assert staleness(bpy.context, group) == "Measure changed"
    bpy.context.scene.softness.measure = str(forms.STORED / "field_1.safetensors")  # What was bundled then.
    assert staleness(bpy.context, group) is None
    assert has_difference(ball.data)
    assert [(each.a.spot.vertex, each.b.spot.vertex, each.rater) for each in scenes.all_labels()] == [
        (0, 40, "Test Rater"),
        (5, 60, "Test Rater"),
    ]
    assert [point.spot.position[2] for _, point in ranked_points_of(group)["Test Rater"]] == [1, -1]
    dabs = dabs_of(group, shape, np.array([0, 0, 1]))[0]
    assert [*dabs.centres[0], *dabs.radii, *dabs.levels] == pytest.approx([0, 0, 1, 0.3, 1], abs=1e-5)
    assert shape.parts[0].corrections[:, 0] == pytest.approx(0.9 * (shape.surface.vertices[:, 2] > 0.6))
    assert not notices.notices()


def test_its_groups_material_and_chosen_colours_go_on_following_the_map(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    scenes.select(coloured := bpy.data.objects["Coloured"], ball := bpy.data.objects["Ball"])
    ball.scale.z = 0.3
    bpy.ops.softness.paint()
    scores = scenes.attribute(ball, "softness_score")
    assert [ball.vertex_groups["Softness"].weight(index) for index in range(9)] == pytest.approx(scores[:9], abs=2e-4)
    assert [ball.vertex_groups["Firmness"].weight(index) for index in (2, 3)] == pytest.approx(
        [1 - scores[2], 0.123], abs=2e-4
    )
    assert coloured.data.color_attributes.active_color.name == "softness_color"
    shader = next(node for node in ball.active_material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    assert shader.inputs["Base Color"].links[0].from_node.attribute_name == "softness_color"
    assert not [name for name in ball.data.attributes.keys() if name.endswith(".001")]  # noqa: SIM118
