"""The correction, the choice of questions, and personal measures."""

from dataclasses import replace

import forms
import numpy as np
import pytest
import trimesh
from scipy.optimize import minimize
from simulated_artists import Subject, by_distance, by_grades, session

from softness.core.geometry.rays import RayCaster
from softness.core.jobs.progress import SILENT
from softness.core.labels.cycles import in_cycles
from softness.core.labels.label import Label, Place
from softness.core.labels.pairs import Answer, Pairs
from softness.core.labels.spots import Spot
from softness.core.measures import jobs
from softness.core.measures.kinds import BUNDLED
from softness.core.measures.model_file import read_model
from softness.core.teaching.posterior import C
from softness.core.teaching.preparing import base_map_for, seen_from_views
from softness.core.teaching.questions import VIEWS, Questioner

NOWHERE = np.empty((0, 3))


def subject_for(mesh, soft, model=BUNDLED):
    base_map = base_map_for(read_model(model)[0], forms.surface(mesh), NOWHERE)[0]
    rows = forms.stool_pairs(soft, 200)
    pairs = Pairs.from_answers(rows[:, :2], rows[:, 2])
    grades = np.repeat(3 * soft[mesh.faces[:, :1]], 2, axis=1)
    return Subject(base_map, seen_from_views(base_map.cloud), grades, pairs[~pairs.same].points)


@pytest.fixture(scope="module")
def stool():
    return subject_for(*forms.stool(99))


def test_no_labels_change_nothing(stool):
    posterior = stool.base_map.fit(np.empty((0, 2, 3)), np.empty(0, int))
    assert np.array_equal(posterior.at_vertices(), stool.base_map.vertex_scores)


def test_the_correction_minimises_the_papers_loss(stool):
    ends = stool.base_map.cloud.places[np.random.default_rng(0).integers(1500, size=(9, 2))]
    fit = stool.base_map.fit(ends, np.arange(9) % 3).best

    def equation_1(w):
        gaps = fit.svm.offsets + fit.svm.differences @ w
        return w @ w / 2 + C * np.sum(np.where(fit.svm.same, gaps, np.maximum(0, 1 - gaps)) ** 2)

    assert np.allclose(fit.w, minimize(equation_1, 0 * fit.w, tol=1e-8).x, atol=1e-3)


@pytest.mark.parametrize("model", [BUNDLED, forms.STORED / "linear_1.safetensors"])
def test_one_answer_moves_its_points_and_leaves_the_map_standing(model):
    mesh, soft = forms.stool(99)
    base_map = subject_for(mesh, soft, model).base_map
    legs = [np.argmin(mesh.vertices @ [x, 0.1, 1]) for x in (-1, 1)]
    for answer, sign in [(Answer.A, 1), (Answer.B, -1)]:
        posterior = base_map.fit(np.array(mesh.vertices)[None, legs], np.array([answer]))
        after = posterior.at_vertices()
        assert sign * (after[legs[0]] - after[legs[1]]) > 0.3 * base_map.margin
        assert not posterior.contradicted.any()
        assert np.corrcoef(after, base_map.vertex_scores)[0, 1] > 0.9


def test_the_answer_that_is_outvoted_is_the_contradicted_one(stool):
    ends = np.tile(stool.base_map.cloud.surface.vertices[stool.ordered[0]], (4, 1, 1))
    assert stool.base_map.fit(ends, np.array([0, 0, 1, 0])).contradicted.tolist() == [False, False, True, False]


def test_a_contrary_artist_reverses_the_map_within_ten_answers(stool):
    accuracy = session(stool, by_grades(stool, np.random.default_rng(0), reverse=True), 10, offered=True)
    assert accuracy[0] < 0.1
    assert accuracy[-1] > 0.95


def test_a_gradient_inside_one_part_is_learned():
    ball = trimesh.creation.icosphere(3)
    subject = subject_for(ball, np.arange(len(ball.vertices)) < 300)
    assert session(subject, by_distance(subject, np.random.default_rng(0)), 25, offered=True)[-1] > 0.85


def test_offered_points_are_both_visible_from_their_view(stool):
    cloud, questioner = stool.base_map.cloud, Questioner(stool.base_map, stool.seen)
    posterior = stool.base_map.fit(np.empty((0, 2, 3)), np.empty(0, int))
    questions = [questioner.best(posterior) for _ in range(10)]
    assert len(set(questions)) == 10
    for question in questions:
        places, towards = cloud.places[[question.a, question.b]], VIEWS[question.view]
        assert RayCaster(cloud.surface).cast(places + 10 * towards, -towards).distances == pytest.approx(
            [10, 10], abs=1e-2
        )


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("0>1 1>2 2>0 2>3", {1, 2, 3}),
        ("0>1 1=2 2>0 2=3", {1, 2, 3}),
        ("0>1 0<1", {1, 2}),
        ("0>1 1>2 0>2", set()),
        ("0=1 1=2 2=0", set()),
        ("", set()),
    ],
)
def test_cycles(said, expected):
    def place(digit):
        return Place("Shape", Spot.at_vertex(int(digit), np.full(3, int(digit))))

    labels = [
        Label(place(a), place(b), Answer("><=".index(sign)), id=n) for n, (a, sign, b) in enumerate(said.split(), 1)
    ]
    assert in_cycles(tuple(labels)) == expected


def contrary(shape):
    return replace(shape, answers=np.where(shape.answers == Answer.SAME, Answer.SAME, 1 - shape.answers))


def cushion_lead(model):
    mesh, soft = forms.stool(99)
    scores = read_model(model)[0].sample(forms.surface(mesh), NOWHERE).values
    assert 0 <= scores.min() <= scores.max() <= 1
    return scores[soft].mean() - scores[~soft].mean()


def learn(path, shapes, **options):
    model, report = jobs.train(SILENT, "personal", shapes, path if path.exists() else None, **options)
    path.write_bytes(model)
    return report


def test_two_personal_measures_give_two_maps_of_a_shape_that_neither_has_seen(tmp_path):
    shapes = [forms.labelled_stool(seed) for seed in range(2)]
    learn(tmp_path / "usual", shapes)
    learn(tmp_path / "contrary", [*map(contrary, shapes)])
    assert cushion_lead(tmp_path / "usual") > 0.15
    assert cushion_lead(tmp_path / "contrary") < -0.15


def test_a_personal_measure_gathers_labels_and_counts_each_once(tmp_path):
    def add(shape, **options):
        return learn(tmp_path / "mine", [shape], **options)[0]

    first = replace(forms.labelled_stool(0), ids=np.arange(1, 41))
    assert add(first) == "Learned from 40 labels on 1 shape"
    assert add(forms.labelled_stool(1)) == "Learned from 80 labels on 2 shapes"
    assert add(contrary(forms.labelled_stool(1))) == "Learned from 80 labels on 2 shapes"
    edited = replace(first, surface=replace(first.surface, vertices=first.surface.vertices * 1.01))
    assert add(edited) == "Learned from 80 labels on 2 shapes"
    fewer = forms.labelled_stool(1)
    assert (
        add(replace(fewer, ends=fewer.ends[:9], answers=fewer.answers[:9], ids=0))
        == "Learned from 80 labels on 2 shapes"
    )
    assert add(first, from_scratch=True) == "Learned from 40 labels on 1 shape"
