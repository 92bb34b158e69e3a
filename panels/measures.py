"""The sidebar's panels for research: training the paper's measures, and comparing two."""

from bpy.types import Context, Panel

from ..core.measures.kinds import KINDS
from ..scene.measures import name_of
from .widgets import Folded, paragraph


class SOFTNESS_PT_research(Folded, Panel):
    bl_label = "Research"

    def draw(self, context: Context) -> None:
        paragraph(self.layout, context, "The papers' measures, surveys and studies.")


class SOFTNESS_PT_train(Folded, Panel):
    bl_label = "Train"
    bl_parent_id = "SOFTNESS_PT_research"

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        for kind in (kind for kind in KINDS.values() if kind.name != "personal"):
            row = column.row(align=True)
            row.enabled = kind.can_train
            text = f"Train {kind.name.title()}" if kind.can_train else f"{kind.name.title()} (needs the full zip)"
            row.operator("softness.train", text=text).measure = kind.name.upper()
        paragraph(self.layout, context, context.scene.softness.report)


class SOFTNESS_PT_sources(Folded, Panel):
    bl_label = "Learn From"
    bl_parent_id = "SOFTNESS_PT_train"

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene.softness, "use_file_labels")
        self.layout.prop(context.scene.softness, "use_survey_labels")
        self.layout.prop(context.scene.softness, "labels_csv")


class SOFTNESS_PT_side_by_side(Folded, Panel):
    bl_label = "Compare Measures"
    bl_parent_id = "SOFTNESS_PT_research"

    def draw(self, context: Context) -> None:
        self.layout.menu("SOFTNESS_MT_second_measure", text=name_of(context.scene.softness.second_measure))
        self.layout.operator("softness.side_by_side")


CLASSES = [SOFTNESS_PT_research, SOFTNESS_PT_train, SOFTNESS_PT_sources, SOFTNESS_PT_side_by_side]
