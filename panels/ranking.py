"""The sidebar's panel for ranking shapes."""

from __future__ import annotations

from typing import Any

from bpy.types import Context, Panel, UILayout, UIList

from .widgets import Folded


class SOFTNESS_UL_ranking(UIList):
    def draw_item(
        self, _context: Context, layout: UILayout, _data: Any, item: Any, _icon: int, _owner: Any, _name: str
    ) -> None:
        row = layout.split(factor=0.75)
        row.label(text=item.name)
        row.label(text=f"{item.softness:.2f}")


class SOFTNESS_PT_rank(Folded, Panel):
    bl_label = "Rank"
    bl_parent_id = "SOFTNESS_PT_more_uses"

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


CLASSES = [SOFTNESS_UL_ranking, SOFTNESS_PT_rank]
