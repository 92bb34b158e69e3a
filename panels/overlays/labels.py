"""In Edit Mode and while teaching: the letters on the two points in question, and the recorded pairs."""

from dataclasses import dataclass

import numpy as np
from bpy.types import Context

from ...core.arrays import Floats, transformed
from ...core.labels.label import Label
from ...core.labels.pairs import Answer
from ...scene.annotations.record import read_annotations
from ...scene.labels import labels
from ...scene.labels.selection import picked_pair
from ...scene.shapes.groups import Group, groups_of
from ...scene.teaching.conflicts import CONTRADICTED, CYCLE, conflicts_of
from ...scene.teaching.session import TeachingSession
from ..found import lost_notice
from . import drawing

_SOFTER, _HARDER, _SAME = (0.95, 0.25, 0.15, 1.0), (0.25, 0.5, 1.0, 1.0), (0.85, 0.85, 0.85, 1.0)
_END_COLOURS = {Answer.A: (_SOFTER, _HARDER), Answer.B: (_HARDER, _SOFTER), Answer.SAME: (_SAME, _SAME)}
_WARNING = (1.0, 0.7, 0.3, 1.0)
_LINES = {None: (1, 1, 1, 0.45), CONTRADICTED: (1.0, 0.1, 0.9, 1.0), CYCLE: (1.0, 0.55, 0.0, 1.0)}
_NORMAL_LENGTH = 0.05  # of the shape's diagonal


@dataclass(frozen=True)
class _Recorded:
    ends: Floats  # in the world, A and B in turn
    colours: Floats
    conflicts: list[str | None]  # for each pair


class LabelOverlay:
    """Draws labels. Finding them reads the meshes, so they are cached until `forget`, or a session's next answer."""

    def __init__(self) -> None:
        self._found: tuple[Floats, _Recorded] | None = None
        self._found_for: object = None

    def forget(self) -> None:
        self._found = None

    def draw(self, context: Context) -> None:
        scale = drawing.ui_scale(context)
        session = TeachingSession.active
        if session and not session.is_on_same_shape():
            session = None
        for notice in lost_notice(context):
            drawing.caption(f"Softness: {notice}", context.region.width / 2, 110 * scale, 13 * scale, _WARNING)
        if context.mode != "EDIT_MESH" and not session:
            return
        if self._found is None or self._found_for is not (session and session.labels):
            groups = [session.group] if session else groups_of(context, context.objects_in_mode)
            by_group = {group: session.labels if session else labels.last_seen(group) for group in groups}
            self._found = _picked(context), _recorded(by_group)
            self._found_for = session and session.labels
        picked, recorded = self._found
        if not session and _sidebar_is_ours(context):
            _draw_ranks(context, scale)
        if len(recorded.ends) and context.scene.softness.show_labels:
            _draw_recorded(context, recorded, scale)
        if session:
            length = _NORMAL_LENGTH * session.shape.surface.diagonal
            for letter, point in zip("AB", session.points, strict=False):
                foot, tip = drawing.on_screen(
                    context, np.array([point.position, point.position + length * point.normal])
                )
                drawing.marker(letter, foot, tip - foot, scale)
        elif _sidebar_is_ours(context) or len(recorded.ends):
            for letter, foot in zip("AB", drawing.on_screen(context, picked), strict=False):
                drawing.marker(letter, foot, np.array([0, 14 * scale]), scale)


def _draw_ranks(context: Context, scale: float) -> None:
    rater = context.scene.softness.visitor.strip()
    for obj in context.objects_in_mode_unique_data:
        for point in (point for point in read_annotations(obj.data).ranked if point.rater == rater):
            (foot,) = drawing.on_screen(context, transformed(point.spot.position[None], np.array(obj.matrix_world)))
            drawing.marker(str(point.rank), foot, np.array([0, -10 * scale]), scale)


def _sidebar_is_ours(context: Context) -> bool:
    """Two selected vertices are common in modelling, where the letters would be in the way."""
    tabs = [region.active_panel_category for region in context.area.regions if region.type == "UI"]
    return context.space_data.show_region_ui and "Softness" in tabs


def _picked(context: Context) -> Floats:
    return np.array([end.in_world for end in picked_pair(context) or ()]).reshape(-1, 3)


def _recorded(by_group: dict[Group, list[Label]]) -> _Recorded:
    ends, answers, conflicts = [np.empty((0, 3))], list[Answer](), list[str | None]()
    for group, found in by_group.items():
        matrices = {obj.name_full: np.array(obj.matrix_world) for obj in group.objects}
        by_id = conflicts_of(group, found)
        points = [point for label in found for point in label.points]
        parts, own = np.array([part for part, _ in points], str), np.array([at for _, at in points]).reshape(-1, 3)
        for name, matrix in matrices.items():
            own[parts == name] = transformed(own[parts == name], matrix)
        ends.append(own)
        answers += [label.answer for label in found]
        conflicts += [by_id.get(label.id) for label in found]
    colours = np.array([_END_COLOURS[answer] for answer in sorted(Answer)])[np.searchsorted(sorted(Answer), answers)]
    return _Recorded(np.concatenate(ends), colours.reshape(-1, 4), conflicts)


def _draw_recorded(context: Context, recorded: _Recorded, scale: float) -> None:
    pixels = drawing.on_screen(context, recorded.ends)
    for conflict, colour in _LINES.items():
        if (chosen := np.array([each == conflict for each in recorded.conflicts])).any():
            starts, ends = pixels[0::2][chosen], pixels[1::2][chosen]
            drawing.lines(starts, ends, (4 if conflict else 1.5) * scale, colour)
            if conflict and np.isfinite(middle := (starts[0] + ends[0]) / 2).all():
                drawing.caption(conflict, middle[0], middle[1] + 10 * scale, 12 * scale)
    drawing.discs(pixels, 5.5 * scale, drawing.DARK)
    drawing.discs(pixels, 4 * scale, recorded.colours)
