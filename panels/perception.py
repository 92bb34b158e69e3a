"""The sidebar's panels for comparing shapes, and the study."""

from bpy.types import Context, Panel

from ..core.perception.metrics import METRICS
from ..scene.blender.units import distance_text
from .widgets import Folded, paragraph


class SOFTNESS_PT_distance(Folded, Panel):
    bl_label = "Compare Shapes"
    bl_parent_id = "SOFTNESS_PT_research"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        layout.operator("softness.compare")
        if settings.distances.title:
            paragraph(box := layout.box(), context, settings.distances.title)
            box.prop_enum(settings, "shows", "DIFFERENCE", text="Show Difference")
            column = box.column(align=True)
            for name, metric in METRICS.items():
                row = column.split(factor=0.55)
                row.label(text=metric.label)
                row.label(text=distance_text(context.scene, name, getattr(settings.distances, name)))


class SOFTNESS_PT_study(Folded, Panel):
    bl_label = "Bisection Study"
    bl_parent_id = "SOFTNESS_PT_research"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        row = layout.row(align=True)
        row.operator("softness.make_study")
        row.operator("softness.export_palette", text="Palette")
        layout.prop(settings, "study_folder")
        layout.prop(settings, "participant")
        layout.operator("softness.sit_study", icon="PLAY")
        row = layout.row(align=True)
        row.operator("softness.merge_answers")
        row.operator("softness.report_study")


CLASSES = [SOFTNESS_PT_distance, SOFTNESS_PT_study]
