"""Fixing the maps of some shapes by pointing. It knows nothing of windows or keys."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import ClassVar, NamedTuple

import bpy
import numpy as np
from bpy.types import Context

from ...core.arrays import Bools, Floats
from ...core.errors import SoftnessError
from ...core.fingerprint import Fingerprint
from ...core.fixing.jobs import Fixable, prepare_fixing
from ...core.fixing.strokes import Stroke
from ...core.geometry.shape import Shape
from ...core.geometry.surface import Surface
from ...core.maps.corrections import corrections_of, scale_for
from ..annotations.upkeep import changing_corrections
from ..blender.correction_layers import layer_of, read_layer, replace_layer
from ..fingerprints import IN_PLACE, MAP, ON_VERTICES, change_since, fingerprint, sources_of, unchanged_groups
from ..jobs.job import Job
from ..labels.labels import label_sets
from ..maps import maps
from ..maps.paint import write_paintings
from ..measures import analysis_cache, chosen_cues, name_of, path_of
from ..shapes.groups import Group
from ..shapes.reading import read_shapes

# What must not change during a session, but by the session itself.
_HELD = {*MAP, *IN_PLACE, *ON_VERTICES}


class Subject:
    """One shape of a session. Its softness is from 0 to 1 at each vertex of `surface`, which is posed, in the world."""

    def __init__(self, group: Group, shape: Shape, made_from: Fingerprint, prepared: Fixable) -> None:
        self.group, self.shape, self.made_from = group, shape, made_from
        self.painting, self.parts, self.links = prepared
        self.surface = Surface(shape.places_in(shape.as_posed), shape.surface.triangles)
        self.stroke: Stroke | None = None
        scores = np.concatenate(self.painting.shown, axis=1)[0]
        self.scale = scale_for(scores, self.painting.absolute)
        self.measured = self.softness = self.scale(scores)

    @property
    def live(self) -> Floats:
        """Its softness with the stroke that is being made, as that will be once it is on the meshes."""
        if not self.stroke:
            return self.softness
        return self.stroke.on_meshes(self.links).taken(self.links.own_of_shown).shown_over(self.softness, self.measured)

    def layers(self) -> list[Floats | None]:
        """Each object's corrections."""
        return [read_layer(obj.data, layer_of(obj)) for obj in self.group.objects]


class Pointed(NamedTuple):
    """A place on a shape of the session."""

    subject: Subject
    face: int
    vertex: int


@dataclass(eq=False)
class Cursor:
    """What the viewport shows at the pointer."""

    pixel: tuple[int, int] | None = None  # in the window
    radius: float = 0.0  # of the brush, in pixels
    words: str = ""
    part: dict[Subject, Bools] = field(default_factory=dict)


