"""The sidebar's panels for training."""

from bpy.types import Context, Panel

from ..core.measures.kinds import KINDS
from .widgets import Folded, paragraph


class SOFTNESS_PT_train(Folded, Panel):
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
        paragraph(self.layout, context, context.scene.softness.report)


class SOFTNESS_PT_sources(Folded, Panel):
    bl_label = "Learn From"
    bl_parent_id = "SOFTNESS_PT_train"

    def draw(self, context: Context) -> None:
        self.layout.prop(context.scene.softness, "use_file_labels")
        self.layout.prop(context.scene.softness, "use_survey_labels")
        self.layout.prop(context.scene.softness, "labels_csv")


CLASSES = [SOFTNESS_PT_train, SOFTNESS_PT_sources]
