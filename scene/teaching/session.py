"""A session of guided labelling on one shape. It knows nothing of windows or keys."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, ClassVar

import bpy
import numpy as np
from bpy.types import Context

from ...core.arrays import Floats
from ...core.errors import SoftnessError, error_context
from ...core.geometry.shape import TO_Z_UP, Shape
from ...core.labels.label import DEFAULT_RATER, Label, Place, label_set
from ...core.labels.pairs import Answer
from ...core.maps.display import ScaleRanges
from ...core.maps.painting import Painting, range_of
from ...core.teaching.jobs import Prepared, prepare_teaching
from ..fingerprints import (
    IN_PLACE,
    MAP,
    MEASURED_BY,
    ON_VERTICES,
    change_since,
    fingerprint,
    sources_of,
    unchanged_groups,
)
from ..jobs.job import Job
from ..labels import labels
from ..maps import maps
from ..maps.paint import write_paintings
from ..measures import analysis_cache, chosen_cues, name_of, path_of
from ..shapes.groups import Group
from ..shapes.overrides import with_grades
from ..shapes.reading import read_shapes

if TYPE_CHECKING:
    from ...core.teaching.questions import Question

# A point this near to one that is labelled, as a share of the shape's diagonal, is that point.
_SAME_POINT = 0.008
# A point is offered only if its label would count this near to it.
_AT_HOME = 0.05
# What must not change during a session.
_SHAPE = {*IN_PLACE, *ON_VERTICES}


@dataclass(frozen=True)
class Point:
    """A point of the surface, in the world."""

    position: Floats
    normal: Floats


class TeachingSession:
    """Asks about one shape, and keeps its map in step with the answers.

    `points` is the pair to answer, or as much of it as is picked. `painting` follows the shape's labels.
    """

    # The one that the window shows.
    active: ClassVar["TeachingSession | None"] = None

    def __init__(self, context: Context, group: Group, shape: Shape, measure: str, prepared: Prepared) -> None:
        from ...core.teaching.placing import Placer  # It brings scipy, which Blender's start-up should not.

        settings, (base_map, scores, seen) = context.scene.softness, prepared
        measured = Painting.of(shape, scores, base_map.absolute, [])
        self.group, self.shape, self.measure = group, shape, measure
        self.to_world = np.array(TO_Z_UP[settings.up_axis], float).T
        self.points: list[Point] = []
        self.towards_camera: Floats | None = None  # from where an offered pair is seen
        self._upright, self._measured, self._plain_map = shape.upright(settings.up_axis), measured, base_map
        self._rater = settings.rater.strip() or DEFAULT_RATER
        self._unmodified = base_map.cloud.to_positions(self._upright.unmodified_vertices)
        self._placer = Placer(self._upright, base_map.cloud.locator if base_map.cloud.merged is None else None)
        places = base_map.cloud.places
        at_home = np.linalg.norm(self._placer.homes(places) - places, axis=1) < _AT_HOME * shape.surface.diagonal
        self._seen = seen & at_home[:, None]
        self._made_from = fingerprint(context, group, {*MAP, *_SHAPE}, shape)
        # Teaching one shape leaves the scale that it shares with those it was painted with.
        self._selection = maps.selection_span(group.objects[0].data, measure)
        self._answered: list[tuple[int, list[Point], Floats | None]] = []
        self._unanswered: Question | None = None
        self._unstored: Label | None = None
        base_map.cloud.prepare()
        self._follow_grades()
        self._follow(labels.last_seen(group))

    @property
    def answer_count(self) -> int:
        return len(self._answered)

    @property
    def spans(self) -> ScaleRanges:
        span = range_of(self.painting.shown)
        return ScaleRanges(self.painting.absolute, span, self._selection or span)

    def offer(self) -> None:
        """Put the next pair to ask about in `points`. One that is still unanswered counts as skipped."""
        from ...core.teaching.questions import VIEWS

        if self._unanswered:
            self._questioner.skip(self._unanswered)
        self.points, self.towards_camera = [], None
        self._unanswered = question = self._questioner.best(self._posterior)
        if question:
            cloud, self.towards_camera = self._base_map.cloud, self.to_world @ VIEWS[question.view]
            ends = [question.a, question.b]
            self.points = [*map(Point, self._posed(cloud.places[ends]), cloud.probes.normals[ends] @ self.to_world.T)]

    def pick(self, point: Point) -> None:
        """Add a clicked point to `points`, or start a new pair. One on a modifier's copy goes to the original."""
        (home,) = self._posed(self._placer.homes(self._at_rest(point)[None]))
        if np.linalg.norm(home - point.position) > _AT_HOME * self.shape.surface.diagonal:
            point = Point(home, point.normal)
        self.points = [*self.points, point] if len(self.points) == 1 else [point]
        self.towards_camera = None

    def answer(self, answer: Answer) -> None:
        """Label the pair in `points`, and fit the map to it. `store_answer` then puts it on the mesh."""
        if len(self.points) != 2:
            raise SoftnessError("Click a second point first")
        self.store_answer()
        a, b = (self._place(self._at_rest(point)) for point in self.points)
        if a == b:
            raise SoftnessError("A and B are the same point of the mesh. Pick others, or skip")
        self._unanswered, self._unstored = None, Label(a, b, answer, self._rater)
        self._answered.append((self._unstored.id, self.points, self.towards_camera))
        self.points = []
        self._follow([*self.labels, self._unstored])

    def grade(self, softness: float) -> None:
        """Say how soft the one clicked point is, and so all that the measure sees as like it."""
        if len(self.points) != 1:
            raise SoftnessError("Click the place that you mean first")
        self.store_answer()
        place = self._placer.place(self._at_rest(self.points[0]))
        self._answered.append((labels.change_grades(self.group, (place, softness), quietly=True), self.points, None))
        self._unanswered, self.points = None, []
        self.follow_labels()

    def store_answer(self) -> None:
        """Store the last answer on the mesh. That is slower than fitting, so a window draws the new map first."""
        label, self._unstored = self._unstored, None
        if label:
            labels.change([self.group], add=[label], quietly=True)

    def back(self) -> None:
        """Take back this session's last answer, and ask its pair again."""
        if not self._answered:
            raise SoftnessError("There is no answer to take back")
        self.store_answer()
        pair, self.points, self.towards_camera = self._answered.pop()
        self._unanswered = None
        labels.change([self.group], delete={pair}, quietly=True)
        labels.change_grades(self.group, delete={pair}, quietly=True)
        self.follow_labels()

    def follow_labels(self) -> bool:
        """Fit the map again if the labels have changed, as from the sidebar's list. Returns whether they had."""
        self.store_answer()
        present = labels.last_seen(self.group)
        if labels.graded_ids(self.group) != self._graded:
            self._follow_grades()
        elif present == self.labels:
            return False
        self._follow(present)
        return True

    def is_on_same_shape(self) -> bool:
        """Whether the shape is still there, unchanged and in Object Mode. Quick, and safe while drawing."""
        try:
            present = all(obj.mode == "OBJECT" and obj.users_collection for obj in self.group.objects)
        except ReferenceError:  # Deleted, or replaced by an undo.
            return False
        # The sidebar may be set to another up axis meanwhile, which changes the pose but not the place.
        made_from = self._made_from.only(_SHAPE - {"pose", "rest_pose"})
        return present and not change_since(bpy.context, self.group, made_from, while_drawing=True)

    def store_map(self, context: Context) -> bool:
        """Write the map that the labels have led to, unless the shape has changed. Returns whether it did."""
        context.view_layer.update()
        if unchanged := self.is_on_same_shape():
            self.store_answer()
            made_from = replace(self._made_from, labels=fingerprint(context, self.group, {"labels"}).labels)
            painted = [self.group], [self.shape], [[self.painting]], [self.measure], [made_from]
            write_paintings(context, *painted, self._selection)
        return unchanged

    def end(self) -> None:
        """Store the last answer, stop being the active session, and have Blender and the overlays look again."""
        if self.is_on_same_shape():
            self.store_answer()
        if TeachingSession.active is self:
            TeachingSession.active = None
        names = {part.name for part in self.shape.parts}
        for obj in bpy.data.objects:
            if obj.name_full in names and obj.type == "MESH":
                obj.data.update_tag()

    def _follow_grades(self) -> None:
        from ...core.teaching.questions import Questioner

        parts = [*map(with_grades, self._upright.parts, self.group.objects)]
        self._graded, self._base_map = labels.graded_ids(self.group), self._plain_map.graded(Shape("", parts).graded)
        self._questioner = Questioner(self._base_map, self._seen, len(labels.last_seen(self.group)))

    def _follow(self, present: list[Label]) -> None:
        self.labels, self._given = present, label_set(self._upright, present)
        self._posterior = self._base_map.fit(self._given.ends, self._given.answers)
        painting = self._measured
        if present or self._graded:
            scores, confidence = painting.whole
            whole = np.array([self._posterior.whole(self._unmodified, scores), confidence], np.float32)
            painting = replace(
                painting, whole=whole, contradicted=self._given.ids[self._posterior.contradicted].tolist()
            )
        self.painting = painting.corrected()

    def _posed(self, places: Floats) -> Floats:
        """(N, 3): where places on the upright shape at rest are shown, in the world."""
        return self.shape.carried(places @ self.to_world.T, self.shape.as_posed)

    def _at_rest(self, point: Point) -> Floats:
        return self.shape.as_posed.carried(point.position[None], self.shape)[0] @ self.to_world

    def _place(self, position: Floats) -> Place:
        distances = np.linalg.norm(self._given.ends.reshape(-1, 3) - position, axis=1)
        if len(distances) and distances.min() < _SAME_POINT * self._upright.surface.diagonal:
            label, side = divmod(int(distances.argmin()), 2)
            return (self.labels[label].a, self.labels[label].b)[side]
        return self._placer.place(position)


async def start_session(context: Context, group: Group) -> TeachingSession:
    """Measure the shape, and get ready to ask about it."""
    maps.check_local(group, "teach it")
    maps.check_unlocked([group])
    (shape,), settings = read_shapes(context, [group], chosen_cues(context.scene.softness)), context.scene.softness
    with error_context(shape.name):
        shape.check_precision()
    measure = settings.measure
    sources = sources_of(context, [group], [shape], {*_SHAPE, "corrections", *MEASURED_BY})

    prepared = await Job(prepare_teaching, shape.upright(settings.up_axis), path_of(measure), analysis_cache())

    if context.mode != "OBJECT":
        raise SoftnessError("Teach needs Object Mode. Press it again")
    (group,) = unchanged_groups(context, sources, "Press Teach again")
    return TeachingSession(context, group, shape, name_of(measure), prepared)
