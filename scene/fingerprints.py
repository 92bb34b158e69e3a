"""The fingerprint of a shape as it is now. Taking one changes nothing, so it is safe while drawing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from bpy.types import Context, Depsgraph, Object

from ..core.arrays import Floats, unit
from ..core.errors import SoftnessError
from ..core.fingerprint import Fingerprint, change_between, checksum
from ..core.geometry.appearance import Material
from ..core.geometry.shape import Shape, turn_upright
from ..core.geometry.surface import Surface
from ..core.measures.cues.names import sorts_in, telling_name
from .annotations.record import read_annotations
from .blender.correction_layers import LOCKED_LAYER, layer_of, read_layer
from .blender.meshes import as_shown, outside_edit_mode, surface_of
from .blender.parts import world_matrix
from .blender.units import mm_per_unit
from .labels.labels import graded_ids, last_seen
from .measures import cues_in, path_of
from .shapes.appearance import AppearanceReader, artists_materials
from .shapes.groups import Group, all_groups
from .shapes.motion import deforms, poses, recipe_of, rest_matrix, travels
from .shapes.overrides import overrides_digest
from .shapes.reading import refresh
from .shapes.shaders import Compiler

T = TypeVar("T")

# What results depend on.
FORM, REST = {"meshes", "pose"}, {"at_rest", "rest_pose", "recipes"}
MEASURED_BY = {"measure", "cues", "materials", "names"}
MAP = {*REST, "labels", "corrections", *MEASURED_BY}
FELT = {*MAP, *FORM, "size", "zones"}
# Of a result that is written on the meshes' own vertices, or that is shown at a place in the world.
ON_VERTICES, IN_PLACE = {*REST, "unmodified"}, {*FORM, "place"}

# These can take materials, UVs or colours from elsewhere.
_DRESSING = {"BOOLEAN", "DATA_TRANSFER", "NODES", "UV_PROJECT", "UV_WARP"}

# By object and facet: digests that are slow to take, until the object's geometry is next updated.
_digests: dict[int, dict[str, Any]] = {}


def fingerprint(
    context: Context,
    group: Group,
    facets: Collection[str],
    shape: Shape | None = None,
    settings: str | None = None,
    while_drawing: bool = False,
) -> Fingerprint:
    """The shape's fingerprint now, in those facets. `shape` saves reading the geometry again.

    `settings` are those that the result depends on, as text.
    """
    if not while_drawing:
        for obj in group.objects:
            forget(obj)
    for obj, part in zip(group.objects, shape.as_posed.parts, strict=True) if shape else ():
        _digests[obj.session_uid] = {"meshes": part.shown.digest, "unmodified": part.mesh.digest}
    depsgraph = context.view_layer.depsgraph if while_drawing else context.evaluated_depsgraph_get()
    measure, has_cues = _measure_facts(context.scene.softness.measure) if MEASURED_BY & {*facets} else ("", False)
    cues = cues_in(context.scene.softness) if has_cues else ()
    reader = AppearanceReader(cues, pixels=False)
    deformed, up_axis = [*map(deforms, group.objects)] if REST & {*facets} else [], context.scene.softness.up_axis

    def shown(obj: Object) -> str:
        return _cached(obj, "meshes", lambda: shown_surface(obj, depsgraph).digest)

    def at_rest() -> list[str]:
        if shape and shape.posed:
            return [part.shown.digest for part in shape.parts]
        return ["" if moves else shown(obj) for obj, moves in zip(group.objects, deformed, strict=True)]

    def rest_pose() -> list[list[float]]:
        is_unknown = not shape and any(map(travels, group.objects))
        return [[]] * len(group.objects) if is_unknown else _pose([*map(rest_matrix, group.objects)], up_axis)

    ways: dict[str, Callable[[], Any]] = {
        "meshes": lambda: [*map(shown, group.objects)],
        "unmodified": lambda: [*map(_unmodified, group.objects)],
        "pose": lambda: _pose([*map(world_matrix, group.objects)], up_axis),
        "at_rest": at_rest,
        "rest_pose": rest_pose,
        "recipes": lambda: [
            whole_recipe(obj) if shape or moves else "" for obj, moves in zip(group.objects, deformed, strict=True)
        ],
        "size": lambda: (
            f"{np.linalg.norm(np.array(group.objects[0].matrix_world)[:3, :3]) * mm_per_unit(context.scene):.4g}"
        ),
        "place": lambda: _digest([(obj.name_full, [*map(tuple, obj.matrix_world)]) for obj in group.objects]),
        "labels": lambda: _digest(
            sorted((label.id, int(label.answer)) for label in last_seen(group)) + graded_ids(group)
        ),
        "corrections": lambda: [
            _cached(obj, "corrections", partial(corrections_digest, obj)) + overrides_digest(obj)
            for obj in group.objects
        ],
        "zones": lambda: _digest([read_annotations(obj.data).dabs for obj in group.objects]),
        "measure": lambda: measure,
        "cues": lambda: ",".join(cues),
        "materials": lambda: [_materials_digest(obj, reader, depsgraph) if cues else "" for obj in group.objects],
        "names": lambda: [_names_digest(obj, reader, depsgraph) if cues else "" for obj in group.objects],
        "settings": lambda: settings,
    }
    return Fingerprint(**{facet: ways[facet]() for facet in (*facets, "settings")})


def change_since(
    context: Context, group: Group, made_from: Fingerprint, settings: str | None = None, while_drawing: bool = False
) -> str | None:
    """What has changed since a result was made from the shape, if anything."""
    if any(obj.mode == "EDIT" for obj in group.objects):
        return "Shape in Edit Mode"
    return change_between(made_from, fingerprint(context, group, made_from.facets, None, settings, while_drawing))


@dataclass(frozen=True)
class Source:
    """The shape that a job or a preview is of. Holds no Blender data, which an undo would invalidate."""

    name: str
    made_from: Fingerprint

    def unchanged_group(self, context: Context) -> Group | None:
        """The shape, if it is still there and unchanged. Safe while drawing."""
        group = next((group for group in all_groups(context) if group.name == self.name), None)
        return group if group and not change_since(context, group, self.made_from, while_drawing=True) else None


def sources_of(
    context: Context, groups: Sequence[Group], shapes: Sequence[Shape], facets: Collection[str]
) -> list[Source]:
    """Each shape's name and fingerprint, to check after a job. `shapes` have just been read from the groups."""
    with outside_edit_mode(context):
        pairs = zip(groups, shapes, strict=True)
        return [Source(group.name, fingerprint(context, group, facets, shape)) for group, shape in pairs]


