"""Jobs, and the worker that stays warm between them."""

import os
import shutil
import subprocess
import sys
import time
from contextlib import closing, nullcontext, suppress
from pathlib import Path

import forms
import numpy as np
import psutil
import pytest

from softness.core.errors import SoftnessError
from softness.core.geometry.shape import Part, Shape
from softness.core.geometry.surface import Surface
from softness.core.jobs.messages import read_message, write_message
from softness.core.jobs.progress import SILENT
from softness.core.jobs.worker import Outcome
from softness.core.labels.label import label_set
from softness.core.maps.jobs import measure_each
from softness.core.measures.jobs import evaluate, train
from softness.core.measures.score_range import ScoreRange
from softness.core.perception.jobs import report_study
from softness.scene.jobs import worker
from softness.scene.jobs.job import Job, Stream, WorkerCrash, run_to_end

MODEL = forms.STORED / "linear_1.safetensors"
STOOLS = [forms.labelled_stool(0)]


@pytest.fixture(autouse=True)
def no_worker_left():
    yield
    worker.end_idle_worker()


def evaluating(model=MODEL):
    return Job(evaluate, STOOLS, model)


def process_of_a_good_job():
    job = evaluating()
    assert job.result()[0].shapes == 1
    return job.worker.process


def test_a_message_keeps_its_types(tmp_path):
    message = [
        (1, "a"),
        ["list"],
        {"array": [0.5], 2: 3},
        Outcome(ScoreRange(0, 1)),
        Path("a b"),
        b"\0",
        evaluate,
        None,
    ]
    write_message(tmp_path / "m.npz", (message, np.eye(2, dtype=np.float32)))
    read, array = read_message(tmp_path / "m.npz")
    assert read == message
    assert [*map(type, read)] == [*map(type, message)]
    np.testing.assert_array_equal(array, np.eye(2, dtype=np.float32), strict=True)


def test_jobs_share_one_worker_and_give_what_the_function_gives():
    async def twice():
        jobs = [first := evaluating()]
        results = [await first]
        jobs.append(second := evaluating())
        return {job.worker.process.pid for job in jobs}, [*results, await second]

    processes, results = run_to_end(twice())
    assert len(processes - {os.getpid()}) == 1
    assert results[0] == results[1]
    assert vars(results[0][0]) == pytest.approx(vars(evaluate(SILENT, STOOLS, MODEL)[0]))


def test_training_has_a_process_of_its_own_and_reports_progress():
    warm, reports = process_of_a_good_job(), []
    job = Job(train, "linear", [forms.labelled_stool(seed) for seed in range(6)])
    assert run_to_end(job, lambda *report: reports.append(report))[1][0] == "Learned from 240 labels on 6 shapes"
    assert reports[0] == (0, "Starting")
    assert reports[1:]
    assert reports == sorted(reports, key=lambda report: report[0])
    assert job.worker.process.poll() is not None
    assert process_of_a_good_job() is warm


@pytest.mark.parametrize("broken", [False, True])
def test_a_stream_gives_each_result_and_then_ends_or_fails(broken):
    surfaces = [forms.surface(forms.stool(seed)[0]) for seed in range(3)]
    surfaces[2] = Surface(surfaces[2].vertices * (not broken), surfaces[2].triangles)
    shapes, taken = [Shape(f"Stool {n}", [Part("", np.eye(4), each)]) for n, each in enumerate(surfaces)], {}

    async def take_all():
        with closing(Stream(measure_each, shapes, [label_set(each, []) for each in shapes], [MODEL])) as stream:
            while ready := await stream.more():
                taken.update(ready)

    with pytest.raises(SoftnessError, match="Stool 2") if broken else nullcontext():
        run_to_end(take_all())
    assert {*taken} <= {0, 1} if broken else {*taken} == {0, 1, 2}
    assert all(painting.whole.shape == (2, len(surfaces[n].vertices)) for n, (painting,) in taken.items())


def cancel():
    (job := evaluating()).close()
    return job


def refuse():
    with pytest.raises(SoftnessError, match=r"nothing\.safetensors"):
        (job := evaluating(Path("nothing.safetensors"))).result()
    return job


def raise_a_bug():
    with pytest.raises(WorkerCrash, match="TypeError"):
        (job := Job(report_study, None, None, None)).result()
    return job


def kill():
    (job := evaluating()).worker.process.kill()
    with pytest.raises(WorkerCrash, match="stopped from outside"):
        job.result()
    return job


@pytest.mark.parametrize("fault", [cancel, refuse, raise_a_bug, kill])
def test_a_fault_ends_the_worker_and_does_not_reach_the_next_job(fault):
    warm = process_of_a_good_job()
    job = fault()
    assert job.worker.process is warm
    assert warm.poll() is not None
    assert not job.worker.folder.exists()
    assert process_of_a_good_job() is not warm


def test_closing_a_finished_job_leaves_the_next_alone():
    (first := evaluating()).result()
    second = evaluating()
    first.close()
    assert second.result()[0].shapes == 1


@pytest.mark.parametrize("mishap", ["killed", "folder cleaned"])
def test_what_befalls_an_idle_worker_does_not_reach_the_next_job(mishap):
    (job := evaluating()).result()
    if mishap == "killed":
        job.worker.process.kill()
        job.worker.process.wait()
    else:
        shutil.rmtree(job.worker.folder)
    assert process_of_a_good_job() is not job.worker.process
    assert job.worker.process.poll() is not None


def test_an_idle_worker_ends_itself(monkeypatch):
    monkeypatch.setattr(worker, "IDLE_SECONDS", 0.2)
    (job := evaluating()).result()
    job.worker.process.wait(60)
    assert not job.worker.folder.exists()
    assert process_of_a_good_job() is not job.worker.process


def test_a_warm_worker_follows_the_directory_and_sees_a_changed_file(tmp_path, monkeypatch):
    warm = process_of_a_good_job()
    monkeypatch.chdir(tmp_path)
    shutil.copy(MODEL, "mine.safetensors")
    (job := evaluating(Path("mine.safetensors"))).result()
    assert job.worker.process is warm
    Path("mine.safetensors").write_text("No model")
    with pytest.raises(SoftnessError, match=r"mine\.safetensors"):
        evaluating(Path("mine.safetensors")).result()


@pytest.mark.parametrize("leave", ["", "os._exit(0)"])
def test_an_idle_worker_ends_with_its_parent(leave):
    script = f"""
import os
from softness.core.felt.jobs import felt_fits
from softness.core.geometry.surface import Surface
from softness.scene.jobs.job import Job
import numpy as np
(job := Job(felt_fits, Surface(np.eye(3), np.array([[0, 1, 2]])), 1, [], "mmn")).result()
print(job.worker.process.pid, job.worker.folder, flush=True)
{leave}
"""
    process, folder = subprocess.check_output([sys.executable, "-c", script], text=True).strip().split(" ", 1)
    deadline = time.monotonic() + 60
    with suppress(psutil.NoSuchProcess):
        while psutil.Process(int(process)).status() != psutil.STATUS_ZOMBIE:
            assert time.monotonic() < deadline, "The worker lives on"
            time.sleep(0.05)
    assert not Path(folder).exists()
