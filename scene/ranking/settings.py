"""The ranking of shapes, and the settings for using a map, as part of `scene.softness`."""

from bpy.props import CollectionProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ...core.maps.settings import CORRECTION
from ..blender.properties import property_for
from ..shapes.groups import all_groups
from ..shapes.selected import select_groups


def _select_ranked(settings: PropertyGroup, context: Context) -> None:
    if context.mode == "OBJECT" and 0 <= settings.ranked_index < len(settings.ranking):
        name = settings.ranking[settings.ranked_index].name
        select_groups(context, [group for group in all_groups(context) if group.name == name])


class SoftnessRanked(PropertyGroup):
    name: StringProperty(name="Shape", description="The shape's name")
    softness: FloatProperty(name="Softness", description="The mean score of its surface, by area")


class RankingProperties:
    ranking: CollectionProperty(
        type=SoftnessRanked, name="Ranking", description="Shapes from the hardest to the softest"
    )
    ranked_index: IntProperty(name="Shape", description="Click a shape to select it", default=-1, update=_select_ranked)
    correction: property_for(CORRECTION, description="What Set gives: 0 is rigid, 1 a pillow", subtype="FACTOR")