def unchanged_groups(context: Context, sources: Sequence[Source], remedy: str = "Try again") -> list[Group]:
    """The shapes, found again after a job. Raises if the artist has changed or deleted one meanwhile."""
    with outside_edit_mode(context):
        present = {group.name: group for group in all_groups(context)}
        refresh(groups := [present[source.name] for source in sources if source.name in present])
        for source in sources:
            if source.name not in present or change_since(context, present[source.name], source.made_from):
                raise SoftnessError(f"{source.name} changed while it was being measured. {remedy}")
    return groups


def whole_recipe(obj: Object) -> str:
    """A digest of its mesh, and of the modifiers and shape keys that make the shape at rest from that."""
    return _unmodified(obj) + recipe_of(obj)


def tells_all(obj: Object) -> bool:
    """Whether its fingerprint shows every change. What moves, what a modifier dresses and a painted image may not."""
    is_dressed = any(each.show_viewport and each.type in _DRESSING for each in obj.modifiers)
    if is_dressed or deforms(obj) or travels(obj) or _animated_materials(obj):
        return False
    tiles = (tile for each in artists_materials(obj) if each for tile in Compiler(each).images.values())
    return not any(tile.image.is_dirty or tile.image.source in ("MOVIE", "SEQUENCE") for tile in tiles)


def shown_surface(obj: Object, depsgraph: Depsgraph) -> Surface:
    """The object's surface after its modifiers, in its own space."""
    with as_shown(obj, depsgraph) as mesh:
        return surface_of(mesh)


def note_shown(obj: Object, surface: Surface) -> None:
    """Cache the digest of a surface that has just been read from the object as it is shown."""
    _digests.setdefault(obj.session_uid, {})["meshes"] = surface.digest


def forget(obj: Object | None = None) -> None:
    """Drop the cached digests of an object whose geometry was updated, or of all."""
    if obj:
        _digests.pop(obj.session_uid, None)
    else:
        _digests.clear()


