"""The settings and results of comparing, as part of `scene.softness`."""

from bpy.props import FloatProperty, PointerProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.perception.metrics import METRICS
from ...core.perception.settings import METRIC
from ..blender.paths import PATH_OPTIONS
from ..blender.properties import property_for


class SoftnessDistances(PropertyGroup):
    """Of the last comparison."""

    title: StringProperty(name="Compared", description="The two shapes")


SoftnessDistances.__annotations__.update(
    {name: FloatProperty(name=metric.label, description=metric.description) for name, metric in METRICS.items()}
)


class PerceptionProperties:
    distances: PointerProperty(type=SoftnessDistances)
    lod_notes: StringProperty(name="LODs", description="What the last simplification made")
    study_folder: StringProperty(
        name="Study", description="The folder with a study and its answers", subtype="DIR_PATH", options=PATH_OPTIONS
    )
    participant: StringProperty(name="Name", description="A name or a code. The same one goes on where it left off")
    fit_metric: property_for(METRIC)
    felt_fits: StringProperty(name="Fits", description="Each stack's distance from its shape, as JSON")
