"""The base of operators that use a map."""

from collections.abc import Sequence

from bpy.types import Context

from ...core.errors import SoftnessError
from ...scene.blender.meshes import enter_object_mode, outside_edit_mode
from ...scene.felt.live_grid import LiveGrid
from ...scene.maps.paint import paint
from ...scene.maps.shown import staleness
from ...scene.shapes.groups import Group, groups_named
from ...scene.shapes.reading import refresh
from ...scene.shapes.selected import selected_surfaces
from ..framework.jobs import ShapeJob


class WithMap(ShapeJob):
    """An operator that needs a map. It paints first wherever that is missing or stale, and then calls `use`."""

    def groups(self, context: Context) -> list[Group]:
        """The shapes to work on."""
        return selected_surfaces(context)

    def to_paint(self, context: Context, groups: list[Group]) -> list[Group]:
        """Those of the shapes that must be painted first."""
        return [group for group in groups if staleness(context, group)]

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        """Do the work on shapes whose maps are current. Returns what to tell the artist."""
        raise NotImplementedError

    async def run(self, context: Context) -> Sequence[str]:
        groups = self.groups(context)
        names = [group.name for group in groups]
        with outside_edit_mode(context):
            refresh(groups)
            stale = self.to_paint(context, groups)
        if stale:
            enter_object_mode(context)  # That is where the map shows.
            await paint(context, stale, [context.scene.softness.measure])
            show_the_map(context)
        with outside_edit_mode(context):
            groups = groups_named(context, names)
            if changed := [group.name for group in groups if staleness(context, group)]:
                raise SoftnessError(f"{changed[0]} changed while it was being measured. Try again")
            return self.use(context, groups)


def show_the_map(context: Context) -> None:
    """Have the viewport show the map, in place of the felt's classes or a comparison."""
    settings = context.scene.softness
    settings.show_map, LiveGrid.active = True, None
    if settings.shows == "DIFFERENCE":
        settings.shows = "SOFTNESS"