def corrections_digest(obj: Object) -> str:
    """A checksum of the object's corrections; empty if it has none."""
    layers = (read_layer(obj.data, name) for name in (layer_of(obj), LOCKED_LAYER))
    return "".join(checksum(each.data) for each in layers if each is not None)


def _unmodified(obj: Object) -> str:
    return _cached(obj, "unmodified", lambda: surface_of(obj.data).digest)


def _cached(obj: Object, facet: str, take: Callable[[], T]) -> T:
    if facet not in (known := _digests.setdefault(obj.session_uid, {})):
        known[facet] = take()
    return known[facet]


def _pose(matrices: list[Floats], up_axis: str) -> list[list[float]]:
    """How the first object is stretched, tipped and mirrored, and where each stands in it."""
    matrices = [np.nan_to_num(each, posinf=0, neginf=0) for each in matrices]
    first, up = matrices[0][:3, :3], turn_upright(up_axis)[2]
    form = [len(matrices), *unit((first.T @ first).ravel()), *unit(up @ first), np.sign(np.linalg.det(first))]
    to_first, origin = np.linalg.pinv(first), np.pad(matrices[0][:3, 3:], ((0, 0), (3, 0)))
    return [np.r_[form, (to_first @ (each[:3] - origin)).ravel()].tolist() for each in matrices]


def _worn(obj: Object, reader: AppearanceReader, depsgraph: Depsgraph) -> tuple[list[tuple[str, Material]], str]:
    """The materials that its faces wear, each after a digest of those faces, and a digest of the layers they read.

    It goes by the mesh's own faces, which no pose changes. A modifier may use any slot.
    """
    shown = obj.evaluated_get(depsgraph)
    wearer = obj if obj.data.polygons else shown
    materials = reader.materials(wearer)

    def read() -> tuple[dict[int, str], str]:
        own = reader(wearer)
        used = np.flatnonzero(np.bincount(own.face_materials)).tolist()
        return {slot: checksum(np.packbits(own.face_materials == slot).data) for slot in used}, own.layers_digest

    key = repr([[node.setting for node in each.nodes if node.operation == "layer"] for each in materials])
    faces, layers = _cached(obj, key, read)
    worn = [(faces[slot], materials[slot]) for slot in sorted(faces, key=faces.__getitem__)]
    if any(each.show_viewport and not poses(each) for each in obj.modifiers):
        worn += [("", each) for each in dict.fromkeys(reader.materials(shown)) if each.name or each.identity]
    return worn, layers


def _materials_digest(obj: Object, reader: AppearanceReader, depsgraph: Depsgraph) -> str:
    """Of what the materials do and where they lie, whatever they and their images are called."""
    (worn, layers), animated = _worn(obj, reader, depsgraph), _animated_materials(obj)
    doings = [
        (faces, [each.textures[node.setting[0]].key if node.operation == "image" else node for node in each.nodes])
        for faces, each in worn
        if each.identity not in animated
    ]
    return _digest((doings, layers))


def _animated_materials(obj: Object) -> set[str]:
    worn = filter(None, artists_materials(obj))
    return {each.name_full for each in worn if each.node_tree and each.node_tree.animation_data}


def _names_digest(obj: Object, reader: AppearanceReader, depsgraph: Depsgraph) -> str:
    """Of what the names tell, so that one meaningless name is as good as another."""
    others = (name for _, each in _worn(obj, reader, depsgraph)[0] for name in (each.name, each.image_names))
    return checksum(np.array([sorts_in(name) for name in (telling_name(reader.names(obj)), *others)]).data)


def _measure_facts(setting: str) -> tuple[str, bool]:
    """Its file's checksum, empty if that is not there, and whether it goes by cues."""
    try:
        facts = (path := path_of(setting)).stat()
        return _file_facts(path, facts.st_mtime_ns, facts.st_size)
    except (OSError, SoftnessError):
        return "", False


@lru_cache(maxsize=16)
def _file_facts(path: Path, *_version: int) -> tuple[str, bool]:
    from ..core.measures.model_file import goes_by_cues  # Kept out of Blender's start-up.

    return checksum(path.read_bytes()), goes_by_cues(path)


def _digest(facts: object) -> str:
    return checksum(repr(facts).encode())
