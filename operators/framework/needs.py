"""What an operator may require. Each gives the reason why its button is disabled, or None."""

from collections.abc import Callable

from bpy.types import Context

from ...scene.labels.selection import selected_count

Need = Callable[[Context], str | None]


def that(holds: Callable[[Context], object], otherwise: str) -> Need:
    """The need for `holds` to be true, with what to tell the artist otherwise."""
    return lambda context: None if holds(context) else otherwise


def setting(name: str, otherwise: str) -> Need:
    """The need for one of the scene's settings not to be empty."""
    return that(lambda context: getattr(context.scene.softness, name), otherwise)


def _has_selection(context: Context) -> bool:
    """Blender goes through the whole scene for the selection, and most buttons ask at each redraw."""
    active = context.active_object
    return bool((active and active.select_get()) or context.mode == "EDIT_MESH" or context.selected_objects)


selection = that(_has_selection, "Select a mesh")
vertices = that(lambda context: context.mode == "EDIT_MESH" and selected_count(context), "Select vertices in Edit Mode")
viewport = that(lambda context: context.area and context.area.type == "VIEW_3D", "This needs a 3D viewport")
rater = that(lambda context: context.scene.softness.visitor.strip(), "Name the rater")
study = setting("study_folder", "Make a study, or choose a study's folder")
survey = setting("survey_folder", "Make a survey, or choose a survey's folder")
