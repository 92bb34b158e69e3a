"""Shapes from the hardest to the softest."""

from collections.abc import Sequence

from bpy.props import FloatProperty
from bpy.types import Context, Event, Operator

from ..core.errors import SoftnessError, count_of, error_context
from ..core.ranking.entry import mean_softness
from ..scene.blender.meshes import enter_object_mode
from ..scene.maps import maps
from ..scene.maps.shown import in_world
from ..scene.ranking.line_up import line_up, remove_line_up
from ..scene.settings import end_one_scale
from ..scene.shapes.groups import Group, all_groups
from ..scene.shapes.selected import select_groups
from .framework import needs
from .framework.base import Action
from .framework.jobs import JobAction
from .maps.with_map import WithMap


class _Ranking(WithMap):
    def to_paint(self, context: Context, groups: list[Group]) -> list[Group]:
        """One colour scale over the set needs them painted together."""
        if super().to_paint(context, groups):
            return groups
        spans = [maps.scale_ranges_of(group.objects[0].data)[0] for group in groups]
        whole = min(each.shape.low for each in spans), max(each.shape.high for each in spans)
        return [] if all((each.selection.low, each.selection.high) == whole for each in spans) else groups

    def ranked(self, context: Context, groups: list[Group]) -> list[tuple[float, Group]]:
        """The shapes with their mean softness, hardest first. Fills the sidebar's list, and gives them one scale."""
        settings, ranked = context.scene.softness, []
        for group in groups:
            with error_context(group.name):
                ranked.append((mean_softness(*in_world(context, group.objects)), group))
        ranked.sort(key=lambda each: each[0])
        settings.ranking.clear()
        for softness, group in ranked:
            item = settings.ranking.add()
            item.name, item.softness = group.name, softness
        for mesh in {mesh for group in groups for mesh in group.meshes}:
            maps.show_on_one_scale(mesh, settings, True)
        return ranked


class SOFTNESS_OT_rank(_Ranking, Operator):
    bl_label = "Rank Shapes"
    bl_description = "Paint the selected shapes on one scale, and list them from the hardest to the softest"

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        ranked = self.ranked(context, groups)
        return [f"Ranked {count_of(len(ranked), 'shape')}, from {ranked[0][1].name} to {ranked[-1][1].name}"]


class _OnRanking(_Ranking):
    """Brings the list up to date first."""

    requires = [needs.setting("ranking", "Rank some shapes first"), *JobAction.requires]

    def groups(self, context: Context) -> list[Group]:
        enter_object_mode(context)
        if not (groups := [group for group in all_groups(context) if group.name in context.scene.softness.ranking]):
            raise SoftnessError("The ranked shapes are no longer in the scene. Rank again")
        return groups


class SOFTNESS_OT_select_by_softness(_OnRanking, Operator):
    bl_label = "Select by Softness"
    bl_description = "Select the ranked shapes whose softness lies in a range"

    least: FloatProperty(name="From", description="The least softness", default=0.5, soft_min=0, soft_max=1)
    most: FloatProperty(name="To", description="The most softness", default=1, soft_min=0, soft_max=1)

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Select")

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        chosen = [group for softness, group in self.ranked(context, groups) if self.least <= softness <= self.most]
        select_groups(context, chosen)
        return [f"Selected {count_of(len(chosen), 'shape')}"]


class SOFTNESS_OT_line_up(_OnRanking, Operator):
    bl_label = "Line Up"
    bl_description = "Stand copies of the ranked shapes in a row, from the hardest to the softest"

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        line_up(context, [group for _, group in self.ranked(context, groups)])
        return [f"Lined up {count_of(len(groups), 'shape')}"]


class SOFTNESS_OT_clear_ranking(Action, Operator):
    bl_label = "Clear Ranking"
    bl_description = "Empty the list, and delete the line-up"

    def act(self, context: Context) -> Sequence[str]:
        context.scene.softness.ranking.clear()
        remove_line_up(context.scene)
        end_one_scale(context.scene.softness, context)
        return []
