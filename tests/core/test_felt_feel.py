"""A stack gives as its map says, and the model of that agrees with others."""

import re

import felt_rules
import numpy as np
import pytest
import shapely
import springs
from felt import block, cutouts, plan, treated_layers, without_faces

from softness.core.errors import SoftnessError
from softness.core.felt.feel.calibration import coupon_sinking, stiffness_of
from softness.core.felt.feel.pressing import Stiffness
from softness.core.felt.grid import Dabs
from softness.core.felt.settings import FELT, FOAM, FeltSettings, Filling

BAR = block([90, 30, 24])


def thirds(x, y, z):
    return np.select([x < 30, x < 60], [0.0, 0.5], 0.95)


def predicted(made, places):
    spots = made.feel.spots
    return np.array([np.median(made.feel.sinking[np.linalg.norm(spots.points - each, axis=1) < 7]) for each in places])


def test_a_deep_block_sinks_as_boussinesqs_half_space():
    # The mean settlement under an even load on a disc: 16 P (1 - v^2) / (3 pi^2 a E).
    assert Stiffness().in_a_block(96, 0.2, 0, 0) == pytest.approx(16 * 0.99 / (3 * np.pi**2 * 5 * 0.2), rel=0.12)


@pytest.mark.parametrize("materials", [("felt", "card"), ("felt", "card", "foam")])
@pytest.mark.parametrize(("axis", "middle"), [(2, (15, 24)), (1, (30, 12))], ids=["top", "side"])
def test_it_gives_in_the_maps_order_and_about_as_predicted(materials, axis, middle):
    made, places = plan(BAR, thirds, materials=materials, alignment="none"), [(x, *middle) for x in (15, 45, 75)]
    sunk = springs.sinkings(made, axis, np.array(places))
    assert (sunk[1:] > 1.5 * sunk[:-1]).all()
    # A lattice one cell thick cannot bend, so it sinks without end over a wide slot.
    hard, middling, soft = predicted(made, places) / sunk
    assert 0.7 < middling < 1.4
    assert 0.7 < hard < 2.2
    assert soft < 2.2
    assert {each.material for each in made.pieces} == {*materials}
    assert not felt_rules.broken_by_plan(made)


def test_a_side_follows_its_own_softness_and_not_the_tops():
    made = plan(block([60, 45, 45]), lambda x, y, z: np.select([z > 44.9, x < 30], [0.5, 0.0], 0.95), alignment="none")
    hard, soft = springs.sinkings(made, 1, np.array([(14, 45, 14), (46, 45, 14)]))
    assert soft > 3 * hard


def test_a_tall_arm_gets_a_core_so_that_it_is_firmer_than_a_low_seat():
    sofa = block([90, 45, 12]) + block([18, 45, 45])
    made = plan(sofa, lambda x, y, z: np.where(x < 18.1, 0.45, 0.75))
    assert max(each.z[1] for each in made.inserts) > 24
    arm, seat = predicted(made, [(9, 22, 45), (55, 22, 12)])
    assert seat > 1.5 * arm
    plain = predicted(plan(sofa, treatments=("felt",) * 3), [(9, 22, 45), (55, 22, 12)])
    assert plain[0] > plain[1]


def test_an_even_shape_is_as_soft_as_its_level():
    plans = [plan(block([70, 50, 21]), lambda x, y, z, level=level: level + 0 * x) for level in (0, 0.25, 0.5, 0.75, 1)]
    sunk = np.concatenate([predicted(each, [(35, 25, 21)]) for each in plans])
    assert (sunk[1:] > 1.2 * sunk[:-1]).all()
    assert [bool(each.inserts) for each in plans] == [True, True, False, False, False]
    assert not plans[2].treated.fillings


def test_set_limits_and_treatments_win_over_the_map():
    assert {each.kind for each in plan(BAR, thirds, limits=(0.98, 0.99)).treated.fillings} == {"card"}
    assert not plan(BAR, thirds, treatments=("felt",) * 3).treated.fillings
    turned = plan(BAR, thirds, treatments=("holes", "felt", "card"))
    assert min(each.outline.bounds[0] for each in turned.inserts) > 55


def test_without_card_nothing_is_card_and_the_note_says_where_it_would_help():
    made = plan(BAR, thirds, materials=("felt",))
    assert not made.inserts
    (note,) = (each for each in made.notes if "softer than the map" in each)
    assert float(re.search(r"at X \d+ to (\d+)", note)[1]) <= 30
    assert note.endswith("Card would firm it")


def test_a_cover_lets_a_stack_of_two_layers_be_treated():
    insole, soft = block([80, 50, 6]), lambda x, y, z: 0.9 + 0 * x
    assert "or a cover" in " ".join(plan(insole, soft).notes)
    covered = plan(insole, soft, cover=1)
    assert treated_layers(covered) == [1]
    assert [each.z for each in covered.covers] == [(6, 7)]
    assert not felt_rules.broken_by_plan(covered)


