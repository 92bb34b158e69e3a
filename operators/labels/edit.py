"""Recording, finding and deleting labels."""

from collections.abc import Sequence

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Operator, OperatorProperties

from ...core.errors import SoftnessError, count_of
from ...core.labels.label import DEFAULT_RATER, Label, Place
from ...core.labels.pairs import Answer
from ...core.labels.spots import Spot
from ...scene.labels import labels
from ...scene.labels.notices import dismiss_lost
from ...scene.labels.selection import picked_pair, select_pair, selected_count
from ...scene.shapes.groups import Group, groups_of
from ...scene.shapes.reading import refresh
from ..framework import needs
from ..framework.base import Action

ANSWERS = {"A": "A is softer", "B": "B is softer", "SAME": "A and B are equally soft"}


class SOFTNESS_OT_label(Action, Operator):
    bl_label = "Label Softness"

    answer: EnumProperty(
        name="Answer",
        description="Which vertex is softer",
        items=[(answer, text, text) for answer, text in ANSWERS.items()],
    )

    @classmethod
    def description(cls, _context: Context, properties: OperatorProperties) -> str:
        return f"Record that {ANSWERS[properties.answer]}. A is the vertex that you selected first"

    requires = [needs.that(lambda context: context.mode == "EDIT_MESH", "Select two vertices in Edit Mode")]

    def act(self, context: Context) -> Sequence[str]:
        if not (pair := picked_pair(context)):
            raise SoftnessError(f"Select two vertices at different places ({selected_count(context):,} selected)")
        groups = groups_of(context, [picked.obj for picked in pair])
        if len(groups) > 1:
            names = " and ".join(picked.obj.name for picked in pair)
            raise SoftnessError(f"{names} are separate shapes. To compare them, press Join under Options > Shape")
        owners = groups[0].meshes
        a, b = (Place(owners[end.obj.data].name_full, Spot.at_vertex(end.vertex, end.position)) for end in pair)
        label = Label(a, b, Answer[self.answer], context.scene.softness.rater.strip() or DEFAULT_RATER)

        refresh(groups)
        earlier = [
            old for old in labels.last_seen(groups[0]) if old.rater == label.rater and {*old.points} == {*label.points}
        ]
        for old in earlier:
            turned = old.points != label.points and label.answer != Answer.SAME
            labels.revise(old.id, Answer(1 - label.answer) if turned else label.answer)
        if not earlier:
            labels.change(groups, add=[label])
        return [ANSWERS[self.answer] + (", in place of your earlier answer" if earlier else "")]


class _OnActiveShape(Action):
    requires = [needs.that(lambda context: context.active_object, "Select a mesh")]

    @staticmethod
    def refreshed(context: Context) -> tuple[list[Group], dict[str, Label]]:
        """The active shape, in a list, and its up-to-date labels by their ids as text."""
        groups = groups_of(context, [context.active_object])
        return groups, {str(label.id): label for found in labels.labels_of(groups).values() for label in found}


class SOFTNESS_OT_select_label(_OnActiveShape, Operator):
    bl_label = "Select Label"
    bl_description = "Select this label's two vertices in Edit Mode"
    bl_options = {"UNDO", "INTERNAL"}

    pair: StringProperty()

    def act(self, context: Context) -> Sequence[str]:
        if not (label := self.refreshed(context)[1].get(self.pair)):
            raise SoftnessError("That label is no longer on the shape")
        select_pair(context, label)
        return []


class SOFTNESS_OT_delete_label(_OnActiveShape, Operator):
    bl_label = "Delete Label"
    bl_description = "Delete this label"
    bl_options = {"UNDO", "INTERNAL"}

    pair: StringProperty()

    def act(self, context: Context) -> Sequence[str]:
        if label := self.refreshed(context)[1].get(self.pair):
            labels.revise(label.id, None)
        return []


class SOFTNESS_OT_delete_labels(_OnActiveShape, Operator):
    bl_label = "Delete All Labels of This Shape"
    bl_description = "Delete every label of the active shape. A duplicate of it keeps its own"

    def invoke(self, context: Context, event: Event) -> set[str]:
        return context.window_manager.invoke_confirm(self, event)

    def act(self, context: Context) -> Sequence[str]:
        groups, found = self.refreshed(context)
        labels.change(groups, delete={label.id for label in found.values()})
        return [f"Deleted {count_of(len(found), 'label')}"]


class SOFTNESS_OT_delete_grades(_OnActiveShape, Operator):
    bl_label = "Delete Absolute Answers"
    bl_description = "Delete the active shape's answers of how soft a place is. Its pairs stay"

    def act(self, context: Context) -> Sequence[str]:
        for group in self.refreshed(context)[0]:
            labels.change_grades(group, delete={each for each, _ in labels.graded_ids(group)})
        return []


class SOFTNESS_OT_dismiss_lost(Action, Operator):
    bl_label = "Dismiss"
    bl_description = "Hide this notice. To get the labels back, undo the edit instead"
    bl_options = {"UNDO", "INTERNAL"}

    def act(self, context: Context) -> Sequence[str]:
        dismiss_lost()
        return []
