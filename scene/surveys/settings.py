"""The settings of surveys, as part of `scene.softness`."""

from bpy.props import IntProperty, StringProperty

from ...core.surveys.survey import CONTROLS, MOST_WRONG
from ..paths import PATH_OPTIONS


class SurveyProperties:
    survey_folder: StringProperty(
        name="Survey", description="The folder with a survey and its answers", subtype="DIR_PATH", options=PATH_OPTIONS
    )
    base_url: StringProperty(
        name="Pictures at", description="The https:// address to which you upload the survey's pictures"
    )
    most_wrong: IntProperty(
        name="Controls Allowed Wrong",
        description="A batch with more of its five controls wrong is rejected",
        default=MOST_WRONG,
        min=0,
        max=CONTROLS,
    )
    visitor: StringProperty(name="Rater", description="A name or a code for the person who answers or ranks")
    survey_notes: StringProperty(name="Results", description="What the last import or check found")
    ndcg_notes: StringProperty(name="NDCG", description="Each rater's ranking against the map")
