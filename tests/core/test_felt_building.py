"""A plan can be built: no crumbs, supports for thin legs, joints, an order to follow, and a thing that stands."""

from dataclasses import replace

import felt_rules
import numpy as np
import pytest
import shapely
import trimesh
from felt import block, plan, stack

from softness.core.errors import SoftnessError
from softness.core.felt.plan import lay_out
from softness.core.felt.preview import stack_mesh


def rigid(x, y, z):
    return 0 * x


def rod(start, end, radius):
    return trimesh.creation.cylinder(radius, segment=[start, end])


def table(leg):
    return trimesh.util.concatenate([block([70, 50, 12], [0, 0, 36]), *(leg(x, y) for x in (10, 60) for y in (10, 40))])


def test_round_rigid_legs_become_dowels_with_marked_places():
    made = plan(table(lambda x, y: rod((x + (x - 35) / 5, y, 0), (x, y, 38), 2.1)), rigid)
    assert [(each.material, each.width, each.layers) for each in made.stack.supports] == [("dowel", 4, range(12))] * 4
    assert {each.layer for each in made.felt} == {12, 13, 14, 15}
    assert [(step.side, len(step.supports)) for step in made.steps[::4]] == [("table", 0), ("underside", 4)]
    places = shapely.centroid(made.felt[0].beneath)
    assert (
        shapely.distance(
            places, shapely.multipoints([each.sections[-1].centroid for each in made.stack.supports])
        ).max()
        < 0.1
    )
    assert len(places) == 4
    assert made.stands
    assert not felt_rules.broken_by_plan(made)


def test_a_dowel_goes_into_a_blind_hole_and_is_that_much_longer():
    made = plan(table(lambda x, y: rod((x, y, 0), (x, y, 38), 2.1)), rigid)
    lowest, covering = (each.finished for each in made.felt[:2])
    for dowel in made.stack.supports:
        assert dowel.ends(3)[:, 2].tolist() == [0, 39]
        assert (lowest & dowel.sections[-1]).area < 0.01
        assert lowest.contains(dowel.sections[-1].buffer(1.9).exterior)
    assert covering.exterior.convex_hull.contains(shapely.multipolygons(made.stack.sockets_in(12)))
    assert len(made.stack.sockets_in(12)) == 4
    assert not felt_rules.broken_by_plan(made)


def test_feet_come_after_a_back_that_starts_under_the_seat():
    seat, bar, back = block([60, 60, 9], [0, 0, 30]), block([90, 15, 6], [0, 20, 24]), block([20, 20, 30], [70, 20, 30])
    made = plan(seat + bar + back + block([20, 20, 24], [20, 20, 0]))
    assert [step.layer for step in made.steps] == [10, 11, 12, 9, *range(10, 20), *range(8, -1, -1)]
    assert not felt_rules.broken_by_plan(made)


def test_a_thing_that_falls_gets_a_base_under_its_foot_and_its_weight():
    mesh = block([30, 30, 30]) + block([100, 30, 30], [0, 0, 30])
    (sheet,) = lay_out(plan(mesh)).support
    (base,) = (each.piece for each in sheet.pieces)
    assert base.outline.buffer(0.01).contains(shapely.box(0, 0, 30, 30) | shapely.Point(mesh.center_mass[:2]).buffer(9))
    assert shapely.total_bounds(base.guides)[2] == pytest.approx(30, abs=0.1)


def test_flat_rigid_legs_become_upright_card_on_sheets_of_their_own():
    made = plan(table(lambda x, y: block([14, 3, 37], [x - 7, y, 0])), rigid)
    assert {(each.material, each.plies) for each in made.stack.supports} == {("card", 2)}
    (sheet,) = lay_out(made).support
    assert [each.outline.area for each in sheet.pieces] == pytest.approx([14 * 36] * 8, rel=0.01)
    shown = stack_mesh(made)
    card = trimesh.Trimesh(shown.surface.vertices, shown.surface.triangles[shown.materials == 1], process=False)
    assert card.volume == pytest.approx(
        4 * 14 * 3 * 36 + sum(1.5 * each.outline.area for each in made.inserts), rel=0.01
    )
    assert not felt_rules.broken_by_plan(made)


@pytest.mark.parametrize(
    "chosen", [{"softness": lambda x, y, z: 0.7 + 0 * x}, {"softness": rigid, "materials": ("felt",)}]
)
def test_other_thin_legs_stay_felt_and_are_made_large_enough(chosen):
    made = plan(table(lambda x, y: rod((x, y, 0), (x, y, 38), 1.2)), **chosen)
    assert not made.stack.supports
    assert 20 <= min(each.finished.area for each in made.pieces) < 25
    assert "48 pieces, in layers 1-12" in " ".join(made.notes)
    assert not felt_rules.broken_by_plan(made)


