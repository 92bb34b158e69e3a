"""What a survey's folder keeps through imports, edits and making it again."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace

import forms
import pytest
import surveys
from folders import add_notes, contents, hold_open, rows_in, visible
from surveys import controls_in, page_file

from softness.core.errors import SoftnessError
from softness.core.io.manifest import HIDDEN
from softness.core.io.replacing import Destination, InTheWay
from softness.core.surveys.folder import check_survey, write_survey
from softness.core.surveys.in_person import InPersonSession
from softness.core.surveys.marking import remembered_most_wrong
from softness.core.surveys.results import import_into, label_sets, prepare_import
from softness.core.surveys.survey import KEY, read_survey, survey_bytes


@pytest.fixture
def to(tmp_path):
    surveys.written(tmp_path / "survey")
    return Destination(tmp_path / "survey")


@pytest.fixture
def rater(to, tmp_path):
    """Gives the file of someone who did the first batch, with so many controls wrong."""
    survey = read_survey(to.folder)

    def returned(name, wrong=0):
        asked = [*survey.qualifying, *survey.batches[0]]
        return page_file(tmp_path / f"{name}.json", survey, name, asked, controls_in(survey, 0)[:wrong])

    return returned


def verdicts(to):
    return {row["rater"]: row["verdict"] for row in rows_in(to.folder / "batches.csv")}


def test_imports_and_a_visit_at_once_keep_every_answer(to, rater):
    code = """
import sys
from pathlib import Path
import scipy.spatial
from softness.core.io.replacing import Destination
from softness.core.surveys.results import import_into
print(flush=True)
input()
import_into(Destination(Path(sys.argv[1])), [Path(sys.argv[2])], None)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    runs = [subprocess.Popen([sys.executable, "-c", code, to.folder, rater(name)], **pipes) for name in ("Ann", "Bo")]
    for run in runs:
        run.stdout.readline()
    for run in runs:
        run.stdin.write(b"\n")
        run.stdin.flush()
    visit = InPersonSession(to.folder, "Cy")
    for _ in range(20):
        visit.answer("a")
    assert [run.wait() for run in runs] == [0, 0]
    raters = [row["rater"] for row in rows_in(to.folder / "answers.csv")]
    assert [raters.count(name) for name in ("Ann", "Bo", "Cy")] == [55, 55, 20]


def test_an_import_that_another_overtakes_is_worked_out_again(to, rater):
    slow = prepare_import(to.folder, [rater("Ann", 1)], None)
    import_into(to, [rater("Bo")], 0)
    import_into(to, [rater("Ann", 1)], None, slow)
    assert verdicts(to) == {"Bo": "accepted", "Ann": "too many controls wrong"}


@pytest.mark.parametrize(("heading", "delimiter"), [("My Notes, é", ","), ("Notes", ";"), ("", ",")])
def test_a_column_of_notes_outlives_imports_and_visits(to, rater, heading, delimiter):
    notes = ["hasty, I think", "=1+1", 'said "hm"\nand left', "-"]
    import_into(to, [rater("Ann")], None)
    add_notes(to.folder / "answers.csv", heading, notes, delimiter)
    import_into(to, [rater("Ann"), rater("=Bo")], None)
    InPersonSession(to.folder, "Cy").answer("a")
    rows = rows_in(to.folder / "answers.csv", delimiter)
    assert [row[heading] for row in rows] == [*notes, *[""] * 107]
    assert [row["rater"] for row in rows[54::28]] == ["Ann", "'=Bo", "Cy"]


def test_the_survey_remembers_how_many_controls_may_be_wrong(to, rater):
    import_into(to, [rater("Ann")], 0)
    import_into(to, [rater("Bo", 1)], None)
    assert verdicts(to) == {"Ann": "accepted", "Bo": "too many controls wrong"}
    assert sum(len(each.answers) for each in label_sets(to.folder, None)) == 45
    assert remembered_most_wrong(forms.STORED / "marking_1") == 1


@pytest.mark.parametrize(("most_wrong", "wrong"), [(0, 1), (1, 2), (3, 3), (2, 3)])
def test_a_survey_that_has_only_its_tables_is_marked_as_they_were(to, rater, most_wrong, wrong):
    import_into(to, [rater("Ann", wrong)], most_wrong)
    shutil.rmtree(to.folder / HIDDEN)
    (to.folder / "marking.json").unlink()
    before = verdicts(to)
    import_into(to, [rater("Bo", wrong)], None)
    assert verdicts(to) == {**before, "Bo": before["Ann"]}


def test_a_damaged_limit_is_named_and_not_taken_for_the_default(to, rater):
    (to.folder / "marking.json").write_text("{")
    with pytest.raises(SoftnessError, match=r"marking\.json is damaged"):
        import_into(to, [rater("Ann")], None)


