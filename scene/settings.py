"""The add-on's settings, saved with each scene."""

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, PropertyGroup, Scene

from ..core.labels.label import DEFAULT_RATER
from ..core.maps.settings import CLASSES, COLORMAP, SCALE, UP
from ..core.measures.settings import USE_CUE
from .blender.paths import PATH_OPTIONS
from .blender.properties import property_for
from .felt.settings import FeltProperties, adapt_to_classes
from .fixing.settings import FixProperties
from .maps.difference import has_difference
from .maps.maps import restyle, show_on_one_scale
from .perception.settings import PerceptionProperties, SoftnessDistances
from .ranking.settings import RankingProperties, SoftnessRanked
from .surveys.settings import SurveyProperties

_FACTOR = {"min": 0, "max": 1, "subtype": "FACTOR"}


def _restyle(settings: "SoftnessSettings", context: Context) -> None:
    for mesh in {obj.data for obj in context.scene.objects if obj.type == "MESH"}:
        restyle(mesh, settings)
        if has_difference(mesh):
            mesh.update_tag()


def end_one_scale(settings: "SoftnessSettings", context: Context) -> None:
    """Ranked shapes go by the Scale setting again."""
    for obj in context.scene.objects:
        if obj.type == "MESH":
            show_on_one_scale(obj.data, settings, False)


def _change_scale(settings: "SoftnessSettings", context: Context) -> None:
    end_one_scale(settings, context)
    _restyle(settings, context)


def _change_classes(settings: "SoftnessSettings", context: Context) -> None:
    adapt_to_classes(settings)
    _restyle(settings, context)


class SoftnessSettings(
    FeltProperties, FixProperties, PerceptionProperties, SurveyProperties, RankingProperties, PropertyGroup
):
    rater: StringProperty(name="Rater", description="The name recorded with new labels", default=DEFAULT_RATER)
    show_labels: BoolProperty(
        name="Show Labels", description="Draw the recorded pairs in Edit Mode and while teaching", default=True
    )
    deleted_labels: StringProperty(description="Their ids as JSON, for a personal measure to forget")
    label_page: IntProperty(name="Page", description="Which page of the list to show", default=1, min=1)

    use_file_labels: BoolProperty(
        name="Labels in This File", description="Learn from the labels of every shape in the scene", default=True
    )
    use_survey_labels: BoolProperty(
        name="The Survey's Answers", description="Learn from the accepted answers of the survey under Ask Other People"
    )
    labels_csv: StringProperty(
        name="CSV",
        description="Also learn from this labels file, without importing it. Its shapes must be in the scene",
        subtype="FILE_PATH",
        options=PATH_OPTIONS,
    )
    personal_name: StringProperty(
        name="Name", description="The personal measure to make, or to add this file's labels to", default="My taste"
    )
    report: StringProperty(name="Report", description="What the last training found")

    measure: StringProperty(
        name="Measure",
        description="The trained measure that paints and cuts; empty for the bundled one",
        subtype="FILE_PATH",
        options=PATH_OPTIONS,
    )
    second_measure: StringProperty(
        name="Second Measure", description="A measure to show beside it", subtype="FILE_PATH", options=PATH_OPTIONS
    )
    not_for_export: StringProperty(description="Keeps these settings out of a glTF", subtype="BYTE_STRING")
    path_keys: StringProperty(description="By which the saved file finds its measures and folders again, as JSON")
    use_form: property_for(USE_CUE["form"])
    use_materials: property_for(USE_CUE["materials"])
    use_names: property_for(USE_CUE["names"])
    use_looks: property_for(USE_CUE["looks"])
    show_map: BoolProperty(name="Show Map", description="Draw the map over painted objects", default=True)
    opacity: FloatProperty(name="Opacity", description="Of the map in Object and Pose Mode", default=1, **_FACTOR)
    working_opacity: FloatProperty(
        name="Opacity", description="Of the map while you edit, paint, sculpt or teach", default=0.5, **_FACTOR
    )
    shows: EnumProperty(
        name="Show",
        description="What the colours stand for",
        items=[
            ("SOFTNESS", "Softness", "How soft each point looks"),
            ("CONFIDENCE", "Confidence", "How sure the measure is of each point"),
            ("DIFFERENCE", "Difference", "How far each point is from the shape that it was last compared with"),
        ],
        update=_restyle,
    )
    scale: property_for(SCALE, update=_change_scale)
    up_axis: property_for(UP)
    colormap: property_for(COLORMAP, update=_restyle)
    classes: property_for(CLASSES, update=_change_classes)


_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [SoftnessDistances, SoftnessRanked, SoftnessSettings]
)


def register() -> None:
    _register_classes()
    Scene.softness = PointerProperty(type=SoftnessSettings)


def unregister() -> None:
    del Scene.softness
    _unregister_classes()
