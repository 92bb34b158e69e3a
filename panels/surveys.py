"""The sidebar's panels for asking other people."""

from bpy.types import Context, Panel

from .widgets import Folded, paragraph


class SOFTNESS_PT_survey(Folded, Panel):
    bl_label = "Ask Other People"
    bl_parent_id = "SOFTNESS_PT_research"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        layout.operator("softness.export_survey", icon="URL")
        layout.prop(settings, "survey_folder")
        row = layout.row(align=True)
        row.operator("softness.import_answers", icon="IMPORT")
        row.operator("softness.tally_answers")
        layout.prop(settings, "most_wrong")
        layout.operator("softness.evaluate_on_survey")
        if settings.survey_notes:
            paragraph(layout.box(), context, settings.survey_notes)


class SOFTNESS_PT_in_person(Folded, Panel):
    bl_label = "In Person"
    bl_parent_id = "SOFTNESS_PT_survey"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        layout.prop(settings, "visitor")
        layout.operator("softness.ask_in_person", icon="PLAY")
        paragraph(layout, context, "Or rank points in Edit Mode, from the softest:")
        row = layout.row(align=True)
        row.operator("softness.rank_points")
        row.operator("softness.score_rankings")
        row.operator("softness.clear_point_ranking", text="", icon="TRASH")
        if settings.ndcg_notes:
            paragraph(layout.box(), context, settings.ndcg_notes)


class SOFTNESS_PT_turk(Folded, Panel):
    bl_label = "Mechanical Turk"
    bl_parent_id = "SOFTNESS_PT_survey"

    def draw(self, context: Context) -> None:
        self.layout.label(text="The pictures' address:")
        self.layout.prop(context.scene.softness, "base_url", text="")
        self.layout.operator("softness.export_turk", text="Write Its Files")


CLASSES = [SOFTNESS_PT_survey, SOFTNESS_PT_in_person, SOFTNESS_PT_turk]
