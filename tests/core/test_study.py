"""The bisection study: sessions, answers, and their analysis."""

import csv
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import forms
import numpy as np
import pytest
from folders import add_notes, rows_in, visible
from scipy import stats
from scipy.spatial.distance import cdist

from softness.core.errors import SoftnessError
from softness.core.io.replacing import Destination, InTheWay
from softness.core.jobs.progress import SILENT
from softness.core.perception import answers
from softness.core.perception.analysis import a_posteriori, a_priori, deviations, f_ratio
from softness.core.perception.debiasing import debiased
from softness.core.perception.folder import report_set, trials_if_made, write_study
from softness.core.perception.jobs import report_study
from softness.core.perception.metrics import METRICS
from softness.core.perception.observers import simulate
from softness.core.perception.palette import Palette
from softness.core.perception.report import report_html
from softness.core.perception.results import analyse
from softness.core.perception.session import StudySession
from softness.core.perception.study import Study, Trial, new_study, read_study, study_bytes

COUNTS = np.geomspace(50, 2475, 80).round().astype(int)


def palette(name, bend=0.0):
    """Each metric lays the levels on a line, by its own power of the vertex count."""
    powers = dict(zip(METRICS, (0.6, 0.3, 0.05, -0.5, -0.8, -1.2), strict=True))
    places = {metric: (COUNTS[:, None] * 1.0) ** (power + bend) for metric, power in powers.items()}
    return Palette(
        name, [forms.surface(forms.box([1, 1, 1]))] * 80, COUNTS, {key: cdist(x, x) for key, x in places.items()}
    )


@pytest.fixture(scope="module")
def study():
    return new_study([palette("=Santa <b>"), palette("Trilobite", 0.02), palette("Butterfly", 0.04)], 15, 2, 0)


@pytest.fixture
def folder(tmp_path, study):
    write_study(Destination(tmp_path / "study"), study_bytes(study, "recipe"))
    return tmp_path / "study"


def sit(folder, name, count, slider=0.4):
    session = StudySession(folder, name)
    for _ in range(count):
        session.slide_to(slider)
        session.accept()
    return session


def test_d_is_the_signed_distance_to_the_bisector_over_the_pairs_distance():
    points = np.array([[0, 0, 0], [1, 2, 0], [2, -3, 1], [3.5, 0, 0], [5, 1, 1], [4, 0, 0]])
    for scale in (1, 1000):
        found = deviations(scale * cdist(points, points), Trial(0, 5, 0, False))
        assert found == pytest.approx(np.array([-1, 0, 1.5, 3]) / 4)


def test_likelihoods_are_the_papers():
    by_choice = np.array([-0.3, -0.1, 0.05, 0.4])
    density = stats.norm.pdf(by_choice, 0, 1 / 8)
    assert np.exp(a_priori(by_choice)) == pytest.approx(density / density.sum())
    mean, variance = 0.0125, np.var(by_choice, ddof=1)
    assert a_posteriori(by_choice) == pytest.approx(-(mean**2) / (2 * variance) - np.log(2 * np.pi * variance) / 2)


def test_anova_agrees_with_scipy(study):
    groups = [np.random.default_rng(size).normal(size / 9, 1, size) for size in (4, 9, 6)]
    assert f_ratio(groups) == pytest.approx(stats.f_oneway(*groups).statistic)

    observers = simulate(study, "imn", 5)
    by_model = [[], [], []]
    for index, trial in enumerate(study.trials[6:], 6):
        line = (COUNTS * 1.0) ** (-0.5 + 0.02 * trial.model)
        chosen = line[[each.choices[index].level for each in observers]]
        by_model[trial.model].append((chosen - line[trial.lighter]) / (line[trial.heavier] - line[trial.lighter]) - 0.5)
    ratios = analyse(study, observers).f_ratios["mmn"]
    assert ratios["deviation"] == pytest.approx(stats.f_oneway(*map(np.ravel, by_model)).statistic)
    assert ratios["deviation_averaged"] == pytest.approx(stats.f_oneway(*np.mean(by_model, axis=2)).statistic)


@pytest.mark.parametrize("metric", METRICS)
def test_simulated_observers_make_their_metric_win(study, metric):
    results = analyse(study, simulate(study, metric, 9))
    assert results.best_first[0][0] == metric
    assert not results.best_first[-1][2]
    assert abs(results.bias[metric].mean) < 0.03
    assert "simulated" in results.verdict()


