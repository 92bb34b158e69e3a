"""The Softness tab of the 3D viewport's sidebar."""

import math

from bpy.types import Context, Menu, Panel

from ..core.errors import count_of
from ..core.labels.label import Label
from ..core.labels.pairs import Answer
from ..core.measures.kinds import KINDS
from ..scene import labels, measures
from ..scene.label_notices import lost_notice, parted_notice
from ..scene.teaching import Session
from ..scene.troubles import troubles_of
from . import felt, perception, surveys, uses
from .widgets import Folded, InSidebar, active_group, paragraph, progress

_ROWS_A_PAGE = 8
_SIGNS = {Answer.A: "softer than", Answer.B: "harder than", Answer.SAME: "as soft as"}


class SOFTNESS_PT_label(InSidebar, Panel):
    bl_label = "Teach"

    def draw(self, context: Context) -> None:
        for notice in lost_notice():
            box = self.layout.box()
            paragraph(box, context, f"{notice}. Undo brings both back.")
            box.operator("softness.dismiss_lost")
        for notice in parted_notice():
            paragraph(self.layout.box(), context, f"{notice}. Select them, and press Join under Shape.")
        row = self.layout.row()
        row.scale_y = 1.3
        row.operator("softness.teach", icon="GREASEPENCIL")
        progress(self.layout, "prepare_teaching")
        if Session.active:
            paragraph(self.layout, context, "Which looks softer, A or B? The keys are in the status bar.")
            return
        where = "" if context.mode == "EDIT_MESH" else " in Edit Mode"
        paragraph(self.layout, context, f"Or select two vertices{where}. Which looks softer?")
        row = self.layout.row(align=True)
        for answer in Answer:
            row.operator("softness.label", text=answer.name.title()).answer = answer.name


class SOFTNESS_PT_label_list(Folded, Panel):
    bl_label = ""
    bl_parent_id = "SOFTNESS_PT_label"

    @staticmethod
    def _labels(context: Context) -> tuple[list[Label], dict[int, str]]:
        if not (group := active_group(context)):
            return [], {}
        found = labels.last_seen(group)
        return found, troubles_of(group, found)

    def draw_header(self, context: Context) -> None:
        found, troubles = self._labels(context)
        to_check = sum(label.id in troubles for label in found)
        self.layout.label(text=count_of(len(found), "label") + (f", {to_check} to check" if to_check else ""))

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        found, troubles = self._labels(context)
        listed = sorted(found, key=lambda label: label.id in troubles)[::-1]  # Troubled first, then the newest.
        pages = max(1, math.ceil(len(listed) / _ROWS_A_PAGE))
        start = (min(settings.label_page, pages) - 1) * _ROWS_A_PAGE
        column = layout.column(align=True)
        for label in listed[start : start + _ROWS_A_PAGE]:
            row = column.row(align=True)
            text = f"{label.a.spot.vertex} {_SIGNS[label.answer]} {label.b.spot.vertex}"
            if trouble := troubles.get(label.id):
                row.alert, text = True, f"{label.a.spot.vertex}, {label.b.spot.vertex}: {trouble}"
            row.operator("softness.select_label", text=text).pair = str(label.id)
            row.operator("softness.delete_label", text="", icon="X").pair = str(label.id)
        if pages > 1:
            layout.prop(settings, "label_page", text=f"Page (of {pages})")
        row = layout.row(align=True)
        row.operator("softness.import_labels", text="Import", icon="IMPORT")
        row.operator("softness.export_labels", text="Export", icon="EXPORT")
        row.operator("softness.delete_labels", text="", icon="TRASH")
        layout.prop(settings, "show_labels")
        layout.prop(settings, "rater")


class SOFTNESS_PT_train(InSidebar, Panel):
    bl_label = "Train"

    def draw(self, context: Context) -> None:
        row = self.layout.row(align=True)
        row.prop(context.scene.softness, "personal_name", text="")
        row.operator("softness.train", text="Learn").measure = "PERSONAL"
        column = self.layout.column(align=True)
        for kind in (kind for kind in KINDS.values() if kind.name != "personal"):
            row = column.row(align=True)
            row.enabled = kind.can_train
            text = f"Train {kind.name.title()}" if kind.can_train else f"{kind.name.title()} (needs the full zip)"
            row.operator("softness.train", text=text).measure = kind.name.upper()
        progress(self.layout, "train")
        paragraph(self.layout, context, context.scene.softness.report)


