"""The job that paints shapes."""

from collections.abc import Callable, Sequence
from typing import Any

from bpy.types import Context

from . import labels, maps
from .circumstances import circumstances_of
from .felt.live_grid import LiveGrid
from .jobs import Job
from .measures import analysis_cache, name_of, path_of
from .meshes import enter_object_mode, outside_edit_mode
from .provenance import same_groups
from .shape_reading import read_shapes
from .shapes import Group


def begin_painting(
    context: Context, groups: Sequence[Group], measures: Sequence[str]
) -> tuple[Job, Callable[[Context, Any], list[Group]]]:
    """Also returns what writes the job's result, and gives the groups as they then are."""
    for group in groups:
        maps.check_paintable(group)
    enter_object_mode(context)  # That is where the map shows.
    shapes, settings = read_shapes(context, groups), context.scene.softness
    upright = [shape.upright(settings.up_axis) for shape in shapes]
    given = labels.label_sets(groups, upright)
    circumstances = [circumstances_of(settings, group) for group in groups]

    def write(context: Context, paintings: Any) -> list[Group]:
        with outside_edit_mode(context):
            groups = same_groups(context, shapes, "Paint again")
            names = [name_of(path) for path in measures]
            maps.write_maps(groups, shapes, paintings, names, circumstances, context.scene.softness)
        show_the_map(context)
        return groups

    return Job("paint", shapes=upright, labels=given, models=[*map(path_of, measures)], cache=analysis_cache()), write


def show_the_map(context: Context) -> None:
    """In place of the felt's classes or a comparison."""
    settings = context.scene.softness
    settings.show_map, LiveGrid.active = True, None
    if settings.shows == "DIFFERENCE":
        settings.shows = "SOFTNESS"