def test_a_planted_bias_is_found_and_removed_on_trials_left_out(study):
    models = [replace(each, distances={"mmn": debiased(each, "mmn", 0.25)}) for each in study.models]
    results = analyse(study, simulate(replace(study, models=models), "mmn", 9))
    debiasing = results.debiasing["mmn"]
    assert results.bias["mmn"].low > 0.02
    assert debiasing.exponent == pytest.approx(0.25, abs=0.05)
    assert debiasing.gain.low > 0
    assert abs(debiasing.bias_after.mean) < results.bias["mmn"].mean / 3


def test_what_cannot_be_computed_is_a_dash_with_its_reason(study):
    one, two = simulate(study, "ssim", 2)
    assert "two participants" in analyse(study, [one]).a_posteriori["ssim"][0]
    assert "variance is zero" in analyse(study, [one, replace(one, session="b")]).f_ratios["ssim"]["a_posteriori"]
    on_one = replace(two, choices={at: each for at, each in two.choices.items() if study.trials[at].model == 0})
    results = analyse(study, [on_one])
    assert "two models" in results.f_ratios["ssim"]["a_priori"]
    assert "no trial" in results.a_priori["ssim"][1]

    blind = [replace(each, distances={**each.distances, "mhaus": np.zeros((80, 80))}) for each in study.models]
    results = analyse(replace(study, models=blind), [one, two])
    assert all(
        "zero distance" in each
        for each in (results.a_priori["mhaus"][0], results.bias["mhaus"], results.debiasing["mhaus"])
    )
    page = report_html(replace(study, models=blind), results).decode()
    assert "&ndash;<sup>1</sup>" in page
    assert "zero distance" in page
    assert not re.search(r">-?(nan|inf)", page)
    with pytest.raises(SoftnessError, match="no answers yet"):
        analyse(study, [replace(one, choices={0: one.choices[0]})])


def test_the_report_has_the_tables_says_simulated_and_keeps_names_as_text(study):
    page = report_html(study, analyse(study, simulate(study, "irms", 9))).decode()
    assert page.count("<table>") == 5
    assert page.count("<img") == 6
    assert "9 of the 9 are simulated" in page
    assert "Santa &lt;b&gt;" in page
    assert "Santa <b>" not in page


def test_everyone_gets_practice_and_then_the_same_random_pairs(study, folder):
    assert [trial.practice for trial in study.trials] == [True] * 6 + [False] * 45
    assert np.bincount([trial.model for trial in study.trials]).tolist() == [17] * 3
    assert len({trial.left < trial.right for trial in study.trials}) == 2
    assert read_study(folder).trials == study.trials != new_study(study.models, 15, 2, 1).trials


def test_the_slider_reaches_every_level_between_from_the_left_model_to_the_right(folder):
    session = StudySession(folder, "Ann")
    with pytest.raises(SoftnessError, match="Move the slider"):
        session.accept()
    session.slide_to(-1)
    levels = [session.level] + [session.step(1) or session.level for _ in session.trial.choices[1:]]
    assert levels == sorted(session.trial.choices, key=lambda level: abs(level - session.trial.left))


def test_each_answer_is_saved_and_a_session_resumes(folder):
    sit(folder, "=Ann", 7)
    resumed = StudySession(folder, " =ann")
    assert resumed.title == "Trial 2 of 45"
    assert StudySession(folder, "Bo").title == "Practice 1 of 6"
    (path,) = answers.answer_files(folder)
    rows = list(csv.DictReader(path.read_text().splitlines()))
    assert len(rows) == 7
    assert rows[0]["participant"] == "'=Ann"
    assert sit(folder, "=Ann", 44).finished
    with pytest.raises(SoftnessError, match="has finished"):
        StudySession(folder, "=Ann")


def test_merging_counts_no_answer_twice_and_keeps_namesakes_apart(study, folder, tmp_path):
    other = shutil.copytree(folder, tmp_path / "other")
    sit(folder, "Ann", 8), sit(other, "Ann", 9, 0.9)
    (theirs,) = answers.answer_files(other)
    assert [answers.merge_into(folder, study, [theirs, theirs]) for _ in range(2)] == [(9, 2), (0, 2)]
    sit(other, "Ann", 2)
    theirs.write_text("Results\n\n" + theirs.read_text().replace(",", ";").upper(), encoding="utf-8-sig")
    assert answers.merge_into(folder, study, [theirs]) == (2, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"study": "s0"}, "another study"),
        ({"trial": "99"}, "no trial 99"),
        ({"chosen": "80"}, "not a choice"),
        ({"version": "2"}, "newer"),
    ],
)
def test_a_bad_answer_is_named_by_its_line_and_nothing_is_merged(study, folder, tmp_path, change, message):
    rows = list(csv.DictReader(answers.answers_bytes(study, simulate(study, "ssim", 1)).decode().splitlines()))
    rows[3] |= change
    (path := tmp_path / "bad.csv").write_text(
        "\n".join(",".join(row) for row in [rows[0], *(row.values() for row in rows)])
    )
    with pytest.raises(SoftnessError, match=f"bad.csv, line 5: .*{message}"):
        answers.merge_into(folder, study, [path])
    assert not answers.answer_files(folder)


