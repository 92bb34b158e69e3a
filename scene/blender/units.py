"""The scene's unit of length."""

import bpy
from bpy.types import Scene

from ...core.perception.metrics import METRICS


def mm_per_unit(scene: Scene) -> float:
    return 1000.0 if scene.unit_settings.system == "NONE" else 1000 * scene.unit_settings.scale_length


def in_scene_units(scene: Scene, length: float) -> str:
    """A length as text with its unit, near enough as Blender's own fields would show it."""
    units = scene.unit_settings
    if units.system == "NONE":
        return f"{length:.3g}"
    return str(bpy.utils.units.to_string(units.system, "LENGTH", length * units.scale_length, precision=3))


def distance_text(scene: Scene, metric: str, distance: float) -> str:
    """A distance as text, with the scene's unit if the metric is a length."""
    return f"{distance:.4f}" if METRICS[metric].from_pictures else in_scene_units(scene, distance)
