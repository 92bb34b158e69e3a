import json
import pickle
from dataclasses import replace
from functools import cache

import forms
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from softness.core.errors import SoftnessError
from softness.core.geometry.surface import Surface
from softness.core.jobs.progress import Progress
from softness.core.labels.pairs import Answer
from softness.core.measures import pointwise, training
from softness.core.measures.kinds import KINDS
from softness.core.measures.measure import Scores
from softness.core.measures.model_file import read_model, write_model
from softness.core.measures.patch import WIDTHS, PatchMeasure
from softness.core.measures.training import train


@cache
def trained(kind):
    if not KINDS[kind].can_train:
        pytest.skip("needs torch")
    with pytest.MonkeyPatch.context() as patch:
        if KINDS[kind].trains_with_torch:  # One shape is left out, and not each in turn.
            patch.setattr(training, "_ENOUGH_CHECKED", 1)
        return train(KINDS[kind].load(), [forms.labelled_stool(seed) for seed in range(4)])


def scores(measure, surface, positions=None):
    if positions is None:
        return measure.sample(surface, np.empty((0, 3)))
    both = measure.sample(surface, positions)
    return Scores(both.values[len(surface.vertices) :], both.confidence[len(surface.vertices) :])


@pytest.mark.parametrize("kind", KINDS)
def test_a_measure_finds_the_cushion_of_a_stool_it_has_not_seen(kind):
    measure, report = trained(kind)
    mesh, soft = forms.stool(99)
    result = scores(measure, forms.surface(mesh))
    assert np.mean(result.values[soft, None] > result.values[~soft]) > 0.93
    assert result.confidence.min() >= 0
    assert result.confidence.max() <= 1
    assert np.ptp(result.confidence) > 0
    assert report.whole_shapes_left_out
    assert report.right_pairs > 0.85 * report.checked_pairs > 0


@pytest.mark.parametrize("kind", KINDS)
def test_scale_place_seams_and_winding_do_not_change_the_map(kind):
    mesh = forms.stool(99)[0]
    soup = np.array(mesh.triangles)[::-1, ::-1].reshape(-1, 3) * 1000 + 5000
    changed = Surface(soup, np.arange(len(soup)).reshape(-1, 3))
    measure = trained(kind)[0]
    again = scores(measure, changed, np.array(mesh.vertices) * 1000 + 5000).values
    assert np.corrcoef(scores(measure, forms.surface(mesh)).values, again)[0, 1] > 0.98


def test_a_dense_mesh_is_blended_from_a_selection_of_its_points(monkeypatch):
    surface, measure = forms.surface(forms.stool(99)[0].subdivide().subdivide()), trained("linear")[0]
    exact = scores(measure, surface).values
    monkeypatch.setattr(pointwise, "MOST_MEASURED", len(exact) // 2)
    blended = scores(measure, surface).values
    assert np.corrcoef(exact, blended)[0, 1] > 0.97
    assert np.mean(np.isclose(exact, blended)) <= 0.5


def test_numpy_scores_as_torch_does():
    torch = pytest.importorskip("torch")
    from softness.core.measures.depth_patches import ROW_LENGTH, as_images
    from softness.core.measures.patch_training import PatchNetwork

    rows = np.random.default_rng(0).integers(-127, 128, (20, ROW_LENGTH), np.int8)
    network = PatchNetwork(*WIDTHS)
    expected = network(torch.from_numpy(as_images(rows))).detach().numpy()
    assert np.allclose(PatchMeasure(network.arrays()).forward(rows), expected, atol=1e-5)


def test_reported_accuracy_is_chance_for_answers_that_are_noise():
    """With 117 features, a check on its own training pairs would be nearly perfect."""
    shape = forms.labelled_stool(0)
    random = np.random.default_rng(0)
    ends = shape.surface.vertices[random.permutation(len(shape.surface.vertices))[:120]].reshape(60, 2, 3)
    answers = random.integers(0, 2, 60)
    twice = replace(shape, ends=np.concatenate([ends, ends]), answers=np.r_[answers, answers], ids=0)
    report = train(KINDS["linear"].load(), [twice])[1]
    assert report.checked_pairs == 120
    assert not report.whole_shapes_left_out
    assert report.right_pairs / 120 < 0.68


def test_one_label_trains_and_says_that_it_cannot_be_checked():
    shape = forms.labelled_stool(0)
    fractions = []
    one = replace(shape, ends=shape.surface.vertices[None, [0, -1]], answers=np.array([Answer.B]), ids=0)
    measure, report = train(KINDS["linear"].load(), [one], Progress(lambda fraction, _: fractions.append(fraction)))
    first, last = scores(measure, shape.surface, one.ends[0]).values
    assert last > first
    assert "Too few" in report.lines()[1]
    assert fractions == sorted(fractions)
    assert 0 < fractions[-1] <= 1


def test_only_same_answers_are_refused():
    shape = forms.labelled_stool(0)
    with pytest.raises(SoftnessError, match="A or B is softer"):
        train(KINDS["linear"].load(), [replace(shape, answers=np.full(len(shape.ends), Answer.SAME))])


@pytest.fixture
def model(tmp_path):
    write_model(tmp_path / "model.safetensors", *trained("linear"))
    return tmp_path / "model.safetensors"


def test_a_model_file_gives_back_the_measure(model):
    measure, report = read_model(model)
    assert report == trained("linear")[1]
    assert all(np.array_equal(measure.weights[name], array) for name, array in trained("linear")[0].weights.items())


@pytest.mark.parametrize(
    "spoil",
    [
        lambda path: path.write_bytes(path.read_bytes()[:-9]),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(pickle.dumps({"w": [1.0]})),
        lambda path: save_file({"w": np.zeros(3)}, path),
    ],
)
def test_a_damaged_or_foreign_file_is_refused_by_name(model, spoil):
    spoil(model)
    with pytest.raises(SoftnessError, match=r"model\.safetensors is damaged"):
        read_model(model)


def test_a_newer_format_is_refused(model):
    data = model.read_bytes()
    header = json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")])["__metadata__"]
    save_file(load_file(model), model.with_name("next"), {**header, "version": "3"})
    with pytest.raises(SoftnessError, match="newer Softness"):
        read_model(model.with_name("next"))


def test_a_failed_write_leaves_the_earlier_model(model, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = model.read_bytes()
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(SoftnessError, match="No space left"):
        write_model(model, trained("linear")[0], replace(trained("linear")[1], pairs=1))
    assert model.read_bytes() == before
    assert list(model.parent.iterdir()) == [model]


@pytest.mark.parametrize("kind", KINDS)
def test_version_1_models_still_give_their_maps(kind):
    measure, _ = read_model(forms.STORED / f"{kind}_1.safetensors")
    values = scores(measure, forms.surface(forms.stool(99)[0])).values
    assert np.allclose(values, np.load(forms.STORED / f"{kind}_1_scores.npy"), atol=2e-3)
