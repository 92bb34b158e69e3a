"""The bundled measure."""

from dataclasses import replace

import benchmark_steadiness
import forms
import numpy as np
import pytest
import trimesh

from softness.core.geometry.connectivity import coarsened, loose_parts
from softness.core.geometry.surface import Surface
from softness.core.labels.pairs import Answer
from softness.core.measures.field import analysis, measure, network
from softness.core.measures.kinds import BUNDLED, KINDS
from softness.core.measures.model_file import read_model
from softness.core.measures.training import train

FIELD, REPORT = read_model(BUNDLED)
SOFA = forms.surface(trimesh.load(forms.SOFA, process=False))


def sample(surface, field=FIELD, **options):
    return field.sample(surface, np.empty((0, 3)), **options)


def test_loose_parts_agree_with_trimesh_and_ignore_seams():
    mesh = forms.stool(0)[0]
    expected = trimesh.graph.connected_component_labels(mesh.edges, len(mesh.vertices))
    soup, places = benchmark_steadiness.split(forms.surface(mesh))
    found = loose_parts(soup)[places]
    assert np.array_equal(found[:, None] == found, expected[:, None] == expected)


def test_coarsening_keeps_the_form_and_its_parts():
    mesh = trimesh.creation.icosphere(5) + trimesh.creation.icosphere(5, 0.99)
    coarse, merged = coarsened(forms.surface(mesh), 20)
    assert len(coarse.triangles) < len(mesh.faces) / 4
    assert len(np.unique(loose_parts(coarse))) == 2
    assert coarse.face_areas.sum() == pytest.approx(mesh.area, rel=0.03)
    assert np.linalg.norm(coarse.vertices[merged] - mesh.vertices, axis=1).max() < 0.15


def test_a_cushion_is_soft_and_a_wooden_stool_is_rigid_all_over():
    mesh, soft = forms.stool(99)
    scores = sample(forms.surface(mesh)).values
    assert scores[soft].mean() > 0.4
    assert scores[~soft].mean() < 0.15
    assert 0 <= scores.min() <= scores.max() <= 1
    mesh.update_faces(~soft[mesh.faces[:, 0]])
    mesh.remove_unreferenced_vertices()
    assert sample(forms.surface(mesh)).values.max() < 1 / 3


@pytest.mark.parametrize("change", benchmark_steadiness.CHANGES)
def test_the_same_form_gives_the_same_map(change):
    changed, places = benchmark_steadiness.CHANGES[change](SOFA)
    assert np.corrcoef(sample(SOFA).values, sample(changed).values[places])[0, 1] > 0.95


def test_a_dense_mesh_is_measured_on_a_coarser_copy(monkeypatch):
    dense = benchmark_steadiness.subdivided(benchmark_steadiness.subdivided(SOFA)[0])[0]
    exact = sample(dense).values
    monkeypatch.setattr(analysis, "MOST_TRIANGLES", 1000)
    coarse = sample(dense).values
    assert np.corrcoef(exact, coarse)[0, 1] > 0.95
    assert len(np.unique(coarse)) < len(np.unique(exact))


def test_positions_between_vertices_are_scored_as_a_vertex_there_would_be():
    both = FIELD.sample(SOFA, SOFA.vertices[::50] + 1e-5).values
    assert np.median(np.abs(both[len(SOFA.vertices) :] - both[: len(SOFA.vertices) : 50])) < 1e-3


def test_two_runs_give_the_same_numbers_and_unchanged_geometry_is_analysed_once(tmp_path, monkeypatch):
    first = sample(SOFA, cache=tmp_path)
    assert np.array_equal(first.values, sample(SOFA).values)
    monkeypatch.setattr(analysis, "analyse", None)
    again = sample(SOFA, cache=tmp_path)
    assert np.array_equal(again.values, first.values)
    assert np.array_equal(again.confidence, first.confidence)
    with pytest.raises(TypeError, match="not callable"):
        sample(Surface(SOFA.vertices * [1, 1, 2], SOFA.triangles), cache=tmp_path)


def test_it_is_less_sure_of_a_gear_than_of_a_sofa():
    assert sample(benchmark_steadiness.gear()).confidence.mean() < sample(SOFA).confidence.mean() / 2


@pytest.mark.parametrize(
    "surface",
    [
        Surface(np.eye(3), np.array([[0, 1, 2]])),
        Surface(np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [9, 9, 9]]), np.array([[0, 1, 2], [0, 1, 1]])),
        forms.surface(forms.box([1000, 0.01, 0.01])),
        forms.surface(forms.box([1, 1, 1]) + forms.box([0.1] * 3)),
        Surface(np.random.default_rng(0).random((30000, 3)), np.arange(30000).reshape(-1, 3)),
    ],
)
def test_odd_geometry_gets_finite_scores(surface):
    scores = sample(surface)
    assert np.isfinite([scores.values, scores.confidence]).all()
    assert len(scores.values) == len(surface.vertices)


def test_numpy_scores_as_torch_does():
    torch = pytest.importorskip("torch")
    random = np.random.default_rng(0)
    features = random.normal(size=(1, 1, 30, analysis.FEATURE_COUNT)).astype(np.float32)
    heard = [random.dirichlet(np.ones(10), rows).astype(np.float32) for rows in (30, 30, 1)]
    tensors = {name: torch.tensor(array) for name, array in FIELD.weights.items()}
    expected = network.grades(tensors, network.states(tensors, torch.tensor(features), [*map(torch.tensor, heard)]))
    assert np.allclose(
        network.grades(FIELD.weights, network.states(FIELD.weights, features, heard)), expected, atol=1e-3
    )


@pytest.mark.skipif(not KINDS["field"].can_train, reason="needs torch")
def test_training_goes_on_from_the_bundled_weights_and_follows_a_contrary_artist(monkeypatch):
    monkeypatch.setattr("softness.core.measures.training._ENOUGH_CHECKED", 1)  # One fold.
    shape, (_, soft) = forms.labelled_stool(0), forms.stool(0)
    contrary = replace(shape, answers=np.where(shape.answers == Answer.SAME, Answer.SAME, 1 - shape.answers))
    tuned, report = train(measure.FieldMeasure, [contrary], earlier=(FIELD, REPORT))
    scores = sample(shape.surface, tuned).values
    assert scores[~soft].mean() > scores[soft].mean() + 0.1
    assert report.right_pairs > 0.9 * report.checked_pairs > 0
    assert tuned.absolute
    assert report.knows(SOFA)
    assert not REPORT.knows(shape.surface)
    assert np.corrcoef(tuned.weights["in.weight"].ravel(), FIELD.weights["in.weight"].ravel())[0, 1] > 0.9


def test_the_bundled_weights_are_small():
    assert BUNDLED.stat().st_size < 30e6
