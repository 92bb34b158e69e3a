"""The sidebar's panels for correcting, using and ranking maps."""

from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

from ..scene.maps import shows_map_colours
from ..scene.uses.material import wears_map
from .widgets import Folded, progress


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
        worn, coloured = (
            active and wears_map(active),
            active and active.type == "MESH" and shows_map_colours(active.data),
        )
        column.operator("softness.make_vertex_groups", icon="GROUP_VERTEX")
        column.operator("softness.restore_materials" if worn else "softness.use_material", icon="MATERIAL")
        column.operator(f"softness.{'restore' if coloured else 'use'}_vertex_colors", icon="GROUP_VCOL")
        column.operator("softness.export_assets", icon="EXPORT")
        progress(self.layout, "export_assets", "paint")


class SOFTNESS_UL_ranking(UIList):
    def draw_item(
        self, _context: Context, layout: UILayout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str
    ) -> None:
        row = layout.split(factor=0.75)
        row.label(text=item.name)
        row.label(text=f"{item.softness:.2f}")


class SOFTNESS_PT_rank(Folded, Panel):
    bl_label = "Rank"
    bl_parent_id = "SOFTNESS_PT_use"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, context.scene.softness
        row = layout.row(align=True)
        row.operator("softness.rank", icon="SORTSIZE")
        row.operator("softness.clear_ranking", text="", icon="TRASH")
        if settings.ranking:
            layout.template_list("SOFTNESS_UL_ranking", "", settings, "ranking", settings, "ranked_index", rows=4)
        row = layout.row(align=True)
        row.operator("softness.select_by_softness", text="Select...")
        row.operator("softness.line_up")


CLASSES = [SOFTNESS_PT_correct, SOFTNESS_PT_use, SOFTNESS_UL_ranking, SOFTNESS_PT_rank]