@pytest.mark.parametrize("order", ["012", "021", "102", "120", "201", "210"])
def test_a_then_b_then_a_is_a_in_any_order_of_import(to, rater, order):
    survey, file = read_survey(to.folder), json.loads(rater("Ann").read_text())
    changed, paths = next(each for each in file["answers"] if not survey.by_id[each["picture"]].expected), []
    for minute, answer in enumerate("aba"):
        changed.update(answer=answer, time=f"2026-01-01T11:0{minute}:00.000Z")
        paths.append(to.folder.with_name(f"{minute}.json"))
        paths[-1].write_text(json.dumps(file))
    for index in order:
        import_into(to, [paths[int(index)]], None)
    assert rows_in(to.folder / "labels.csv")[0]["answer"] == "a"
    assert import_into(to, paths, None)[0].startswith("0 new answers")


def test_times_that_a_spreadsheet_rewrote_do_not_count_answers_twice(to, rater):
    import_into(to, [rater("Ann")], None)
    (path := to.folder / "answers.csv").write_text(path.read_text().replace("2026-01-01T10:00:00Z", "1/1/26 10:00"))
    assert import_into(to, [rater("Ann")], None)[0].startswith("0 new answers")


@pytest.mark.parametrize("name", ["answers.csv", "labels.csv", "agreement.csv", "batches.csv"])
def test_an_import_changes_nothing_while_a_table_is_open_in_a_spreadsheet(to, rater, monkeypatch, name):
    import_into(to, [rater("Ann")], None)
    before = contents(to.folder)
    hold_open(monkeypatch, to.folder / name)
    with pytest.raises(SoftnessError, match=f"Cannot write .*{name}"):
        import_into(to, [rater("Bo")], 1)
    assert contents(to.folder) == before


@pytest.fixture
def stored(tmp_path):
    """As 0.1.0 left it."""
    shutil.copytree(forms.STORED / "survey_1", folder := tmp_path / "stored")
    return Destination(shutil.copytree(forms.STORED / "survey_1_tables", folder, dirs_exist_ok=True))


def test_a_stored_survey_goes_on_taking_answers_unasked(stored):
    visit = InPersonSession(stored.folder, "Cy")
    while not visit.finished:
        visit.answer(surveys.by_height(visit.question))
    assert import_into(stored, [], None)[0].endswith("3 batches accepted: 75 labels")


@pytest.mark.parametrize("name", ["labels.csv", "agreement.csv", "batches.csv"])
def test_a_stored_surveys_edited_table_takes_consent(stored, name):
    add_notes(stored.folder / name, "notes", ["mine"])
    with pytest.raises(InTheWay, match=f"has {name}"):
        import_into(stored, [], None)
    import_into(replace(stored, replace=True), [], None)
    assert "notes" not in rows_in(stored.folder / name)[0]


def test_the_very_same_survey_is_made_again_over_its_answers(to, rater):
    import_into(to, [rater("Ann")], 1)
    before = visible(to.folder)
    check_survey(to, read_survey(to.folder).id, ["Other"], False)
    assert write_survey(to, surveys.files()) is None
    assert visible(to.folder) == before


def test_another_survey_takes_consent_and_keeps_the_answers_with_their_own(stored):
    before = visible(stored.folder)
    for attempt in (lambda: check_survey(stored, "s0", [], False), lambda: write_survey(stored, surveys.files())):
        with pytest.raises(InTheWay, match=r"answers\.csv, with people's answers to another survey"):
            attempt()
    visit = InPersonSession(stored.folder, "Cy")
    kept = write_survey(replace(stored, replace=True), surveys.files())
    assert visible(stored.folder) == {**surveys.files(), **{f"earlier/1/{name}": data for name, data in before.items()}}
    assert import_into(Destination(kept), [], None)[0].endswith("60 labels")
    with pytest.raises(SoftnessError, match="has another survey now"):
        visit.answer("a")


def test_a_survey_without_answers_gives_way_but_still_takes_those_that_are_out(to, rater):
    late, other = rater("Ann"), {"survey.html": b"", "survey.safetensors": b""}
    kept = write_survey(to, other)
    assert {name for name in visible(to.folder) if not name.startswith("earlier/")} == set(other)
    assert import_into(Destination(kept), [late], None)[0].endswith("45 labels")


def test_a_survey_that_is_made_again_keeps_its_questions_though_they_were_rounded_otherwise(to):
    survey = read_survey(to.folder)
    first = replace(survey.by_id[survey.qualifying[0]], id="qother")
    earlier = replace(survey, questions=[*survey.questions, first], qualifying=["qother", *survey.qualifying[1:]])
    (to.folder / KEY).write_bytes(survey_bytes(earlier))
    assert write_survey(replace(to, replace=True), surveys.files(to.folder)) is None
    assert read_survey(to.folder).qualifying == earlier.qualifying
    assert (to.folder / "pictures/qother.jpg").exists()
