"""Clicking parts, brushing and absolute answers, without a window."""

import bpy
import forms
import numpy as np
import pytest
import scenes
import trimesh

from softness.core.errors import SoftnessError
from softness.core.labels.pairs import Answer
from softness.scene.fixing.session import start_fixing
from softness.scene.jobs.job import run_to_end
from softness.scene.maps.shown import shown_scores, staleness
from softness.scene.shapes.groups import all_groups
from softness.scene.teaching.session import Point, start_session


@pytest.fixture(autouse=True)
def quick_measure():
    bpy.context.scene.softness.use_looks = False


def fixing():
    return run_to_end(start_fixing(bpy.context, all_groups(bpy.context)))


def scores(obj):
    return scenes.attribute(obj, "softness_score")


def is_current():
    return not any(staleness(bpy.context, group) for group in all_groups(bpy.context))


@pytest.fixture
def bench():
    """A board with two equal balls and a smaller one on it, and which of them each vertex is of."""
    balls = [
        trimesh.creation.icosphere(2, size).apply_translation([x, 0, size])
        for x, size in ((-0.6, 0.2), (0.6, 0.2), (0, 0.1))
    ]
    meshes = [forms.box([2, 0.6, 0.1], [0, 0, -0.05]), *balls]
    return scenes.add(trimesh.util.concatenate(meshes), "Thing"), np.repeat(
        range(4), [len(each.vertices) for each in meshes]
    )


def click(session, name, position, softness, reach="region", twins=True):
    place = session.pointed_at(name, np.array(position, float))
    session.set_part(session.part_at(place, reach, twins), softness)
    assert session.finish_stroke(bpy.context)


@pytest.mark.parametrize(
    ("reach", "twins", "taken"),
    [
        ("region", True, [1, 2]),
        ("region", False, [1]),
        ("piece", True, [1, 2]),
        ("piece", False, [1]),
        ("material", False, range(4)),
    ],
)
def test_a_click_sets_a_part_and_its_twins_for_good(bench, reach, twins, taken):
    (obj, parts), session = bench, fixing()
    before = scores(obj)
    click(session, "Thing", (-0.6, 0, 0.4), 0.625, reach, twins)
    expected = np.where(np.isin(parts, taken), 0.625, before)
    assert scores(obj) == pytest.approx(expected)
    assert is_current()
    assert session.is_on_same_shapes()
    bpy.ops.softness.paint()
    assert scores(obj) == pytest.approx(expected)


@pytest.mark.parametrize(("reach", "taken"), [("region", "AB"), ("material", "ABC")])
def test_twins_and_materials_reach_the_other_shapes(reach, taken):
    wool, objects = bpy.data.materials.new("Wool"), {}
    for x, (name, radius) in enumerate(zip("ABCD", (0.3, 0.3, 0.2, 0.3), strict=True)):
        objects[name] = scenes.add(trimesh.creation.icosphere(2, radius).apply_translation([x, 0, 0]), name)
        objects[name].data.materials.append(wool.copy() if name == "D" else wool)
    click(fixing(), "A", (0, 0, 0.3), 0.125, reach)
    assert "".join(name for name, obj in objects.items() if (scores(obj) == 0.125).any()) == taken


def test_a_click_beside_a_small_part_takes_the_large_face_that_it_is_on(bench):
    obj, parts = bench
    click(fixing(), "Thing", (0.11, 0.02, 0), 0.625)
    assert {*parts[scores(obj) == 0.625]} == {0}


def test_clearing_and_going_back_restore_the_map(bench):
    (obj, _), session = bench, fixing()
    first = scores(obj)
    click(session, "Thing", (0, 0, 0.2), 0.625)
    second = scores(obj)
    click(session, "Thing", (0, 0, 0.2), None)
    assert scores(obj) == pytest.approx(first)
    for expected in (second, first):
        session.back(bpy.context)
        assert scores(obj) == pytest.approx(expected)
    with pytest.raises(SoftnessError, match="nothing to take back"):
        session.back(bpy.context)
    obj.data.vertices[0].co.x += 1
    bpy.context.view_layer.update()
    assert not session.is_on_same_shapes()


def sheet(name, x, softness):
    mesh = forms.box([1, 1, 0.1], [0, 0, -0.05]).subdivide().subdivide().subdivide().subdivide()
    obj = scenes.add(mesh, name)
    obj.location.x = x
    scenes.correct(obj, np.ones(len(mesh.vertices), bool), softness(mesh.vertices[:, 0]))
    return obj, mesh.vertices + np.array([x, 0, 0])


def stroke(session, brush, start, end, radius=0.2, strength=1.0):
    for _ in range(2):
        session.dab(brush, np.array(start, float), np.array(end, float), radius, strength)
    live = [each.live for each in session.subjects]
    session.finish_stroke(bpy.context)
    return live


