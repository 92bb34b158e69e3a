"""The shapes that the artist has selected."""

from collections.abc import Sequence

from bpy.types import Context, Object

from ...core.errors import SoftnessError
from ..blender.hierarchy import root_of
from ..blender.stand_ins import STAND_IN
from .groups import Group, groups_of
from .omissions import omitted_from


def selected_groups(context: Context) -> list[Group]:
    """The shapes that the selected objects belong to. Raises, with the cause, if there are none."""
    if not (groups := groups_of(context, _selected(context))):
        if previews := [obj.name for obj in context.selected_objects if STAND_IN in obj]:
            raise SoftnessError(f"{previews[0]} is only a preview. Select the shape that it was made from")
        others = [f"{obj.name} is not a mesh" for obj in context.selected_objects]
        raise SoftnessError([*omissions(context), *others, "Select a mesh"][0])
    return groups


def selected_surfaces(context: Context) -> list[Group]:
    """The selected shapes that have faces. A wire among them does not stop the rest."""
    groups = selected_groups(context)
    if not (faced := [group for group in groups if _has_faces(context, group)]):
        raise SoftnessError(omissions(context)[0])
    return faced


def selected_parts(context: Context, groups: Sequence[Group]) -> list[Object]:
    """The shapes' selected objects. Where only an empty or a rig of a shape is selected, the meshes under that."""
    selected, parts = set(context.selected_objects), []
    under = {child for obj in selected if obj.type != "MESH" for child in obj.children_recursive}
    for group in groups:
        parts += [obj for obj in group.objects if obj in selected] or [obj for obj in group.objects if obj in under]
    return parts


def omissions(context: Context) -> list[str]:
    """What is selected, or is part of a selected shape, and will not be measured; each with the cause."""
    roots = {root_of(obj) for obj in _selected(context)}
    family = [obj for obj in context.view_layer.objects if obj and STAND_IN not in obj and root_of(obj) in roots]
    faceless = [group for group in groups_of(context, roots) if not _has_faces(context, group)]
    return [*omitted_from(context, family), *(f"{group.name} has no faces" for group in faceless)]


def _selected(context: Context) -> list[Object]:
    return [*context.selected_objects, *(context.objects_in_mode if context.mode == "EDIT_MESH" else ())]


def _has_faces(context: Context, group: Group) -> bool:
    """In Edit Mode Blender does not say, so that is left for later to find out."""
    depsgraph = context.evaluated_depsgraph_get()
    return any(obj.mode == "EDIT" or obj.evaluated_get(depsgraph).data.polygons for obj in group.objects)


def one_selected_group(context: Context) -> Group:
    """The selected shape that has faces. Raises unless there is exactly one."""
    if len(groups := selected_surfaces(context)) > 1:
        raise SoftnessError(f"{len(groups)} shapes are selected. Select one, or press Join under Options > Shape")
    return groups[0]


def select_groups(context: Context, groups: Sequence[Group]) -> None:
    """Select the shapes' objects, and nothing else."""
    chosen = [obj for group in groups for obj in group.objects]
    for obj in {*context.selected_objects, *chosen}:
        obj.select_set(obj in chosen)
    if chosen:
        context.view_layer.objects.active = chosen[-1]
