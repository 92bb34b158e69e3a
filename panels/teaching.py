"""The sidebar's panel for a shape's labels."""

import math

from bpy.types import Context, Panel

from ..core.errors import count_of
from ..core.labels.label import Label
from ..core.labels.pairs import Answer
from ..scene.labels import labels
from ..scene.teaching.conflicts import conflicts_of
from .found import active_group
from .widgets import Folded, paragraph

_ROWS_A_PAGE = 8
_SIGNS = {Answer.A: "softer than", Answer.B: "harder than", Answer.SAME: "as soft as"}


class SOFTNESS_PT_label_list(Folded, Panel):
    bl_label = ""
    bl_parent_id = "SOFTNESS_PT_fix"

    @staticmethod
    def _labels(context: Context) -> tuple[list[Label], dict[int, str]]:
        if not (group := active_group(context)) or not (found := labels.last_seen(group)):
            return [], {}
        return found, conflicts_of(group, found)

    def draw_header(self, context: Context) -> None:
        found, conflicts = self._labels(context)
        graded = len(labels.graded_ids(group)) if (group := active_group(context)) else 0
        to_check = sum(label.id in conflicts for label in found)
        self.layout.label(text=count_of(len(found) + graded, "label") + (f", {to_check} to check" if to_check else ""))

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        found, conflicts = self._labels(context)
        listed = sorted(found, key=lambda label: label.id in conflicts)[::-1]  # Conflicts first, then the newest.
        pages = max(1, math.ceil(len(listed) / _ROWS_A_PAGE))
        start = (min(settings.label_page, pages) - 1) * _ROWS_A_PAGE
        if not found and context.mode != "EDIT_MESH":
            paragraph(layout, context, "Press Teach, or select two vertices in Edit Mode.")
        if (group := active_group(context)) and (graded := labels.graded_ids(group)):
            row = layout.row(align=True)
            row.label(text=count_of(len(graded), "absolute answer"))
            row.operator("softness.delete_grades", text="", icon="X")
        column = layout.column(align=True)
        for label in listed[start : start + _ROWS_A_PAGE]:
            row = column.row(align=True)
            text = f"{label.a.spot.vertex} {_SIGNS[label.answer]} {label.b.spot.vertex}"
            if conflict := conflicts.get(label.id):
                row.alert, text = True, f"{label.a.spot.vertex}, {label.b.spot.vertex}: {conflict}"
            row.operator("softness.select_label", text=text).pair = str(label.id)
            row.operator("softness.delete_label", text="", icon="X").pair = str(label.id)
        if pages > 1:
            layout.prop(settings, "label_page", text=f"Page (of {pages})")
        row = layout.row(align=True)
        row.operator("softness.import_labels", text="Import", icon="IMPORT")
        row.operator("softness.export_labels", text="Export", icon="EXPORT")
        row.operator("softness.delete_labels", text="", icon="TRASH")
        row = layout.row(align=True)
        row.prop(settings, "personal_name", text="")
        row.operator("softness.train", text="Learn").measure = "PERSONAL"
        if settings.report:
            paragraph(layout, context, settings.report)
        layout.prop(settings, "show_labels")
        layout.prop(settings, "rater")


CLASSES = [SOFTNESS_PT_label_list]
