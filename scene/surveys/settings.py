"""The settings of surveys, as part of `scene.softness`."""

from bpy.props import StringProperty
from bpy.types import PropertyGroup

from ...core.errors import SoftnessError
from ...core.surveys.marking import remembered_most_wrong
from ...core.surveys.settings import BASE_URL, MOST_WRONG
from ..blender.paths import PATH_OPTIONS, absolute
from ..blender.properties import property_for

_CHOSEN = "most_wrong"


def chosen_most_wrong(settings: PropertyGroup) -> int | None:
    """The limit that the artist has set and no survey has been marked by yet. Without one, the survey's own holds."""
    return None if (chosen := settings.get(_CHOSEN)) is None else int(chosen)


def forget_most_wrong(settings: PropertyGroup, marked_by: int | None) -> None:
    """From now on the survey remembers it, so that the command and the sidebar cannot differ."""
    if chosen_most_wrong(settings) == marked_by:
        settings.pop(_CHOSEN, None)


def _get_most_wrong(settings: PropertyGroup) -> int:
    if (chosen := chosen_most_wrong(settings)) is not None:
        return chosen
    try:
        return remembered_most_wrong(absolute(settings.survey_folder))
    except (SoftnessError, OSError):  # Whatever marks the answers will name the cause.
        return MOST_WRONG.default


def _set_most_wrong(settings: PropertyGroup, value: int) -> None:
    settings[_CHOSEN] = value


class SurveyProperties:
    survey_folder: StringProperty(
        name="Survey", description="The folder with a survey and its answers", subtype="DIR_PATH", options=PATH_OPTIONS
    )
    base_url: property_for(BASE_URL)
    most_wrong: property_for(MOST_WRONG, get=_get_most_wrong, set=_set_most_wrong)
    visitor: StringProperty(name="Rater", description="A name or a code for the person who answers or ranks")
    survey_notes: StringProperty(name="Results", description="What the last import or check found")
    ndcg_notes: StringProperty(name="NDCG", description="Each rater's ranked points against the map")
