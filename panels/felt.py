"""The sidebar's panels for felt and printing."""

import numpy as np
from bpy.types import Context, Panel, UILayout

from ..scene.blender.side_by_side import box_corners
from ..scene.blender.units import in_scene_units
from ..scene.blender.until_changed import kept
from ..scene.felt.live_grid import LiveGrid
from ..scene.felt.settings import likeness_table
from ..scene.felt.stack_preview import previews_in
from .found import active_group
from .widgets import Folded, InSidebar, paragraph


def _lengths(layout: UILayout, context: Context, *names: str) -> None:
    column = layout.column(align=True)
    for name in names:
        column.prop(context.scene.softness, f"{name}_shown")


def _real_size(context: Context) -> str:
    if not (group := active_group(context)):
        return "Real Size"
    return f"Real Size ({in_scene_units(context.scene, np.ptp(box_corners(group.objects), axis=0).max())})"


class SOFTNESS_PT_make(InSidebar, Panel):
    bl_label = "Make"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        layout.prop(settings, "use_real_size", text=kept(context, _real_size, context.scene.frame_current))
        if not settings.use_real_size:
            _lengths(layout, context, "length")
        row = layout.row(align=True)
        row.operator("softness.export_felt", text="Felt", icon="EXPORT")
        row.operator("softness.export_print", text="3D Print", icon="EXPORT")
        if settings.felt_notes:
            paragraph(layout.box(), context, settings.felt_notes)


class SOFTNESS_PT_fabricate(Folded, Panel):
    bl_label = "Felt"
    bl_parent_id = "SOFTNESS_PT_make"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        _lengths(layout, context, "thickness")
        if not settings.use_real_size:
            layout.prop(settings, "keep_thin_parts")
        column = layout.column(align=True)
        column.operator("softness.preview_stack", icon="RENDERLAYERS")
        column.operator("softness.preview_feel", icon="VIEW_PAN")
        if previews := previews_in(context.scene):
            row = layout.row(align=True)
            if is_stack := bool(previews[0].data.shape_keys):
                row.prop(settings, "explode")
            row.operator("softness.remove_stack", text="" if is_stack else "Remove Preview", icon="TRASH")


class _InFabricate(Folded):
    bl_parent_id = "SOFTNESS_PT_fabricate"


class SOFTNESS_PT_feel(_InFabricate, Panel):
    bl_label = "Feel"

    def draw(self, context: Context) -> None:
        layout, settings, shown = self.layout, context.scene.softness, LiveGrid.current(context)
        row = layout.row(align=True)
        row.operator("softness.hide_classes" if shown else "softness.show_classes", depress=bool(shown))
        row.operator("softness.clear_zones", text="", icon="TRASH")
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
        _lengths(layout, context, "margin", "bridge")


class SOFTNESS_PT_materials(_InFabricate, Panel):
    bl_label = "Materials"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        for switch, thickness in (
            ("has_card", "card_thickness"),
            ("has_foam", "foam_thickness"),
            ("use_cover", "cover"),
        ):
            layout.prop(settings, switch)
            if getattr(settings, switch):
                _lengths(layout, context, thickness)
        layout.label(text="How far the coupon sank, in mm:")
        layout.prop(settings, "sank", text="", placeholder="felt 1.6, S65 6")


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


class SOFTNESS_PT_likeness(_InFabricate, Panel):
    bl_label = "Likeness"

    def draw(self, context: Context) -> None:
        layout, settings, group = self.layout, context.scene.softness, active_group(context)
        layout.prop(settings, "fit_metric")
        layout.operator("softness.felt_fits")
        fits, change = likeness_table(context, group) if group else ([], None)
        if not fits:
            return
        paragraph(
            layout, context, f"{change}: try again." if change else "Lower is nearer the shape. Click one to use it."
        )
        axis = settings.up_axis if settings.stack_axis == "UP" else settings.stack_axis
        grid = layout.grid_flow(row_major=True, columns=4, even_columns=True, align=True)
        grid.enabled = not change
        for heading in ("Felt", "X", "Y", "Z"):
            grid.label(text=heading)
        for fit in fits:
            if fit["axis"] == "X":
                grid.label(text=f"{fit['thickness']:g} mm")
            made, cell = not isinstance(fit["distance"], str), grid.row(align=True)
            cell.enabled = made
            text = f"{fit['distance']:.3f}"[:5] if made else "-"
            in_use = fit["axis"] == axis and abs(fit["thickness"] - settings.thickness) < 1e-3
            button = cell.operator("softness.use_fit", text=text, depress=in_use)
            button.axis, button.thickness = fit["axis"], fit["thickness"]
            button.obstacle_text = "" if made else fit["distance"]


class SOFTNESS_PT_sheets(_InFabricate, Panel):
    bl_label = "Sheets"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        layout.prop(settings, "cutter")
        _lengths(layout, context, "sheet_width", "sheet_height")
        for material in ("card", "foam")[: 1 + settings.has_foam]:
            layout.prop(settings, f"use_{material}_sheet")
            if getattr(settings, f"use_{material}_sheet"):
                _lengths(layout, context, f"{material}_width", f"{material}_height")
        _lengths(layout, context, "gap", "kerf")
        layout.prop(settings, "paper")


class SOFTNESS_PT_printing(Folded, Panel):
    bl_label = "3D Print"
    bl_parent_id = "SOFTNESS_PT_make"

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.prop(context.scene.softness, "firm_infill")
        column.prop(context.scene.softness, "soft_infill")


CLASSES = [
    SOFTNESS_PT_make,
    SOFTNESS_PT_fabricate,
    SOFTNESS_PT_feel,
    SOFTNESS_PT_materials,
    SOFTNESS_PT_stacking,
    SOFTNESS_PT_likeness,
    SOFTNESS_PT_sheets,
    SOFTNESS_PT_printing,
]
