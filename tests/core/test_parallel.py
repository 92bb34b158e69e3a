"""Work on several cores gives what one core gives."""

import io
import time
from contextvars import copy_context

import forms
import numpy as np
import pytest
from PIL import Image

from softness.core.assets.baking import Chart, baked
from softness.core.measures.kinds import BUNDLED
from softness.core.measures.model_file import read_model
from softness.core.parallel import as_ready, at_once, cores, in_parallel


def on(count, work):
    def run():
        cores.set(count)
        return work()

    return copy_context().run(run)


@pytest.mark.parametrize("count", [1, 2, 8])
def test_results_keep_their_order_and_the_first_error_is_the_one_raised(count):
    def slowly(number):
        time.sleep(0.002 * (9 - number))
        if number in failing:
            raise ValueError(number)
        return number

    failing, reports = (), []
    assert on(count, lambda: in_parallel(slowly, range(9), reports.append)) == [*range(9)]
    assert reports == pytest.approx(np.arange(1, 10) / 9)
    assert on(count, lambda: at_once(lambda: 1, lambda: "a")) == (1, "a")
    failing = 3, 6
    with pytest.raises(ValueError, match="3"):
        on(count, lambda: in_parallel(slowly, range(9)))


def test_a_slow_item_does_not_hold_up_the_others_and_cores_are_shared_out():
    assert on(2, lambda: [number for number, _ in as_ready(time.sleep, [0.3, 0, 0])]) == [1, 2, 0]
    assert on(8, lambda: in_parallel(lambda _: cores.get(), "ab")) == [4, 4]


def test_a_map_is_the_same_on_any_number_of_cores():
    measure, surface = read_model(BUNDLED)[0], forms.surface(forms.stool(3)[0])
    one, many = (on(count, lambda: measure.sample(surface, np.empty((0, 3)))) for count in (1, 8))
    assert many.values == pytest.approx(one.values, abs=1e-4)


def test_a_large_image_has_each_islands_softness_on_it_and_around_it():
    uvs = np.array([[[0.1, 0.1], [0.3, 0.1], [0.1, 0.3]], [[0.8, 0.8], [0.802, 0.8], [0.8, 0.802]]])
    softness = np.array([[0, 0.5, 0], [1, 1, 1]])
    (png,) = baked([Chart(np.dstack([uvs, 0 * softness, softness]), uvs)], 2050, None)
    image = np.array(Image.open(io.BytesIO(png)))[::-1] / 65535
    along = (np.arange(220, 590) + 0.5) / 2050
    for row in (210, 202, 100):  # on the first island, just under it, and far under it
        assert image[row, 220:590] == pytest.approx((along - 0.1) * 2.5, abs=0.01 if row < 205 else 1e-4)
    assert (image[1400:, 1400:] == 1).all()


def test_an_image_has_the_softness_between_a_large_faces_corners_and_none_of_its_neighbours():
    uvs = np.array([[[0, 0], [1, 0], [0, 1]], [[1, 1], [0, 1], [1, 0]]], float)
    places = np.dstack([uvs, np.repeat([[0], [5]], 3, axis=1)])  # two islands that touch in the image

    def softness_at(positions):
        return np.where(positions[..., 2] > 1, 1, 0.5 * np.sin(np.pi * positions[..., 0]))

    (png,) = baked([Chart(np.dstack([places, softness_at(places)]), uvs)], 512, softness_at)
    u, v = np.meshgrid(*[(np.arange(512) + 0.5) / 512] * 2)
    errors = np.array(Image.open(io.BytesIO(png)))[::-1] / 65535 - np.where(u + v > 1, 1, 0.5 * np.sin(np.pi * u))
    assert np.abs(errors[u + v != 1]).max() < 1e-3