class FixSession:
    """Each finished stroke goes onto the meshes as corrections, and into their maps at once."""

    active: ClassVar["FixSession | None"] = None

    def __init__(self, context: Context, subjects: list[Subject], measure: str) -> None:
        self.subjects, self.cursor, self._measure = subjects, Cursor(), measure
        self.tool = ""  # the label of the mode that runs it
        self.revision = 0  # goes up whenever a live map has changed
        self._earlier: list[list[tuple[Subject, list[Floats | None]]]] = []
        self._store(context, subjects, share_scale=False)

    def pointed_at(self, object_name: str, position: Floats) -> Pointed | None:
        """The place of that object nearest to a position in the world."""
        for subject in self.subjects:
            if object_name in (names := [part.name for part in subject.shape.parts]):
                return Pointed(subject, *subject.parts.nearest(subject.surface, names.index(object_name), position))
        return None

    def part_at(self, place: Pointed, reach: str, twins: bool) -> dict[Subject, Bools]:
        """The vertices that a click there takes, on each shape that has any."""
        own, face, vertex = place
        chosen = own.parts.at(own.surface, own.softness, face, vertex, reach, twins)
        others = (each for each in self.subjects if each is not own)
        found = {each: each.parts.like(each.surface, own.parts, chosen, face, reach, twins) for each in others}
        return {own: chosen} | {subject: each for subject, each in found.items() if each.any()}

    def set_part(self, part: dict[Subject, Bools], softness: float | None) -> None:
        """Start a stroke that sets those vertices, or with None erases them."""
        for subject, chosen in part.items():
            subject.stroke = Stroke(1.0 * chosen, None if softness is None else np.full(len(chosen), softness))
        self.revision += 1

    def dab(self, brush: str, start: Floats, end: Floats, radius: float, strength: float) -> None:
        """Go on with a stroke of one of BRUSHES along a line in the world, on all shapes."""
        for subject in self.subjects:
            low, high = subject.surface.bounds
            if (np.minimum(start, end) > high + radius).any() or (np.maximum(start, end) < low - radius).any():
                continue
            subject.stroke = subject.stroke or Stroke.starting(brush, subject.softness)
            touched = subject.stroke.dab(subject.surface.vertices, start, end, radius, strength)
            if brush == "smooth":
                subject.stroke.smooth(subject.surface.vertices, subject.softness, touched, radius)
        self.revision += 1

    def drop_stroke(self) -> None:
        for subject in self.subjects:
            subject.stroke = None
        self.revision += 1

    def finish_stroke(self, context: Context) -> bool:
        """Store it. Returns whether it had touched anything."""
        drawn = {each: each.stroke for each in self.subjects if each.stroke and each.stroke.weights.any()}
        self.drop_stroke()
        if not drawn:
            return False
        self._earlier.append([(subject, subject.layers()) for subject in drawn])
        with changing_corrections(mesh for subject in drawn for mesh in subject.group.meshes):
            for subject, stroke in drawn.items():
                stroke, start = stroke.on_meshes(subject.links), 0
                for obj, part in zip(subject.group.objects, subject.shape.parts, strict=True):
                    own = stroke.taken(slice(start, start := start + len(part.mesh.vertices)))
                    if own.weights.any() and len(part.shown.vertices):
                        replace_layer(obj, own.laid_on(read_layer(obj.data, layer_of(obj))))
        self._store(context, self._sharing([*drawn]))
        return True

    def back(self, context: Context) -> None:
        """Take back this session's last stroke."""
        if not self._earlier:
            raise SoftnessError("There is nothing to take back")
        before = self._earlier.pop()
        with changing_corrections(mesh for subject, _ in before for mesh in subject.group.meshes):
            for subject, layers in before:
                for obj, layer in zip(subject.group.objects, layers, strict=True):
                    replace_layer(obj, layer)
        self._store(context, self._sharing([subject for subject, _ in before]))

    def is_on_same_shapes(self) -> bool:
        """Whether they are all still there, unchanged and in Object Mode."""
        try:
            objects = [obj for each in self.subjects for obj in each.group.objects]
            if not all(obj.mode == "OBJECT" and obj.users_collection for obj in objects):
                return False
        except ReferenceError:  # Deleted, or replaced by an undo.
            return False
        return not any(change_since(bpy.context, each.group, each.made_from, None, True) for each in self.subjects)

    def _sharing(self, changed: list[Subject]) -> list[Subject]:
        """Those, and their linked duplicates."""
        meshes = {mesh for each in changed for mesh in each.group.meshes}
        return [each for each in self.subjects if meshes & {*each.group.meshes}]

    def _store(self, context: Context, subjects: list[Subject], share_scale: bool = True) -> None:
        groups, paintings = [each.group for each in subjects], []
        for subject, shape in zip(subjects, read_shapes(context, groups), strict=True):
            paintings.append([painting := replace(subject.painting, corrections=corrections_of(shape)).corrected()])
            subject.softness = subject.scale(np.concatenate(painting.shown, axis=1)[0])
            corrections = fingerprint(context, subject.group, {"corrections"}).corrections
            subject.made_from = replace(subject.made_from, corrections=corrections)
        shared = maps.selection_span(groups[0].objects[0].data, self._measure) if share_scale else None
        shapes, made_from = [each.shape for each in subjects], [each.made_from for each in subjects]
        write_paintings(context, groups, shapes, paintings, [self._measure], made_from, shared)
        self.revision += 1


async def start_fixing(context: Context, groups: Sequence[Group]) -> FixSession:
    """Paint the shapes, and get ready to change their maps."""
    maps.check_unlocked(groups)
    for group in groups:
        maps.check_local(group, "fix its map")
        if not all(mesh.vertices for mesh in group.meshes):
            raise SoftnessError(f"The modifiers of {group.name} make a new mesh. Apply them, or set its materials")
    settings = context.scene.softness
    shapes, measure = read_shapes(context, groups, chosen_cues(settings)), settings.measure
    sources, upright = sources_of(context, groups, shapes, _HELD), [each.upright(settings.up_axis) for each in shapes]

    prepared = await Job(prepare_fixing, upright, label_sets(groups, upright), path_of(measure), analysis_cache())

    if context.mode != "OBJECT":
        raise SoftnessError("This needs Object Mode. Press its button again")
    groups, made_from = unchanged_groups(context, sources), [each.made_from for each in sources]
    return FixSession(context, [*map(Subject, groups, shapes, made_from, prepared)], name_of(measure))
