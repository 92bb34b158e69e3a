"""A survey's design and pictures, and taking its answers in."""

import csv
import io
import json
import re
from collections import Counter
from xml.etree import ElementTree

import forms
import numpy as np
import pytest
import surveys
import trimesh
from PIL import Image
from sklearn.metrics import ndcg_score
from surveys import controls_in, page_file

from softness.core.errors import SoftnessError
from softness.core.io.replacing import Destination
from softness.core.labels.matching import labels_from
from softness.core.labels.pairs import Answer, LabelSet
from softness.core.labels.table import read_rows
from softness.core.measures.evaluation import ndcg_of_ranks
from softness.core.surveys.design import design
from softness.core.surveys.in_person import InPersonSession
from softness.core.surveys.results import import_into, label_sets
from softness.core.surveys.survey import read_survey
from softness.core.surveys.visibility import PairFinder


@pytest.fixture
def survey(tmp_path):
    return surveys.written(tmp_path)


def table(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_batches_have_fifty_pictures_balanced_over_shapes_with_five_controls_from_the_labels(survey):
    places = []
    for number, batch in enumerate(survey.batches):
        controls = [survey.by_id[name] for name in controls_in(survey, number)]
        shapes = Counter(survey.by_id[name].shape for name in batch if not survey.by_id[name].expected)
        assert len(set(batch)) == 50
        assert sorted(shapes.values()) == [22, 23]
        assert sorted(Counter(each.expected for each in controls).values()) == [2, 3]
        for each in controls:
            labelled = forms.labelled_stool(each.shape)
            softer_first = np.where(
                (labelled.answers == Answer.B)[:, None, None], labelled.ends[:, ::-1], labelled.ends
            )
            shown = each.positions[:: 1 if each.expected == "a" else -1]
            assert np.isclose(softer_first[labelled.answers != Answer.SAME], shown, atol=1e-5).all(axis=(1, 2)).any()
        places.append([batch.index(each.id) for each in controls])
    assert places[0] != places[1]
    assert len(survey.qualifying) == 5
    assert 0.35 < np.mean([surveys.by_height(each) == "a" for each in survey.questions]) < 0.65


def test_both_points_are_in_view_and_marked(survey):
    for name in survey.batches[0]:
        question = survey.by_id[name]
        surface, towards = survey.shapes[question.shape].surface, np.array(question.towards_camera)
        rays = trimesh.ray.ray_triangle.RayMeshIntersector(trimesh.Trimesh(surface.vertices, surface.triangles))
        assert not rays.intersects_any(question.positions + 2e-3 * towards, [towards] * 2).any()
        assert (np.array(question.points)[:, 3:] @ towards > 0.2).all()
        red, _, blue = np.array(Image.open(io.BytesIO(surveys.files()[f"pictures/{name}.jpg"])), int).T
        assert (red > blue + 80).sum() > 700 < (blue > red + 80).sum()
        assert np.mean(np.abs(red - blue) > 20) < 0.02


def test_pairs_are_seeded_and_spread_by_area_not_by_vertices():
    mesh = trimesh.creation.icosphere(1) + trimesh.creation.icosphere(4).apply_translation([0, 0, 2.2])
    spotter = PairFinder(forms.surface(mesh))
    first, again, other = (
        [each.points for each in spotter.random_pairs(200, np.random.default_rng(seed))] for seed in (1, 1, 2)
    )
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert np.mean(np.array(first)[..., 2] > 1.1) == pytest.approx(0.52, abs=0.08)


def test_too_few_labels_are_refused(survey):
    stool = forms.labelled_stool(0)
    few = LabelSet(stool.ends[:3], stool.answers[:3], stool.ids[:3])
    with pytest.raises(SoftnessError, match="needs 5 of your own labels"):
        design(survey.shapes[:1], [PairFinder(stool.surface)], [few], 1, 0)


def test_the_page_needs_no_network_and_gives_no_control_or_name_away(survey):
    page = surveys.files()["survey.html"].decode()
    data = json.loads(re.search(r'id="survey">(.*?)</script>', page)[1])
    assert not re.search(r"https?:", page)
    assert "Stool" not in page
    assert all(page.count(name) == 2 for name in survey.batches[0])
    assert list(data["pictures"]) == sorted(data["pictures"])


@pytest.fixture
def five_raters(survey, tmp_path):
    """Their files: two good ones, a careless one, one who did not qualify and one who stopped."""
    asked, controls = [*survey.qualifying, *survey.batches[0]], controls_in(survey, 0)
    open_ones = [name for name in survey.batches[0] if name not in controls]
    return [
        page_file(tmp_path / "1.json", survey, "=Ann", asked, survey.qualifying[:1]),
        page_file(tmp_path / "2.json", survey, "Bo", asked, [*controls[:2], *open_ones[:9]]),
        page_file(tmp_path / "3.json", survey, "Cy", asked, controls[:3]),
        page_file(tmp_path / "4.json", survey, "Di", asked, survey.qualifying[:2]),
        page_file(tmp_path / "5.json", survey, "Ed", asked[:30]),
    ]


def test_every_raw_answer_is_kept_once(five_raters, tmp_path):
    summary = import_into(Destination(tmp_path), [*five_raters, five_raters[0]], 2)[0]
    assert summary.startswith("250 new answers. In all, 2 batches accepted")
    assert import_into(Destination(tmp_path), five_raters, 2)[0].startswith("0 new answers")
    raw = table(tmp_path / "answers.csv")
    assert len(raw) == 250
    assert (raw[0]["rater"], raw[0]["time"]) == ("'=Ann", "2026-01-01T10:00:00Z")


def test_batches_are_marked_by_the_limit_and_only_accepted_ones_give_labels(five_raters, tmp_path):
    import_into(Destination(tmp_path), five_raters, 2)
    verdicts = ["accepted", "accepted", "too many controls wrong", "not qualified", "unfinished"]
    assert [row["verdict"] for row in table(tmp_path / "batches.csv")] == verdicts
    assert Counter(row.rater for row in read_rows(tmp_path / "labels.csv")) == {"=Ann": 45, "Bo": 45}
    assert "1 batch accepted" in import_into(Destination(tmp_path), [], 1)[0]
    assert sum(len(each.answers) for each in label_sets(tmp_path, 3)) == 135


def test_agreement_is_given_by_shape_and_overall(five_raters, tmp_path):
    import_into(Destination(tmp_path), five_raters, 2)
    agreed = table(tmp_path / "agreement.csv")
    shares = [50] * 9 + [100] * 36
    assert [row["shape"] for row in agreed] == ["'=Stool </script>", "Other", "Overall"]
    assert [float(agreed[-1][key]) for key in ("mean_percent", "std_percent")] == pytest.approx(
        [90, np.std(shares, ddof=1)], abs=0.01
    )


def test_a_later_download_adds_to_an_earlier_and_its_changes_win(survey, tmp_path):
    asked, changed = [*survey.qualifying, *survey.batches[0]], controls_in(survey, 0)[:3]
    first = page_file(tmp_path / "1.json", survey, "Ann", asked, changed)
    second = page_file(tmp_path / "2.json", survey, "Ann", [*asked, *survey.batches[1]], later=changed)
    for paths in ([first], [second], [first], [second]):
        summary = import_into(Destination(tmp_path), paths, 2)[0]
    assert summary.startswith("0 new answers. In all, 2 batches accepted")
    assert len(table(tmp_path / "answers.csv")) == 108


def test_the_labels_lie_on_the_shapes_files(survey, tmp_path):
    import_into(
        Destination(tmp_path),
        [page_file(tmp_path / "1.json", survey, "Ann", [*survey.qualifying, *survey.batches[0]])],
        2,
    )
    rows = [row for row in read_rows(tmp_path / "labels.csv") if row.shape == "Other"]
    for label in labels_from(rows, forms.shape(trimesh.load(tmp_path / "shapes/Other.ply", process=False))):
        higher = label.a.spot.position[2] - label.b.spot.position[2]
        assert abs(higher) < 0.02 or (higher > 0) == (label.answer == Answer.A)
    assert len(rows) >= 22


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: text[:-20], "damaged"),
        (lambda text: text.replace('"survey": "s', '"survey": "x'), "another survey"),
    ],
)
def test_a_bad_file_is_refused_and_nothing_is_imported(survey, tmp_path, spoil, message):
    good, bad = (page_file(tmp_path / f"{name}.json", survey, name, survey.qualifying) for name in ("good", "bad"))
    bad.write_text(spoil(bad.read_text()))
    with pytest.raises(SoftnessError, match=f"bad.json .*{message}"):
        import_into(Destination(tmp_path), [good, bad], 2)
    assert not (tmp_path / "answers.csv").exists()