def test_a_seat_pad_gets_few_cutouts():
    made = plan(block([380, 380, 42]), lambda x, y, z: 0.75 + 0 * x)
    assert 100 < sum(len(each.cutouts) for each in made.felt) <= 2200
    assert cutouts(made, 12).area > 0.2 * 380**2
    assert shapely.area([each for piece in made.felt for each in piece.cutouts]).mean() > 200


def test_the_coupons_readings_give_back_the_materials_that_made_them():
    true, settings = Stiffness(felt=0.1, card=250, foam=0.03, falloff=1.5), FeltSettings()
    sank = [
        f"{each.name} {coupon_sinking(each, true.of(each), true, settings):.4f}"
        for each in (FELT, FOAM, Filling("stripes", 0.65))
    ]
    found = stiffness_of(FeltSettings(sank=tuple(", ".join(sank).split())))
    assert (found.felt, found.foam, found.falloff) == pytest.approx((0.1, 0.03, 1.5), rel=0.03)
    with pytest.raises(SoftnessError, match="FOAM must sink more than plain felt"):
        stiffness_of(FeltSettings(sank=("felt=2", "foam=1")))


def test_slots_that_sank_little_on_the_coupon_are_cut_wider():
    usual, stiff = (
        plan(block([70, 50, 21]), lambda x, y, z: 0.7 + 0 * x, sank=each) for each in ((), ("felt=1.6", "s65=2.2"))
    )
    assert stiff.classes[2].removed_area > 1.3 * usual.classes[2].removed_area


# A seat of two layers on four legs. Two of them go on up, to an arm of one layer.
LEGS = [block([4, 4, height], (x, y, 0)) for x, height in ((2, 42), (42, 24)) for y in (2, 42)]
CHAIR = sum(LEGS, block([48, 48, 6], (0, 0, 24)) + block([8, 48, 3], (0, 0, 42)))


def soft_seat(x, y, z):
    return np.where((z > 23.9) & (z < 30.1), 0.8, 0.0)


def test_thin_parts_are_thickened_until_the_seat_gives_more_than_the_arm():
    made, kept = (plan(CHAIR, soft_seat, length=48, alignment="none", keep_thin_parts=each) for each in (False, True))
    (arm, seat), (kept_arm, kept_seat) = (predicted(each, [(4, 24, 45), (27, 24, 30)]) for each in (made, kept))
    assert seat > 2 * arm
    assert kept_seat < kept_arm
    post, kept_post = (springs.sinkings(each, 2, np.array([(4, 4, 45)])) for each in (made, kept))
    assert post < 1 < kept_post
    assert [any("Keep Thin Parts" in note for note in each.notes) for each in (made, kept)] == [True, False]
    assert not felt_rules.broken_by_plan(made)


def test_thickening_keeps_the_heights_of_tops_and_the_legs_as_supports():
    made = plan(CHAIR, soft_seat, length=48)
    over_the_seat = [each.z[1] for each in made.felt if each.outline.contains(shapely.Point(27, 24))]
    assert (len(over_the_seat), max(over_the_seat), max(each.z[1] for each in made.pieces)) == (4, 30, 45)
    assert sum(each.layers.start == 0 for each in made.stack.supports) == 4


@pytest.mark.parametrize(
    ("softness", "settings"),
    [
        (lambda x, y, z: 0.8 + 0 * x, {"length": 48}),
        (soft_seat, {"length": 48, "treatments": ("card", "felt", "holes")}),
        (soft_seat, {}),
    ],
    ids=["even", "ordered", "real size"],
)
def test_an_even_shape_set_treatments_and_a_thing_of_real_size_keep_their_outlines(softness, settings):
    made, kept = (plan(CHAIR, softness, keep_thin_parts=each, **settings) for each in (False, True))
    assert made.stack.outlines == kept.stack.outlines


def test_a_filled_shoe_is_pressed_on_its_top_though_only_its_sole_is_there():
    made = plan(without_faces(block([70, 24, 60]), [0, 0, 1]), lambda x, y, z: 0.9 + 0 * x)
    spots = made.feel.spots
    assert (spots.points[spots.normals[:, 2] == 1, 2] > 59).sum() > 50


@pytest.mark.parametrize(("x", "is_told"), [(130, True), (50, False)])
def test_a_small_zone_that_gets_nothing_is_told(x, is_told):
    zone = Dabs(np.array([[x, 50.0, 0]]), np.array([7.0]), np.zeros(1))
    made = plan(block([100, 100, 24]) + block([140, 100, 6]), dabs=zone, alignment="none")
    assert any(each.startswith("The zone of class 1 gets no card. It is too thin") for each in made.notes) == is_told
