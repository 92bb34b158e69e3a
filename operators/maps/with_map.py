"""The base of operators that use a map."""

from collections.abc import Sequence
from typing import Any

from bpy.types import Context

from ...core.errors import SoftnessError
from ...scene.blender.meshes import enter_object_mode, outside_edit_mode
from ...scene.jobs import Job
from ...scene.maps.paint import begin_painting
from ...scene.maps.shown import staleness
from ...scene.shapes.groups import Group, groups_named
from ...scene.shapes.reading import refresh
from ...scene.shapes.selected import selected_surfaces
from ..framework.jobs import Finish, ShapeJob


class WithMap(ShapeJob):
    """Paints first wherever the map is missing or stale."""

    def groups(self, context: Context) -> list[Group]:
        return selected_surfaces(context)

    def to_paint(self, context: Context, groups: list[Group]) -> list[Group]:
        return [group for group in groups if staleness(context, group)]

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        raise NotImplementedError

    def start(self, context: Context) -> tuple[Job | None, Finish]:
        groups = self.groups(context)
        with outside_edit_mode(context):
            refresh(groups)
            stale = self.to_paint(context, groups)
        if stale:
            enter_object_mode(context)  # That is where the map shows.
        job, write = begin_painting(context, stale, [context.scene.softness.measure]) if stale else (None, None)
        names = [group.name for group in groups]

        def finish(context: Context, paintings: Any) -> Sequence[str]:
            if write:
                write(context, paintings)
            with outside_edit_mode(context):
                groups = groups_named(context, names)
                if changed := [group.name for group in groups if staleness(context, group)]:
                    raise SoftnessError(f"{changed[0]} changed while it was being measured. Try again")
                return self.use(context, groups)

        return job, finish
