"""The jobs that make a survey and mark its answers."""

from collections import ChainMap, defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..errors import SoftnessError, error_context
from ..geometry.shape import Shape
from ..io.files import file_stems
from ..io.ply import ply_bytes
from ..jobs.progress import Progress
from ..labels.pairs import LabelSet
from ..parallel import in_parallel

if TYPE_CHECKING:
    from .results import AnswerImport


def make_survey(
    progress: Progress,
    shapes: list[Shape],
    labels: list[LabelSet],
    sources: list[str],
    batches: int,
    seed: int,
    base_url: str,
    folder: Path | None = None,
) -> dict[str, bytes]:
    """A new survey's files, by their paths in its folder. `sources` are the shapes' mesh files, or empty.

    If `folder` has a survey that was made from just the same, its questions are kept, so that its answers still count.
    Drawn again, they could differ by rounding.
    """
    from . import turk
    from .design import design
    from .page import page_html
    from .pictures import QuestionRenderer, examples
    from .survey import KEY, PAGE, PICTURES, SHAPES, SurveyedShape, id_for, read_survey, survey_bytes
    from .visibility import PairFinder

    finders, surveyed, stems = [], [], file_stems([shape.name for shape in shapes])
    for (shape, stem, source), _ in progress.part(0, 0.2, "Choosing pairs").each(
        [*zip(shapes, stems, sources, strict=True)]
    ):
        with error_context(shape.name):
            finders.append(PairFinder(shape.surface))
        surveyed.append(
            SurveyedShape(
                shape.name,
                stem,
                shape.surface,
                finders[-1].surface,
                sorted(part.shown.digest for part in shape.parts),
                source,
            )
        )
    earlier = None
    with suppress(SoftnessError):
        earlier = read_survey(folder) if folder else None
    if earlier and earlier.id == id_for([shape.surface for shape in shapes], labels, batches, seed):
        survey = replace(earlier, shapes=surveyed)
    else:
        survey = design(surveyed, finders, labels, batches, seed)

    asked = [survey.by_id[name] for name in survey.pictured]
    by_view = defaultdict(list)
    for question in asked:
        by_view[question.shape, tuple(question.towards_camera)].append(question)

    def pictures_from(view: tuple[int, tuple[float, ...]]) -> dict[str, bytes]:
        renderer = QuestionRenderer(finders[view[0]], np.array(view[1]))
        return {question.id: renderer.picture(np.array(question.points)) for question in by_view[view]}

    taken = ChainMap(*in_parallel(pictures_from, by_view, progress.part(0.2, 1, "Taking pictures").report))
    pictures = {question.id: taken[question.id] for question in asked}
    shown = examples()
    on_their_own = {**pictures, **dict(zip(turk.EXAMPLES, (picture for picture, _ in shown), strict=True))}
    return {
        KEY: survey_bytes(survey),
        PAGE: page_html(survey, pictures, shown),
        **{f"{SHAPES}/{shape.stem}.ply": ply_bytes(shape.surface, {}) for shape in surveyed},
        **{f"{PICTURES}/{name}.jpg": picture for name, picture in sorted(on_their_own.items())},
        **(turk.turk_files(survey, base_url) if base_url else {}),
    }


def import_answers(progress: Progress, folder: Path, paths: list[Path], most_wrong: int | None) -> "AnswerImport":
    """What the files at `paths` would add to the survey in `folder`, marked. Nothing is written."""
    from .results import prepare_import

    progress.part(0, 1, "Marking")
    return prepare_import(folder, paths, most_wrong)