def test_turks_batch_file_fills_its_layout_with_the_pictures(survey, tmp_path):
    rows, layout = table(tmp_path / "turk/batches.csv"), (tmp_path / "turk/layout.html").read_text()
    assert len(rows) == 2
    assert set(re.findall(r"\$\{(\w+)\}", layout)) == set(rows[0])
    for url in (rows[1][f"image_url_{place}"] for place in range(1, 51)):
        assert (tmp_path / "pictures" / url.removeprefix("https://example.org/my%20pictures/")).is_file()
    form, key = (ElementTree.parse(tmp_path / f"turk/{name}.xml") for name in ("qualification", "answer_key"))
    assert len(form.findall(".//{*}DataURL")) == 5
    assert [each.text for each in key.findall(".//{*}SelectionIdentifier")] == [
        survey.by_id[name].expected for name in survey.qualifying
    ]


@pytest.mark.parametrize(
    "columns",
    [
        lambda given: {f"Answer.{field}": answer for field, answer in given.items()},
        lambda given: {
            f"Answer.{field}.{choice}": str(choice == answer).lower()
            for field, answer in given.items()
            for choice in ("a", "b", "same")
        },
        lambda given: {
            "Answer.taskAnswers": json.dumps(
                [{field: {answer: True, "other": False} for field, answer in given.items()}]
            )
        },
    ],
)
def test_turks_results_are_read_in_each_of_its_layouts(survey, tmp_path, columns):
    given = {
        f"answer_{place}": surveys.by_height(survey.by_id[name]) for place, name in enumerate(survey.batches[1], 1)
    }
    rows = [
        {
            "HITId": "3A",
            "AssignmentId": f"3B{worker}",
            "WorkerId": worker,
            "AssignmentStatus": status,
            "SubmitTime": "Thu Jan 01 10:00:00 PST 2026",
        }
        | {"Input.survey": survey.id, "Input.batch": "2", **columns(given)}
        for worker, status in (("A1", "Submitted"), ("A2", "Rejected"))
    ]
    with (path := tmp_path / "Batch_1_batch_results.csv").open("w", newline="") as file:
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(
            [[*rows[0], "Approve", "Reject"], *(row.values() for row in rows)]
        )
    assert (
        import_into(Destination(tmp_path), [path, path], 2)[0]
        == "100 new answers. In all, 1 batch accepted, 1 rejected on Mechanical Turk: 45 labels"
    )
    assert {row.rater for row in read_rows(tmp_path / "labels.csv")} == {"A1"}

    # The rejection is overturned, which the older file does not undo. Then the first worker has a second go.
    (later := tmp_path / "later.csv").write_text(path.read_text().replace("Rejected", "Approved"))
    assert (
        import_into(Destination(tmp_path), [later, path], 2)[0]
        == "0 new answers. In all, 2 batches accepted: 90 labels"
    )
    later.write_text(path.read_text().replace("3BA1", "3CA1"))
    assert import_into(Destination(tmp_path), [later], 2)[0].endswith(
        "2 batches accepted, 1 answered before: 90 labels"
    )


