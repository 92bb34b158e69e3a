"""Making shapes squash, jiggle and sag by their maps."""

from collections.abc import Sequence

from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Object, Operator

from ..core.errors import SoftnessError, count_of
from ..scene.blender.hierarchy import root_of
from ..scene.blender.meshes import enter_object_mode
from ..scene.blender.stand_ins import STAND_IN
from ..scene.effects.modifiers import add_jiggle, add_squash, collider_named
from ..scene.effects.simulations import add_simulation
from ..scene.maps import maps
from ..scene.maps.effects import note_what_holds
from ..scene.maps.vertex_groups import PINNED, make_groups
from ..scene.shapes.groups import Group
from ..scene.shapes.selected import selected_parts
from .maps.with_map import WithMap


class _OnParts(WithMap):
    def parts(self, context: Context, groups: list[Group]) -> list[Object]:
        """The selected objects that have faces. Raises for one whose modifiers could not read its map."""
        depsgraph = context.evaluated_depsgraph_get()
        shown = {obj: obj.evaluated_get(depsgraph).data for obj in selected_parts(context, groups)}
        for obj, mesh in shown.items():
            if obj.library:
                raise SoftnessError(f"{obj.name} is linked from another file. Make it local to add a modifier")
            if mesh.polygons and not maps.is_painted(mesh):
                raise SoftnessError(f"The modifiers of {obj.name} make a new mesh, which has no map. Apply them")
        return [obj for obj, mesh in shown.items() if mesh.polygons]

    def groups(self, context: Context) -> list[Group]:
        groups = super().groups(context)
        enter_object_mode(context)
        return groups


def _colliders(_operator: Operator, context: Context, _typed: str) -> list[tuple[str, str]]:
    own = {root_of(obj) for obj in context.selected_objects}
    others = [obj for obj in context.view_layer.objects if root_of(obj) not in own and STAND_IN not in obj]
    collections = [each for each in context.scene.collection.children_recursive if {*each.all_objects} <= {*others}]
    objects = [obj for obj in others if obj.type not in ("CAMERA", "LIGHT")]
    return [(each.name, type(each).__name__) for each in (*collections, *objects)]


class SOFTNESS_OT_add_squash(_OnParts, Operator):
    bl_label = "Squash"
    bl_description = "Have a collider dent the selected objects by their softness. It adds a modifier"

    collider: StringProperty(
        name="Collider", description="An object or a collection", search=_colliders, options={"SKIP_SAVE"}
    )

    def invoke(self, context: Context, event: Event) -> set[str]:
        if self.collider:
            return self.execute(context)
        self.collider = next((name for name, _ in _colliders(self, context, "")), "")
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def groups(self, context: Context) -> list[Group]:
        # A collider that is selected too presses, and is not pressed.
        collider = collider_named(self.collider)
        pressing = {*getattr(collider, "all_objects", [collider])}
        if groups := [group for group in super().groups(context) if {*selected_parts(context, [group])} - pressing]:
            return groups
        raise SoftnessError(f"Nothing can dent itself. Select what is to be dented, and keep it out of {self.collider}")

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        collider = collider_named(self.collider)
        parts = [
            obj for obj in self.parts(context, groups) if obj not in getattr(collider, "all_objects", [collider])[:]
        ]
        for group in groups:
            if own := [obj for obj in parts if obj in group.objects]:
                add_squash(context, own, collider)
        return [f"{self.collider} dents {count_of(len(parts), 'object')}"]


class SOFTNESS_OT_add_jiggle(_OnParts, Operator):
    bl_label = "Jiggle"
    bl_description = "Have the selected objects' soft parts lag and settle when they or their rigs move"

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        for obj in (parts := self.parts(context, groups)):
            add_jiggle(obj)
        for group in (group for group in groups if not any(mesh.library for mesh in group.meshes)):
            note_what_holds(group, anew=True)
        return [f"{count_of(len(parts), 'object')} will jiggle. Play the animation from its start"]


class SOFTNESS_OT_add_simulation(_OnParts, Operator):
    bl_label = "Simulate"
    bl_description = "Add Blender's own simulation to the selected objects, with their rigid parts pinned"

    kind: EnumProperty(
        name="Kind",
        description="Which of Blender's simulations",
        items=[
            ("CLOTH", "Cloth", "For what hangs, such as a flag or a cape"),
            ("SOFT_BODY", "Soft Body", "For a solid"),
        ],
    )

    def use(self, context: Context, groups: list[Group]) -> Sequence[str]:
        for group in groups:
            maps.check_local(group, "simulate it")
            note_what_holds(group, anew=True)
        for obj in (parts := self.parts(context, groups)):
            (pinned,) = (name for name in make_groups(context, [obj], [PINNED]) if name.startswith(PINNED))
            add_simulation(obj, self.kind, pinned)
        return [f"{count_of(len(parts), 'object')} will be simulated. Play the animation from its start"]
