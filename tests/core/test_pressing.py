import forms
import numpy as np
import pytest
import trimesh

from softness.core.maps.pressing import SETTLED_SECONDS, Dent, press_amount

CUBE, TOP, UP = forms.box([1, 1, 1]), np.array([0.1, 0.2, 0.5]), np.array([0, 0, 1])


def dented(softness):
    dent = Dent.at(np.c_[CUBE.vertices, np.full(8, softness)][CUBE.faces], TOP, UP, 1.7)
    corners = np.concatenate([dent.still[..., :3], dent.pressed(1)]).reshape(-1, 3)
    return trimesh.Trimesh(corners, np.arange(len(corners)).reshape(-1, 3)), -dent.push[..., 2].min()


def test_a_cube_of_eight_vertices_dents_by_its_softness_and_does_not_crack():
    (rigid, none), (_, half), (soft, full) = map(dented, (0, 0.5, 1))
    assert none == 0
    assert rigid.volume == pytest.approx(1)
    assert full == pytest.approx(2 * half, rel=0.05)
    assert soft.is_watertight
    assert soft.volume < 0.998


def test_it_sinks_in_and_springs_back_past_its_rest():
    back = [press_amount(1, seconds) for seconds in np.linspace(0, SETTLED_SECONDS, 50)]
    assert press_amount(0, None) == 0
    assert back[0] == press_amount(1, None) > 0.99
    assert min(back) < -0.1
    assert abs(back[-1]) < 0.01