def test_simulated_answers_are_not_merged_with_real_ones(study, folder, tmp_path):
    (path := tmp_path / "made_up.csv").write_bytes(answers.answers_bytes(study, simulate(study, "ssim", 1)))
    with pytest.raises(SoftnessError, match="Simulated answers"):
        answers.merge_into(folder, study, [path])


def test_two_windows_on_one_session_lose_no_answer(study, folder):
    early = sit(folder, "Ann", 2)
    sit(folder, "Ann", 6)
    early.slide_to(0.5)
    early.accept()
    assert len(answers.read_answers(study, answers.answer_files(folder))[0].choices) == 8


def test_merges_at_once_keep_every_answer(study, folder, tmp_path):
    (observer,), paths = simulate(study, "ssim", 1), [tmp_path / f"{trial}.csv" for trial in range(8)]
    for trial, path in enumerate(paths):
        one_answer = replace(observer, simulates="", choices={trial: observer.choices[trial]})
        path.write_bytes(answers.answers_bytes(study, [one_answer]))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda path: answers.merge_into(folder, study, [path]), paths))
    assert len(answers.read_answers(study, answers.answer_files(folder))[0].choices) == 8


def test_a_column_of_notes_outlives_more_answers_and_a_merge(study, folder, tmp_path):
    sit(folder, "Ann", 2)
    (path,) = answers.answer_files(folder)
    add_notes(path, "Notes", ["", "tired"])
    sit(folder, "Ann", 1)
    sit(other := shutil.copytree(folder, tmp_path / "other"), "Ann", 1)
    answers.merge_into(folder, study, answers.answer_files(other))
    assert [row["Notes"] for row in rows_in(path)] == ["", "tired", "", ""]


def test_another_study_takes_consent_and_keeps_the_answers_with_their_own(study, folder):
    session = sit(folder, "Ann", 2)
    before, another = visible(folder), study_bytes(replace(study, id="s1"), "another")
    assert [trials_if_made(folder, recipe) for recipe in ("recipe", "another")] == [51, None]
    with pytest.raises(InTheWay, match="with people's answers to another study"):
        write_study(Destination(folder), another)
    assert visible(write_study(Destination(folder, replace=True), another)) == before
    assert not answers.answer_files(folder)
    session.slide_to(0.5)
    with pytest.raises(SoftnessError, match="has another study now"):
        session.accept()


@pytest.mark.parametrize("edited", [None, "report.html", "report.json"])
def test_a_stored_studys_report_is_written_again_unless_it_was_edited(tmp_path, edited):
    for stored in ("study_1", "study_1_report"):
        shutil.copytree(forms.STORED / stored, tmp_path, dirs_exist_ok=True)
    sit(tmp_path, "Ann", 4)
    page = tmp_path / "report.html"
    report = report_set(tmp_path, page).holding(report_study(SILENT, tmp_path, answers.answer_files(tmp_path), page)[0])
    if edited:
        (tmp_path / edited).write_bytes((tmp_path / edited).read_bytes() + b" ")
        with pytest.raises(InTheWay, match=edited):
            Destination(tmp_path).write(report)
    Destination(tmp_path, replace=bool(edited)).write(report)
    assert "2 participants" in page.read_text()


def test_a_damaged_study_is_refused_by_name(folder):
    (path := folder / "study.safetensors").write_bytes(path.read_bytes()[:-100])
    with pytest.raises(SoftnessError, match=r"study\.safetensors is damaged"):
        read_study(folder)


def test_a_stored_study_opens_with_its_answers():
    stored = read_study(folder := forms.STORED / "study_1")
    (participant,) = answers.read_answers(stored, answers.answer_files(folder))
    assert isinstance(stored, Study)
    assert len(participant.choices) == len(stored.trials) == 4
    assert len(stored.models[0].levels) == 12
    assert analyse(stored, [participant]).answers == 3
