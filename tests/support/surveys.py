"""A survey of two stools, and raters for it."""

import json
from functools import cache

import forms
import numpy as np

from softness.core.io.replacing import Destination
from softness.core.jobs.progress import SILENT
from softness.core.labels.pairs import LabelSet
from softness.core.surveys.folder import write_survey
from softness.core.surveys.jobs import make_survey
from softness.core.surveys.survey import read_survey

BASE_URL = "https://example.org/my pictures/"


@cache
def files(folder=None):
    stools = [forms.labelled_stool(seed) for seed in range(2)]
    shapes = [forms.shape(forms.stool(seed)[0], name) for seed, name in enumerate(("=Stool </script>", "Other"))]
    labels = [LabelSet(each.ends, each.answers, each.ids) for each in stools]
    return make_survey(SILENT, shapes, labels, ["", ""], 2, 0, BASE_URL, folder)


def written(folder):
    write_survey(Destination(folder), files())
    return read_survey(folder)


def by_height(question):
    """A stool's cushion is its top."""
    return question.expected or "ab"[int(np.argmax(question.positions[:, 2]))]


def wrongly(question):
    return {"a": "b", "b": "same", "same": "a"}[by_height(question)]


def page_file(path, survey, rater, pictures, wrong=(), later=()):
    answers = [
        {
            "picture": name,
            "answer": (wrongly if name in wrong else by_height)(survey.by_id[name]),
            "time": f"2026-01-01T10:{9 * (name in later):02}:00Z",
        }
        for name in pictures
    ]
    about = {"format": "softness-survey-answers", "version": 1, "survey": survey.id}
    path.write_text(json.dumps({**about, "sitting": f"w{rater.encode().hex()}", "rater": rater, "answers": answers}))
    return path


def controls_in(survey, batch):
    return [name for name in survey.batches[batch] if survey.by_id[name].expected]