def test_a_visit_has_random_pairs_and_controls_resumes_and_is_marked_more_strictly(survey, tmp_path):
    for rater, slips in (("Ann", 1), ("Bo", 2)):
        controls = [each for each in InPersonSession(tmp_path, rater).questions if each.expected]
        for _ in range(35):
            visit = InPersonSession(tmp_path, rater)
            visit.answer((surveys.wrongly if visit.question in controls[:slips] else surveys.by_height)(visit.question))
        assert visit.finished
        assert len(controls) == 5
    assert import_into(Destination(tmp_path), [], 2)[0].endswith(
        "1 batch accepted, 1 too many controls wrong: 30 labels"
    )
    assert InPersonSession(tmp_path, "Cy").questions != visit.questions
    with pytest.raises(SoftnessError, match="has finished"):
        InPersonSession(tmp_path, "ann")


def test_a_ranking_with_ties_scores_as_in_scikit_learn():
    ranks, scores = np.array([1, 1, 2, 3, 3, 5]), np.array([0.9, 0.4, 0.8, 0.4, 0.1, 0.2])
    assert ndcg_of_ranks(ranks, scores) == pytest.approx(ndcg_score([2.0 ** (5 - ranks) - 1], [scores]))
    assert ndcg_of_ranks(ranks, -1.0 * ranks) == pytest.approx(1)
    assert ndcg_of_ranks(ranks[:2], scores[:2]) is None


def test_a_stored_survey_opens_with_its_answers():
    assert len(read_survey(folder := forms.STORED / "survey_1").batches) == 1
    assert [len(each.answers) for each in label_sets(folder, 2)] == [45 + 15]
