"""Giving a material a softness of its own."""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Material, Operator

from ...core.errors import SoftnessError, count_of
from ...core.maps.display import GRADES
from ...core.maps.settings import CORRECTION
from ...scene.blender.properties import property_for
from ...scene.maps.maps import has_map, on_locked
from ...scene.maps.material_table import worn_by
from ...scene.maps.paint import paint
from ...scene.shapes.groups import Group, all_groups, groups_of
from ...scene.shapes.overrides import OVERRIDE
from ..framework.jobs import JobAction
from .with_map import show_the_map


class _Overriding(JobAction):
    material: StringProperty(name="Material", description="Its name")

    def softness(self) -> float | None:
        raise NotImplementedError

    async def run(self, context: Context) -> Sequence[str]:
        name, softness = str(self.material), self.softness()

        def override(*_: object) -> None:
            material = _material_named(name)
            material.pop(OVERRIDE, None)
            if softness is not None:
                material[OVERRIDE] = softness
            material.update_tag()

        if groups := _to_paint(context, _material_named(name)):
            groups = await paint(context, groups, [context.scene.softness.measure], override)
            show_the_map(context)
        else:
            override()
        outcome = "goes by the measure" if softness is None else f"has a softness of {softness:.2f}"
        return [f"{name} {outcome}" + f". Painted {count_of(len(groups), 'shape')}" * bool(groups), *on_locked(groups)]


def _set_grade(operator: Any, grade: int) -> None:
    operator.value = grade / (len(GRADES) - 1)


class SOFTNESS_OT_set_material_softness(_Overriding, Operator):
    bl_label = "Set Material"
    bl_description = "Give all that wears this material one softness. It is saved with the material"

    value: property_for(CORRECTION)
    grade: EnumProperty(
        items=[(name.upper(), name, examples) for name, examples in GRADES.items()],
        get=lambda self: round(self.value * (len(GRADES) - 1)),
        set=_set_grade,
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> set[str]:
        return context.window_manager.invoke_props_dialog(self, width=340, title=self.material, confirm_text="Set")

    def draw(self, _context: Context) -> None:
        self.layout.row().prop(self, "grade", expand=True)
        self.layout.prop(self, "value", slider=True)

    def softness(self) -> float | None:
        return float(self.value)


class SOFTNESS_OT_clear_material_softness(_Overriding, Operator):
    bl_label = "Clear Material"
    bl_description = "Give all that wears this material back to the measure"

    def softness(self) -> float | None:
        return None


def _material_named(name: str) -> Material:
    found = sorted((each for each in bpy.data.materials if name in (each.name, each.name_full)), key=_is_linked)
    if not found:
        raise SoftnessError(f'There is no material called "{name}"')
    if _is_linked(found[0]):
        raise SoftnessError(f"{name} is linked from another file. Set its softness there, or make it local")
    return found[0]


def _is_linked(material: Material) -> bool:
    return bool(material.library or material.override_library)


def _to_paint(context: Context, material: Material) -> list[Group]:
    """The shapes that wear it, and have a map or are selected."""
    selected, depsgraph = groups_of(context, context.selected_objects), context.evaluated_depsgraph_get()
    return [
        group
        for group in all_groups(context)
        if (group in selected or any(map(has_map, group.meshes)))
        and not any(mesh.library or mesh.override_library for mesh in group.meshes)
        and any(
            material in worn_by(context, obj) and (obj.mode == "EDIT" or obj.evaluated_get(depsgraph).data.polygons)
            for obj in group.objects
        )
    ]