def test_a_tip_is_left_out_and_a_shape_of_crumbs_is_refused():
    made = plan(block([40, 40, 6]) + block([3, 3, 3], [10, 10, 6]))
    assert len(made.felt) == 2
    assert "left out: 1 piece under 20 square mm, in layer 3" in made.notes[0]
    with pytest.raises(SoftnessError, match="under 20 square mm"):
        plan(block([3, 3, 3]))


@pytest.mark.parametrize(
    ("reach", "axis", "stands"),
    [(10, (0, 0, 1), True), (70, (0, 0, 1), False), (10, (0, 1, 0), True), (70, (0, 1, 0), False)],
)
def test_a_thing_stands_if_its_weight_is_over_its_foot_however_it_is_stacked(reach, axis, stands):
    mesh = block([30, 30, 30]) + block([30 + reach, 30, 30], [0, 0, 30])
    assert (mesh.center_mass[0] < 30) == stands
    made = plan(mesh, axis=axis)
    assert made.stands == stands
    assert any("over towards +X. Glue it to a base" in each for each in made.notes) != stands


def test_a_hanging_part_is_glued_after_what_it_hangs_from():
    gallows = block([40, 30, 36]) + block([90, 30, 9], [0, 0, 36]) + block([24, 24, 18], [64, 3, 18])
    made = plan(gallows, rigid)
    assert [step.side for step in made.steps].count("underside") >= 6
    assert next(each for each in made.felt if each.layer == 12).beneath
    assert not felt_rules.broken_by_plan(made)


def test_the_rules_notice_steps_that_cannot_be_followed():
    made = plan(block([90, 50, 21]), lambda x, y, z: x / 90)
    assert made.pins
    assert not felt_rules.broken_by_steps(made)

    def faults(steps):
        return " ".join(felt_rules.broken_by_steps(replace(made, steps=steps)))

    first, second, third, *rest = made.steps
    assert "leaves 3 in the air" in faults([first, third, second, *rest])
    assert "slides 2 between" in faults([first, third, second, *rest])
    assert "glues before a pin is in" in faults([replace(each, pins_in=[]) for each in made.steps])
    assert "buries a pin" in faults([replace(each, pins_out=[]) for each in made.steps])
    late = replace(rest[-1], inserts=made.inserts)
    assert "in a closed pocket" in faults([*(replace(each, inserts=[]) for each in made.steps[:-1]), late])
    doubled = replace(made, inserts=[*made.inserts, made.inserts[0]])
    assert any("share some space" in each for each in felt_rules.broken_by_plan(doubled))


@pytest.mark.parametrize("softness", [rigid, lambda x, y, z: 0.8 + 0 * x])
def test_a_piece_larger_than_its_sheet_is_split_with_the_joints_out_of_step(softness):
    pad = trimesh.creation.cylinder(100, 15)
    made = plan(pad, softness, sheet=(150, 150), card_sheet=(120, 90), kerf=0.3)
    assert sum(each.outline.area for each in made.felt) == pytest.approx(pad.volume / 3, rel=0.002)
    seams = [np.array([each.outline.bounds for each in made.felt if each.layer == layer]) for layer in range(5)]
    for axis in (0, 1):
        joints = np.array([each[:, axis].max() for each in seams])
        assert (np.abs(np.diff(joints)) >= 12).all()
    assert not felt_rules.broken_by_plan(made)
    assert not felt_rules.broken_by_sheets(made, lay_out(made))


def test_a_hole_that_touches_its_pieces_outline_gets_a_wall():
    ring = shapely.Point(0, 0).buffer(20) - shapely.Point(9.99, 0).buffer(10)
    walls = [trimesh.Trimesh(*extruded(each)) for each in (ring.exterior, ring.interiors[0])]
    (piece,) = stack(walls[0] + walls[1]).outlines[0].geoms
    assert all(piece.exterior.distance(each) >= 1 for each in piece.interiors)
    assert len(piece.interiors) == 1


def extruded(ring):
    corners = np.array(ring.coords)[:-1]
    here, count = np.arange(len(corners)), len(corners)
    after = np.roll(here, -1)
    return np.r_[np.c_[corners, 0 * here], np.c_[corners, 0 * here + 3]], np.r_[
        np.c_[here, after, after + count], np.c_[here, after + count, here + count]
    ]
