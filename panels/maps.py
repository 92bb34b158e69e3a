"""The sidebar's panels for painting."""

from bpy.types import Context, Menu, Panel

from ..core.geometry.appearance import CUES
from ..scene import measures
from ..scene.jobs.progress_bar import draw_progress_bar
from ..scene.maps.pointed import Pointed, has_cues
from .widgets import Folded, InSidebar, paragraph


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
        if measures.is_missing(settings.measure):
            box = layout.box()
            paragraph(box, context, "This measure's file is missing. Open it from the menu above, or:")
            box.operator("softness.use_measure", text="Use the Bundled Measure").bundled = True
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("softness.paint", icon="BRUSH_DATA")
        row.prop(settings, "show_map", text="", icon="HIDE_OFF" if settings.show_map else "HIDE_ON")
        row.operator("softness.remove_map", text="", icon="TRASH")
        draw_progress_bar(layout)
        row = layout.row(align=True)
        for choice in ("SOFTNESS", "CONFIDENCE"):
            row.prop_enum(settings, "shows", choice)
        layout.operator("softness.press", icon="VIEW_PAN")
        # The line stays while the pointer is beside the shape, or the panels below would jump.
        if settings.show_map and (Pointed.words or (context.active_object and has_cues(context.active_object))):
            layout.label(text=Pointed.words or "Point at a part for its cue", icon="EYEDROPPER")


class SOFTNESS_PT_cues(Folded, Panel):
    bl_label = "Cues"
    bl_parent_id = "SOFTNESS_PT_paint"

    def draw(self, context: Context) -> None:
        grid = self.layout.grid_flow(row_major=True, columns=2, align=True)
        for cue in CUES:
            grid.prop(context.scene.softness, f"use_{cue}", toggle=True)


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


CLASSES = [
    SOFTNESS_MT_measure,
    SOFTNESS_MT_second_measure,
    SOFTNESS_PT_paint,
    SOFTNESS_PT_cues,
    SOFTNESS_PT_colours,
    SOFTNESS_PT_side_by_side,
]
