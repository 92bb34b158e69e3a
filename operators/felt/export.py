"""Exporting the cut files, and asking before they go among others."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...core.errors import SoftnessError, count_of
from ...core.felt.folder import check_folder, contents_of, write_export
from ...scene.felt.orders import order_from_scene
from ...scene.jobs import Job
from ...scene.paths import absolute
from ...scene.selected_shapes import one_selected_group
from ...scene.shape_reading import read_shapes
from ..browsing import IntoFolder
from ..jobs import Finish, ShapeJob


class SOFTNESS_OT_export_felt(IntoFolder, ShapeJob, Operator):
    bl_idname = "softness.export_felt"
    bl_label = "Export Cut Files"
    bl_description = "Write the selected shape's layers as true-size SVG, DXF and PDF sheets, with an assembly guide"
    bl_options: set[str] = set()

    replace: BoolProperty(
        name="Replace",
        description="Write into the folder whatever it holds. Only files named as an export's are replaced",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def execute(self, context: Context) -> set[str]:
        if self.is_from_window and not self.replace and _holds_anything(self.directory):
            bpy.ops.softness.felt_folder("INVOKE_DEFAULT", directory=self.directory)
            return {"CANCELLED"}
        return super().execute(context)

    def start(self, context: Context) -> tuple[Job, Finish]:
        group, folder, consented = one_selected_group(context), absolute(self.directory), self.replace
        (order, warnings), how = order_from_scene(context, group), "pass replace=True"
        check_folder(folder, order.shape, consented, how)

        def finish(context: Context, result: Any) -> Sequence[str]:
            files, (outcome, *notes) = result
            write_export(files, check_folder(folder, order.shape, consented, how))
            context.scene.softness.felt_notes = "\n".join(f"{line}." for line in (outcome, *warnings, *notes))
            return [f"Wrote {outcome} to {folder}", *warnings, *notes]

        return Job("felt", order=order), finish


class SOFTNESS_OT_felt_folder(Operator):
    bl_idname = "softness.felt_folder"
    bl_label = "The Folder Is Not Empty"
    bl_options = {"INTERNAL"}

    directory: StringProperty(options={"HIDDEN"})
    where: EnumProperty(
        name="Export",
        items=[
            ("INSIDE", "Into a New Folder", "Make a folder inside it. Nothing is replaced"),
            ("HERE", "Into This Folder", "Replace an earlier export's files. Other files stay"),
        ],
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> set[str]:
        try:
            (shape,) = read_shapes(context, [one_selected_group(context)])
            self._name, self._contents = shape.name, contents_of(absolute(self.directory), shape)
        except SoftnessError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Export")

    def draw(self, _context: Context) -> None:
        contents = self._contents
        self.layout.row().prop(self, "where", expand=True)
        if self.where == "INSIDE":
            self.layout.label(text=f'The files go into "{self._new_folder().name}".')
        elif ours := contents.named_as_ours:
            self.layout.label(text=f"{count_of(len(ours), 'file')} will be replaced, such as {ours[-1]}.", icon="ERROR")
        else:
            self.layout.label(text=f"They will lie among {count_of(len(contents.others), 'other file')}.")

    def execute(self, _context: Context) -> set[str]:
        folder = self._new_folder() if self.where == "INSIDE" else self._contents.folder
        # Called from here, the export's errors would be raised and not shown.
        try:
            bpy.ops.softness.export_felt("INVOKE_DEFAULT", directory=str(folder), replace=self.where == "HERE")
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: "))
        return {"FINISHED"}

    def _new_folder(self) -> Path:
        stem = f"{bpy.path.clean_name(self._name)[:60]} felt"
        folders = (self._contents.folder / (f"{stem} {number}" if number > 1 else stem) for number in count(1))
        return next(folder for folder in folders if not folder.exists())


def _holds_anything(directory: str) -> bool:
    try:
        return any(path.name[0] != "." for path in absolute(directory).iterdir())
    except (OSError, SoftnessError):
        return False  # The export itself names the trouble.


OPERATORS = [SOFTNESS_OT_export_felt, SOFTNESS_OT_felt_folder]
