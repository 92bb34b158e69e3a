"""One object's geometry: its mesh, what its modifiers make of that, and where it stands."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import bpy
import numpy as np
from bpy.types import Context, Depsgraph, Modifier, Object

from ...core.arrays import Floats
from ...core.errors import SoftnessError
from ...core.geometry.origins import Stage, known_origins, origins_through
from ...core.geometry.shape import Part
from ...core.geometry.surface import Surface
from .attributes import on_points
from .correction_layers import layer_of, read_layer
from .meshes import as_shown, corner_vertices_of, read_floats, surface_of

_SCRATCH = "softness_probe"
# These drop the vertices' rest positions, or blur them.
_REBUILDING = {"DECIMATE", "REMESH", "SKIN"}


def read_part(context: Context, obj: Object, depsgraph: Depsgraph) -> Part:
    """The object's mesh, its shown surface, its matrix and its corrections. Not in Edit Mode."""
    mesh, modified, origins, shown_corrections = surface_of(obj.data), None, None, None
    same_vertices = True
    if _is_modified(obj):
        with as_shown(obj, depsgraph) as shown:
            modified, shown_corrections = surface_of(shown), read_layer(shown, layer_of(obj))
            same_vertices = len(shown.vertices) == len(mesh.vertices) and np.array_equal(
                corner_vertices_of(shown), corner_vertices_of(obj.data)
            )
    matrix = world_matrix(obj)
    if not all(np.isfinite(each).all() for each in (matrix, mesh.vertices, (modified or mesh).vertices)):
        raise SoftnessError(f"{obj.name} has vertices whose coordinates are not numbers")
    if modified and not same_vertices:
        origins = origins_through(mesh, _stages(context, obj, modified))
    corrections = read_layer(obj.data, layer_of(obj))
    return Part(obj.name_full, matrix, mesh, modified, origins, corrections, shown_corrections)


def world_matrix(obj: Object) -> Floats:
    """The object's (4, 4) matrix in double precision.

    Far from the origin, Blender's own has rounded away where a child stands in its parent.
    """
    rounded = np.array(obj.matrix_world, float)
    if not obj.parent:
        return rounded
    exact = world_matrix(obj.parent) @ np.array(obj.matrix_parent_inverse, float) @ np.array(obj.matrix_basis, float)
    # A constraint or a bone puts it elsewhere.
    return exact if np.allclose(exact, rounded, rtol=0, atol=5e-7 * np.abs(rounded).max(axis=0)) else rounded


def stages_to_remember(obj: Object, carried: str) -> tuple[Stage, ...]:
    """The stages of modifiers that, once applied, would have moved the surface and left no trace of how.

    `carried` names an attribute that the mesh has.
    """
    context, kinds = bpy.context, [modifier.type for modifier in _enabled(obj)]
    may_move = any(kind not in ("DECIMATE", "REMESH") for kind in kinds) or obj.data.shape_keys
    if obj.mode != "OBJECT" or not may_move or not {*kinds} & {*_REBUILDING, "NODES"}:
        return ()
    if context.view_layer.objects.get(obj.name) != obj:
        return ()
    with as_shown(obj, context.evaluated_depsgraph_get()) as shown:
        if on_points(shown, carried) and not {*kinds} & _REBUILDING:
            return ()
        surface = surface_of(shown)
    return tuple(_stages(context, obj, surface)) if np.isfinite(surface.vertices).all() else ()


def is_scratch_copy(obj: Object) -> bool:
    return _SCRATCH in obj


def _is_modified(obj: Object) -> bool:
    # A parent can deform its child too, through an armature or a lattice.
    return bool(obj.modifiers or obj.data.shape_keys or obj.parent_type in ("ARMATURE", "LATTICE"))


def _enabled(obj: Object) -> list[Modifier]:
    return [modifier for modifier in obj.modifiers if modifier.show_viewport]


def _stages(context: Context, obj: Object, shown: Surface) -> list[Stage]:
    """From the last that has origins, or else from the first modifier, to the one that is shown."""
    kinds = [modifier.type for modifier in _enabled(obj)]
    first_rebuilding = next((index for index, kind in enumerate(kinds) if kind in _REBUILDING), len(kinds))
    stages: list[Stage] = []
    with scratch_copies(context, [obj]) as ((copy,), evaluated):
        copy.add_rest_position_attribute = True
        modifiers = _enabled(copy)
        for count in range(len(kinds), -1, -1):
            if count > first_rebuilding and count == len(kinds):
                stages.append(Stage(shown, None))
                continue
            for index, modifier in enumerate(modifiers):
                modifier.show_viewport = index < count
            with as_shown(copy, evaluated()) as mesh:
                surface = shown if count == len(kinds) else surface_of(mesh)
                rest = on_points(mesh, "rest_position") if count <= first_rebuilding else None
                has_origins = rest is not None and len(rest.data) == len(surface.vertices)
                origins = read_floats(rest.data, "vector", 3).astype(float) if rest and has_origins else None
            stages.insert(0, Stage(surface, origins if origins is None else known_origins(origins, surface.vertices)))
            if has_origins:
                break
    return stages


@contextmanager
def scratch_copies(
    context: Context, objects: Sequence[Object]
) -> Iterator[tuple[list[Object], Callable[[], Depsgraph]]]:
    """Yield copies to try modifiers on, and a function that evaluates them in a scene of their own."""
    scene, own = bpy.data.scenes.new(_SCRATCH), context.scene
    copies, meshes = [obj.copy() for obj in objects], [obj.data.copy() for obj in objects]

    def evaluated() -> Depsgraph:
        scene.view_layers[0].update()
        return scene.view_layers[0].depsgraph

    try:
        scene.frame_current, scene.frame_subframe = own.frame_current, own.frame_subframe
        for setting in ("use_simplify", "simplify_subdivision", "fps", "fps_base"):
            setattr(scene.render, setting, getattr(own.render, setting))
        for copy, mesh in zip(copies, meshes, strict=True):
            copy[_SCRATCH], copy.data, copy.hide_viewport = True, mesh, False
            scene.collection.objects.link(copy)
        yield copies, evaluated
    finally:
        bpy.data.batch_remove([scene, *copies, *meshes])
