"""The sidebar's panels for painting."""

from bpy.types import Context, Menu, Panel

from ..core.geometry.appearance import CUES
from ..core.maps.display import in_words
from ..scene import measures
from ..scene.blender.correction_layers import is_locked
from ..scene.fixing.session import FixSession
from ..scene.jobs.progress_bar import draw_progress_bar
from ..scene.maps.maps import has_map, is_painted, scale_ranges_of
from ..scene.maps.pointed import Pointed
from ..scene.teaching.session import TeachingSession
from .swatches import draw_swatches
from .visibility import opacity_setting, why_hidden
from .widgets import Folded, InSidebar, big_row, paragraph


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
        layout, settings, obj = self.layout, context.scene.softness, context.active_object
        if settings.measure:
            layout.menu("SOFTNESS_MT_measure", text=measures.name_of(settings.measure))
        if measures.is_missing(settings.measure):
            box = layout.box()
            paragraph(box, context, "This measure's file is missing. Open it from the menu above, or:")
            box.operator("softness.use_measure", text="Use the Bundled Measure").bundled = True
        row, locked = big_row(layout), bool(obj and obj.type == "MESH" and is_locked(obj.data))
        row.operator("softness.paint", icon="BRUSH_DATA")
        row.prop(settings, "show_map", text="", icon="HIDE_OFF" if settings.show_map else "HIDE_ON")
        row.operator(f"softness.{'un' * locked}lock_map", text="", icon=f"{'UN' * (not locked)}LOCKED", depress=locked)
        row.operator("softness.remove_map", text="", icon="TRASH")
        draw_progress_bar(layout)
        # A measure that gives only an order has no grades.
        if (
            has_grades := not (obj and obj.type == "MESH" and has_map(obj.data))
            or scale_ranges_of(obj.data)[0].absolute
        ):
            draw_swatches(layout, context)
        if reason := why_hidden(context):
            paragraph(box := layout.box(), context, reason)
            if not context.space_data.overlay.show_overlays:
                box.prop(context.space_data.overlay, "show_overlays", toggle=True)
        elif settings.show_map and (
            Pointed.softness is not None or (obj and obj.type == "MESH" and is_painted(obj.data))
        ):
            layout.prop(settings, opacity_setting(context))
            # The lines stay while the pointer is beside the shape, or the panels below would jump.
            if context.mode not in ("EDIT_MESH", "SCULPT") and not (TeachingSession.active or FixSession.active):
                column = layout.column(align=True)
                column.scale_y = 0.8
                value = "Point at the map" if Pointed.softness is None else in_words(Pointed.softness)
                column.label(text=value if has_grades else value.partition(",")[0], icon="EYEDROPPER")
                column.label(text=Pointed.words, icon="BLANK1")


class SOFTNESS_PT_options(Folded, Panel):
    bl_label = "Options"

    def draw(self, context: Context) -> None:
        settings = context.scene.softness
        self.layout.menu("SOFTNESS_MT_measure", text=measures.name_of(settings.measure))
        row = self.layout.row(align=True)
        for choice in ("SOFTNESS", "CONFIDENCE"):
            row.prop_enum(settings, "shows", choice)


class SOFTNESS_PT_cues(Folded, Panel):
    bl_label = "Cues"
    bl_parent_id = "SOFTNESS_PT_options"

    def draw(self, context: Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, align=True)
        for cue in CUES:
            grid.prop(context.scene.softness, f"use_{cue}", toggle=True)


class SOFTNESS_PT_colours(Folded, Panel):
    bl_label = "Scale and Colours"
    bl_parent_id = "SOFTNESS_PT_options"

    def draw(self, context: Context) -> None:
        for setting in ("scale", "colormap", "classes"):
            self.layout.prop(context.scene.softness, setting)


CLASSES = [SOFTNESS_MT_measure, SOFTNESS_MT_second_measure, SOFTNESS_PT_paint]
OPTIONS = [SOFTNESS_PT_options, SOFTNESS_PT_cues, SOFTNESS_PT_colours]
