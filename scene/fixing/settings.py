"""The settings of Click a Part, the brush and the table of materials."""

import bpy
from bpy.props import BoolProperty, EnumProperty, IntProperty
from bpy.types import Context, UnifiedPaintSettings

from ...core.fixing.parts import REACHES
from ...core.fixing.strokes import BRUSHES


class FixProperties:
    part_reach: EnumProperty(
        name="Part", description="What a click takes", items=[(n.upper(), n.title(), d) for n, d in REACHES.items()]
    )
    use_twins: BoolProperty(
        name="Twins", description="Parts of the same size, shape and material follow the one that you set", default=True
    )
    material_page: IntProperty(name="Page", description="Which page of the materials to show", default=1, min=1)
    brush: EnumProperty(
        name="Brush",
        description="What a stroke does",
        items=[(name.upper(), name.title(), words) for name, words in BRUSHES.items()],
    )


def paint_settings_path() -> str:
    """From the context to the size and strength that Blender's own brushes share."""
    return f"tool_settings{'.image_paint' * (bpy.app.version >= (5, 0))}.unified_paint_settings"


def paint_settings(context: Context) -> UnifiedPaintSettings:
    return context.scene.path_resolve(paint_settings_path())


def brush_radius(context: Context) -> float:
    """In pixels. From Blender 5 on, the size is a diameter."""
    return float(paint_settings(context).size) / (2 if bpy.app.version >= (5, 0) else 1)
