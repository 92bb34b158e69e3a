"""The job that gets shapes ready to be fixed by pointing."""

import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import error_context
from ..geometry.appearance import LOOKS, Appearance
from ..geometry.shape import Shape
from ..jobs.progress import SILENT, Progress
from ..labels.pairs import LabelSet
from ..maps.jobs import measure_following_labels
from ..maps.painting import Painting
from .parts import Parts, images_in, traits_of
from .strokes import Links


class Fixable(NamedTuple):
    painting: Painting  # with its corrections yet to be applied
    parts: Parts
    links: Links


def prepare_fixing(
    progress: Progress, shapes: list[Shape], labels: list[LabelSet], model: Path, cache: Path | None = None
) -> list[Fixable]:
    """All the slow work for upright shapes, after which a click or a stroke takes milliseconds."""
    from ..measures.field.measure import FieldMeasure
    from ..measures.model_file import read_model

    measure, prepared = read_model(model)[0], []
    for (shape, given), step in progress.part(0, 1, "Measuring softness").each([*zip(shapes, labels, strict=True)]):
        with error_context(shape.name):
            painting = measure_following_labels(measure, shape, given, step, cache)
            prepared.append(Fixable(painting, parts_of(shape, isinstance(measure, FieldMeasure), cache), _links(shape)))
    return prepared


def parts_of(shape: Shape, is_analysed: bool, cache: Path | None) -> Parts:
    """`is_analysed` if the cache has the field's analysis of it by all of its cues."""
    from ..geometry.connectivity import loose_parts
    from ..measures.field.measure import FieldMeasure

    surface = shape.surface
    appearance = surface.appearance or Appearance.bare(len(surface.triangles))
    if not is_analysed:
        appearance = replace(appearance, cues=tuple(cue for cue in appearance.cues if cue != LOOKS))
    analysis: Any = FieldMeasure.analysis_of(replace(surface, appearance=appearance), SILENT, cache)
    cloud = analysis.cloud
    segments = cloud.vertex_parts if cloud.merged is None else cloud.vertex_parts[cloud.merged]
    # Single vertices would speckle a region wherever the texture has a pattern.
    colours = cloud.at_vertices(np.sqrt(np.concatenate([thing.channels[:, :3] for thing in analysis.things])))
    materials = np.array([zlib.crc32(material.identity.encode()) for _, material in appearance.slots], np.int64)
    return Parts(
        segments,
        traits_of(surface, segments, materials[appearance.face_slots], colours),
        images_in(surface, analysis.things[0].frame),
        colours.astype(np.float32),
        loose_parts(surface),
        np.repeat(np.arange(len(shape.parts)), [len(part.shown.vertices) for part in shape.parts]),
        materials[appearance.face_slots],
    )


def _links(shape: Shape) -> Links:
    from scipy.spatial import KDTree

    own_of_shown, shown_of_own, own, shown = [], [], 0, 0
    for part in shape.parts:
        if part.origins is None:
            there = back = np.arange(len(part.mesh.vertices))
        elif len(part.origins):
            there, back = (
                KDTree(part.mesh.vertices).query(part.origins)[1],
                KDTree(part.origins).query(part.mesh.vertices)[1],
            )
        else:  # Nothing of it is shown.
            there, back = np.empty(0, int), np.full(len(part.mesh.vertices), -shown)
        own_of_shown.append(own + there)
        shown_of_own.append(shown + back)
        own, shown = own + len(part.mesh.vertices), shown + len(part.shown.vertices)
    return Links(np.concatenate(own_of_shown), np.concatenate(shown_of_own))
