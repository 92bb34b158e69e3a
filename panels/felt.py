"""The sidebar's panels for felt."""

import numpy as np
from bpy.types import Context, Panel, UILayout

from ..scene.felt.live_grid import LiveGrid
from ..scene.felt.stack_preview import previews_in
from ..scene.side_by_side import box_corners
from ..scene.units import in_scene_units
from .widgets import InSidebar, active_group, paragraph, progress


def _lengths(layout: UILayout, context: Context, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(context.scene.softness, f"{name}_shown")


class SOFTNESS_PT_fabricate(InSidebar, Panel):
    bl_label = "Fabricate"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        _lengths(layout, context, "thickness")
        size = ""
        if group := active_group(context):
            size = f" ({in_scene_units(context.scene, np.ptp(box_corners(group.objects), axis=0).max())})"
        layout.prop(settings, "use_real_size", text=f"Real Size{size}")
        if not settings.use_real_size:
            _lengths(layout, context, "length")
        layout.operator("softness.preview_stack", icon="RENDERLAYERS")
        progress(layout, "felt_stack")
        if previews_in(context.scene):
            row = layout.row(align=True)
            row.prop(settings, "explode")
            row.operator("softness.remove_stack", text="", icon="TRASH")
        row = layout.row()
        row.scale_y = 1.3
        row.operator("softness.export_felt", icon="EXPORT")
        progress(layout, "felt")
        if settings.felt_notes:
            paragraph(layout.box(), context, settings.felt_notes)


class _InFabricate(InSidebar):
    bl_parent_id = "SOFTNESS_PT_fabricate"
    bl_options = {"DEFAULT_CLOSED"}


class SOFTNESS_PT_feel(_InFabricate, Panel):
    bl_label = "Feel"

    def draw(self, context: Context) -> None:
        layout, settings, shown = self.layout, context.scene.softness, LiveGrid.current(context)
        row = layout.row(align=True)
        row.operator("softness.hide_classes" if shown else "softness.show_classes", depress=bool(shown))
        row.operator("softness.clear_zones", text="", icon="TRASH")
        progress(layout, "felt_grid")
        layout.prop(settings, "classes")
        column, brush = layout.column(align=True), shown[0].brush if shown else None
        for number in range(1, settings.classes + 1):
            row = column.row(align=True)
            split = row.split(factor=0.45, align=True)
            split.label(text={1: "1 Hardest", settings.classes: f"{number} Softest"}.get(number, str(number)))
            split.prop(settings, f"treatment_{number}", text="")
            in_hand = bool(brush and brush.felt_class == number)
            row.operator("softness.draw_zones", text="", icon="BRUSH_DATA", depress=in_hand).felt_class = number
            if number < settings.classes and (shown or settings.limits):
                column.prop(settings, f"limit_{number}")
        if settings.limits:
            layout.operator("softness.automatic_limits")
        _lengths(layout, context, "margin", "bridge", "card_thickness")


class SOFTNESS_PT_stacking(_InFabricate, Panel):
    bl_label = "Stacking"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        layout.prop(settings, "stack_axis")
        if settings.stack_axis == "CUSTOM":
            layout.column().prop(settings, "stack_direction", text="")
        layout.prop(settings, "mirrored_pair")
        layout.prop(settings, "use_wall")
        if settings.use_wall:
            _lengths(layout, context, "wall")
        layout.prop(settings, "alignment")
        if settings.alignment != "NONE":
            _lengths(layout, context, "pin")


class SOFTNESS_PT_sheets(_InFabricate, Panel):
    bl_label = "Sheets"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        _lengths(layout, context, "sheet_width", "sheet_height")
        layout.prop(settings, "use_card_sheet")
        if settings.use_card_sheet:
            _lengths(layout, context, "card_width", "card_height")
        _lengths(layout, context, "gap", "kerf")
        layout.prop(settings, "paper")


PANELS = [SOFTNESS_PT_fabricate, SOFTNESS_PT_feel, SOFTNESS_PT_stacking, SOFTNESS_PT_sheets]
