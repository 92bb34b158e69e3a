"""What the sidebar's panels share."""

import textwrap

from bpy.types import Context, UILayout


def paragraph(layout: UILayout, context: Context, text: str) -> None:
    """Draw text wrapped to the sidebar's width, which Blender's labels do not do."""
    letters = max(12, int((context.region.width / context.preferences.system.ui_scale - 60) / 6))
    column = layout.column(align=True)
    column.scale_y = 0.8
    for line in text.splitlines():
        for piece in textwrap.wrap(line, letters):
            column.label(text=piece)


class InSidebar:
    """A panel in the sidebar's Softness tab."""

    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Softness"


def big_row(layout: UILayout) -> UILayout:
    row = layout.row(align=True)
    row.scale_y = 1.3
    return row


class Folded(InSidebar):
    """A panel that starts closed."""

    bl_options = {"DEFAULT_CLOSED"}