class SOFTNESS_PT_sources(Folded, Panel):
    bl_label = "Learn From"
    bl_parent_id = "SOFTNESS_PT_train"

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene.softness, "use_file_labels")
        self.layout.prop(context.scene.softness, "use_survey_labels")
        self.layout.prop(context.scene.softness, "labels_csv")


class _MeasureMenu:
    second = False

    def draw(self: Menu, _context: Context) -> None:
        choice = self.layout.operator("softness.use_measure", text=measures.name_of(""))
        choice.bundled, choice.second = True, self.second
        for path in measures.stored():
            choice = self.layout.operator("softness.use_measure", text=path.stem)
            choice.filepath, choice.second = str(path), self.second
        self.layout.separator()
        self.layout.operator_context = "INVOKE_DEFAULT"
        self.layout.operator("softness.use_measure", text="Open a File...", icon="FILEBROWSER").second = self.second
        if not self.second:
            self.layout.operator("softness.save_measure", text="Save a Copy...", icon="FILE_TICK")


class SOFTNESS_MT_measure(_MeasureMenu, Menu):
    bl_label = "Measure"
    bl_description = "The trained measure that paints and cuts"


class SOFTNESS_MT_second_measure(_MeasureMenu, Menu):
    bl_label = "Second Measure"
    bl_description = "A measure to show beside the active one"
    second = True


class SOFTNESS_PT_paint(InSidebar, Panel):
    bl_label = "Paint"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        layout.menu("SOFTNESS_MT_measure", text=measures.name_of(settings.measure))
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("softness.paint", icon="BRUSH_DATA")
        row.prop(settings, "show_map", text="", icon="HIDE_OFF" if settings.show_map else "HIDE_ON")
        row.operator("softness.remove_map", text="", icon="TRASH")
        progress(layout, "paint")
        row = layout.row(align=True)
        for choice in ("SOFTNESS", "CONFIDENCE"):
            row.prop_enum(settings, "shows", choice)
        layout.operator("softness.press", icon="VIEW_PAN")


class SOFTNESS_PT_colours(Folded, Panel):
    bl_label = "Scale and Colours"
    bl_parent_id = "SOFTNESS_PT_paint"

    def draw(self, context: Context) -> None:
        for setting in ("scale", "colormap", "classes"):
            self.layout.prop(context.scene.softness, setting)


class SOFTNESS_PT_side_by_side(Folded, Panel):
    bl_label = "Compare Measures"
    bl_parent_id = "SOFTNESS_PT_paint"

    def draw(self, context: Context) -> None:
        name = measures.name_of(context.scene.softness.second_measure)
        self.layout.menu("SOFTNESS_MT_second_measure", text=name)
        self.layout.operator("softness.side_by_side")


class SOFTNESS_PT_shape(Folded, Panel):
    bl_label = "Shape"

    def draw(self, context: Context) -> None:
        if group := active_group(context):
            paragraph(self.layout, context, f"{group.name}: {count_of(len(group.objects), 'object')}")
            column = self.layout.box().column(align=True)
            for obj in group.objects[:_ROWS_A_PAGE]:
                column.label(text=obj.name, icon="OUTLINER_OB_MESH")
            if len(group.objects) > _ROWS_A_PAGE:
                column.label(text=f"and {len(group.objects) - _ROWS_A_PAGE} more")
        row = self.layout.row(align=True)
        row.operator("softness.join_shapes")
        row.operator("softness.split_shapes")
        self.layout.prop(context.scene.softness, "up_axis")


class SOFTNESS_PT_remove(Folded, Panel):
    bl_label = "Clean Up"

    def draw(self, _context: Context) -> None:
        self.layout.operator("softness.remove_all", icon="TRASH")


CLASSES = [
    SOFTNESS_MT_measure,
    SOFTNESS_MT_second_measure,
    SOFTNESS_PT_paint,
    SOFTNESS_PT_colours,
    SOFTNESS_PT_side_by_side,
    SOFTNESS_PT_label,
    SOFTNESS_PT_label_list,
    *felt.PANELS,
    *uses.CLASSES,
    SOFTNESS_PT_train,
    SOFTNESS_PT_sources,
    *surveys.PANELS,
    *perception.PANELS,
    SOFTNESS_PT_shape,
    SOFTNESS_PT_remove,
]
