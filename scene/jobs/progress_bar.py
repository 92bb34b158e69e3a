"""The one progress bar. It is under Paint, and in the status bar for when the sidebar is scrolled past that."""

from typing import TYPE_CHECKING

from .job import Job

if TYPE_CHECKING:
    from bpy.types import UILayout


def draw_progress_bar(layout: "UILayout", width: float = 0) -> None:
    """With a Cancel button, while the window runs a job. `width` is in Blender's UI units, or 0 to fill the layout."""
    if Job.in_window:
        fraction, text = Job.in_window.progress()
        row = layout.row(align=True)
        row.ui_units_x = width
        row.progress(factor=fraction, text=f"{text} {fraction:.0%}")
        row.operator("softness.cancel", text="", icon="CANCEL")
