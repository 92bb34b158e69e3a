"""The sidebar's panels for fixing a map."""

from bpy.types import Context, Panel, UILayout

from ..core.labels.pairs import Answer
from ..scene.fixing.session import FixSession
from ..scene.fixing.settings import paint_settings
from ..scene.maps.material_table import material_rows
from ..scene.shapes.groups import groups_of
from ..scene.teaching.session import TeachingSession
from .found import lost_notice, parted_notice
from .swatches import swatch
from .widgets import Folded, InSidebar, paragraph

_MOST_MATERIALS = 12


class SOFTNESS_PT_fix(InSidebar, Panel):
    bl_label = "Fix"

    def draw(self, context: Context) -> None:
        layout, tool = self.layout, FixSession.active and FixSession.active.tool
        for notice in lost_notice(context):
            box = layout.box()
            paragraph(box, context, f"{notice}. Undo brings both back.")
            box.operator("softness.dismiss_lost")
        for notice in parted_notice(context):
            paragraph(layout.box(), context, f"{notice}. Select them, and press Join under Options > Shape.")
        column = layout.column(align=True)
        column.operator("softness.click_parts", icon="RESTRICT_SELECT_OFF", depress=tool == "Click a Part")
        row = column.row(align=True)
        row.operator("softness.brush", icon="BRUSH_DATA", depress=tool == "Brush")
        row.operator("softness.teach", icon="GREASEPENCIL", depress=bool(TeachingSession.active))
        if tool:
            (_draw_brush if tool == "Brush" else _draw_parts)(layout, context)
        elif TeachingSession.active:
            paragraph(
                layout, context, "Which looks softer, A or B? Or click a place, and press 1 (rigid) to 5 (pillow)."
            )
        elif context.mode == "EDIT_MESH":
            paragraph(layout, context, "Select two vertices. Which looks softer?")
            row = layout.row(align=True)
            for answer in Answer:
                row.operator("softness.label", text=answer.name.title()).answer = answer.name


def _draw_parts(layout: UILayout, context: Context) -> None:
    paragraph(layout, context, "Point at a part. Press 1 (rigid) to 5 (pillow), or drag sideways.")
    row = layout.row(align=True)
    row.prop(context.scene.softness, "part_reach", text="")
    row.prop(context.scene.softness, "use_twins", toggle=True)


def _draw_brush(layout: UILayout, context: Context) -> None:
    layout.grid_flow(row_major=True, columns=2, align=True).prop(context.scene.softness, "brush", expand=True)
    column = layout.column(align=True)
    for setting in ("size", "strength"):
        column.prop(paint_settings(context), setting, slider=True)
    if (obj := context.active_object) and obj.type == "MESH":
        row = layout.row(align=True)
        row.label(icon="MOD_MIRROR")
        for axis in "xyz":
            row.prop(obj.data, f"use_mirror_{axis}", text=axis.upper(), toggle=True)


class SOFTNESS_PT_by_material(Folded, Panel):
    bl_label = "By Material"
    bl_parent_id = "SOFTNESS_PT_fix"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        if not (rows := material_rows(context, groups_of(context, context.selected_objects))):
            paragraph(layout, context, "Select a shape that has materials.")
        pages, column = -(-len(rows) // _MOST_MATERIALS), layout.column(align=True)
        start = max(min(settings.material_page, pages) - 1, 0) * _MOST_MATERIALS
        for material, measured, override in rows[start : start + _MOST_MATERIALS]:
            left = (split := column.split(factor=0.72, align=True)).split(factor=0.76, align=True)
            shown = measured if override is None else override
            left.label(text=material.name, icon_value=0 if shown is None else swatch(context, shown))
            (cell := left.row()).label(text="" if measured is None else f"{measured:.2f}")
            cell.active, right = override is None, split.row(align=True)
            text = "Set" if override is None else f"{override:.2f}"
            button = right.operator("softness.set_material_softness", text=text, depress=override is not None)
            button.material, button.value = material.name_full, settings.correction if shown is None else shown
            if override is not None:
                right.operator("softness.clear_material_softness", text="", icon="X").material = material.name_full
        if pages > 1:
            layout.prop(settings, "material_page", text=f"Page (of {pages})")


class SOFTNESS_PT_correct(Folded, Panel):
    bl_label = "By Selection"
    bl_parent_id = "SOFTNESS_PT_fix"

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.prop(context.scene.softness, "correction")
        row = column.row(align=True)
        row.operator("softness.set_softness").value = context.scene.softness.correction
        row.operator("softness.smooth_softness")
        row.operator("softness.clear_corrections")
        self.layout.operator("softness.softness_from_group", icon="GROUP_VERTEX")


CLASSES = [SOFTNESS_PT_fix, SOFTNESS_PT_by_material, SOFTNESS_PT_correct]