@pytest.mark.parametrize(("brush", "strength", "middle"), [("soften", 1, 0.75), ("firm", 0.4, 0.4)])
def test_a_stroke_goes_over_several_shapes_with_a_falloff(brush, strength, middle):
    sheets = [sheet(name, x, lambda x: 0.5) for name, x in (("A", -0.5), ("B", 0.5))]
    live = stroke(fixing(), brush, (-0.5, 0, 0), (0.5, 0, 0), strength=strength)
    for (obj, places), seen in zip(sheets, live, strict=True):
        away = np.linalg.norm(places - np.c_[places[:, 0].clip(-0.5, 0.5), 0 * places[:, 1:]], axis=1)
        assert scores(obj)[away == 0] == pytest.approx(middle)
        assert scores(obj)[away >= 0.2] == pytest.approx(0.5)
        assert 0.1 < np.mean((scores(obj)[(away > 0.08) & (away < 0.13)] - 0.5) / (middle - 0.5)) < 0.7
        assert seen == pytest.approx(scores(obj), abs=1e-6)
    assert is_current()


def test_smoothing_evens_a_step_and_erasing_gives_back_the_measure():
    obj, places = sheet("A", 0, lambda x: 1.0 * (x > 0))
    session, middle = fixing(), np.linalg.norm(places, axis=1).argmin()
    stroke(session, "smooth", (0, 0, 0), (0, 0, 0), 0.3)
    assert 0.2 < scores(obj)[middle] < 0.6
    stroke(session, "erase", (0, 0, 0), (0, 0, 0), 0.3)
    erased = scores(obj)[middle]
    bpy.ops.softness.clear_corrections()
    assert erased == pytest.approx(scores(obj)[middle])


def test_a_mirrored_half_of_a_posed_shape_is_brushed_where_it_is_seen():
    obj = scenes.add(forms.box([1, 1, 0.1], [0.7, 0, 0]).subdivide().subdivide(), "Wing")
    obj.modifiers.new("Mirror", "MIRROR")
    scenes.rigged(obj).pose.bones[0].location = (0, 5, 0)  # up, as the bone stands
    bpy.ops.softness.set_softness(value=0.5)
    stroke(fixing(), "soften", (-0.7, 0, 5.05), (-0.7, 0, 5.05))
    surface, ((shown, _),) = shown_scores(obj, bpy.context.evaluated_depsgraph_get())
    assert np.sort(surface.vertices[shown > 0.74], axis=0) == pytest.approx(np.array([[-0.7, 0, 5.05], [0.7, 0, 5.05]]))


def teaching():
    return run_to_end(start_session(bpy.context, all_groups(bpy.context)[0]))


def say(session, position, softness):
    session.points = []
    session.pick(Point(np.array(position, float), np.array([0, 0, 1.0])))
    session.grade(softness)
    session.store_map(bpy.context)


def test_an_absolute_answer_moves_all_that_is_alike_and_is_kept_through_edits():
    mesh, soft = forms.stool(99)
    obj, top = scenes.add(mesh, "Stool"), mesh.vertices[mesh.vertices[:, 2].argmax()]
    bpy.ops.softness.paint()
    before, session = scores(obj), teaching()
    assert before[soft].mean() > 0.6
    with pytest.raises(SoftnessError, match="Click the place"):
        session.grade(0)
    say(session, top, 0.25)
    assert np.percentile(np.abs(scores(obj)[soft] - 0.25), 90) < 0.1
    assert scores(obj)[~soft] == pytest.approx(before[~soft], abs=0.02)
    assert is_current()
    session.end()

    scenes.apply_modifier(obj, "SUBSURF", subdivision_type="SIMPLE")
    bpy.ops.softness.paint()
    assert np.percentile(scores(obj), 90) < 0.35
    bpy.ops.softness.delete_grades()
    assert not is_current()
    bpy.ops.softness.paint()
    assert np.percentile(scores(obj), 90) > 0.6


def test_a_second_absolute_answer_and_a_pair_tell_like_parts_apart_and_can_be_taken_back(bench):
    (obj, parts), session = bench, teaching()
    say(session, (-0.6, 0, 0.4), 1)
    say(session, (0.9, 0.2, 0), 0)
    assert scores(obj)[parts == 0].mean() < 0.1 < 0.9 < scores(obj)[parts == 1].mean()
    session.points = [Point(np.array([x, 0, 0.4]), np.array([0, 0, 1.0])) for x in (-0.6, 0.6)]
    session.answer(Answer.A)
    session.store_map(bpy.context)
    assert scores(obj)[parts == 1].mean() > scores(obj)[parts == 2].mean() + 0.05
    for _ in range(3):
        session.back()
    session.store_map(bpy.context)
    taught = scores(obj)
    bpy.ops.softness.remove_all()
    bpy.context.scene.softness.use_looks = False
    bpy.ops.softness.paint()
    assert taught == pytest.approx(scores(obj))


def test_teach_asks_from_above_while_it_can():
    scenes.add(forms.stool(99)[0], "Stool")
    session = teaching()
    assert min(session.offer() or session.towards_camera[2] for _ in range(25)) > -0.05
