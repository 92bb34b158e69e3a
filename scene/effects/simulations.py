"""Blender's own cloth and soft body, held by the map."""

from bpy.types import Object

from ...core.errors import SoftnessError
from ..shapes.motion import FOR_A_SIMULATION

_SEAM = 1e-5  # of the mesh's size


def add_simulation(obj: Object, kind: str, pinned: str) -> None:
    """Give the object a "CLOTH" or a "SOFT_BODY" modifier whose vertices are held by the group `pinned`."""
    if present := [each for each in obj.modifiers if each.type in ("CLOTH", "SOFT_BODY")]:
        if present[0].type != kind:
            raise SoftnessError(f"{obj.name} has a simulation already. Remove its modifier {present[0].name} first")
    elif kind == "CLOTH":
        # An imported mesh is split at its seams, where it would tear.
        weld = obj.modifiers.new(f"{FOR_A_SIMULATION}Seams", "WELD")
        weld.merge_threshold = _SEAM * max(abs(each) for corner in obj.bound_box for each in corner)
    settings = (present[0] if present else obj.modifiers.new(kind.replace("_", " ").title(), kind)).settings
    if kind == "CLOTH":
        settings.vertex_group_mass = pinned
    else:
        settings.use_goal, settings.vertex_group_goal, settings.goal_default = True, pinned, 1
        # A soft body cannot come after a weld. Without edges, the vertices on either side of a seam move alike.
        settings.use_edges, settings.goal_friction, settings.mass, settings.goal_min = False, 2, 0.2, 0.65
