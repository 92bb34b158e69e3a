"""The sidebar's panels for what a shape is, and for cleaning up."""

from bpy.types import Context, Panel

from ..core.errors import count_of
from .found import active_group
from .widgets import Folded, paragraph

_MOST_LISTED = 8


class SOFTNESS_PT_shape(Folded, Panel):
    bl_label = "Shape"
    bl_parent_id = "SOFTNESS_PT_options"

    def draw(self, context: Context) -> None:
        if group := active_group(context):
            paragraph(self.layout, context, f"{group.name}: {count_of(len(group.objects), 'object')}")
            column = self.layout.box().column(align=True)
            for obj in group.objects[:_MOST_LISTED]:
                column.label(text=obj.name, icon="OUTLINER_OB_MESH")
            if len(group.objects) > _MOST_LISTED:
                column.label(text=f"and {len(group.objects) - _MOST_LISTED} more")
        row = self.layout.row(align=True)
        row.operator("softness.join_shapes")
        row.operator("softness.split_shapes")
        self.layout.prop(context.scene.softness, "up_axis")


class SOFTNESS_PT_remove(Folded, Panel):
    bl_label = "Clean Up"
    bl_parent_id = "SOFTNESS_PT_options"

    def draw(self, _context: Context) -> None:
        self.layout.operator("softness.remove_all", icon="TRASH")


CLASSES = [SOFTNESS_PT_shape, SOFTNESS_PT_remove]
