"""The sidebar's panels for correcting and using maps."""

from bpy.types import Context, Panel

from ..scene.maps.maps import shows_map_colours
from ..scene.maps.material import wears_map
from .widgets import Folded


class SOFTNESS_PT_correct(Folded, Panel):
    bl_label = "Correct by Hand"
    bl_parent_id = "SOFTNESS_PT_paint"

    def draw(self, context: Context) -> None:
        column = self.layout.column(align=True)
        column.prop(context.scene.softness, "correction")
        row = column.row(align=True)
        row.operator("softness.set_softness").value = context.scene.softness.correction
        row.operator("softness.smooth_softness")
        row.operator("softness.clear_corrections")
        self.layout.operator("softness.softness_from_group", icon="GROUP_VERTEX")


class SOFTNESS_PT_use(Folded, Panel):
    bl_label = "Use the Map"

    def draw(self, context: Context) -> None:
        column, active = self.layout.column(), context.active_object
        worn = active and wears_map(active)
        coloured = active and active.type == "MESH" and shows_map_colours(active.data)
        column.operator("softness.make_vertex_groups", icon="GROUP_VERTEX")
        column.operator("softness.restore_materials" if worn else "softness.use_material", icon="MATERIAL")
        column.operator(f"softness.{'restore' if coloured else 'use'}_vertex_colors", icon="GROUP_VCOL")
        column.operator("softness.export_assets", icon="EXPORT")


CLASSES = [SOFTNESS_PT_correct, SOFTNESS_PT_use]
