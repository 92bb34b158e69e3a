"""Operators that write files, and the dialog in which an artist consents to replacing some."""

import json
import textwrap
from collections.abc import Callable, Iterable, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event, Operator

from ...core.io.replacing import Destination, InTheWay
from ...core.settings import REPLACE
from ...scene.blender.paths import absolute
from ...scene.blender.properties import property_for
from .base import Action


class Writing(Action):
    """List it before the other bases. From a button, a file that is in the way brings up the dialog."""

    replace: property_for(REPLACE, options={"SKIP_SAVE"})

    bl_idname: str
    options: Any
    properties: Any
    # What the user can do instead of consenting.
    otherwise = "Move it away"
    # The name of a folder that the dialog offers to make inside the chosen one.
    new_folder = ""

    def destination(self, folder: Path, inputs: Iterable[Path] = ()) -> Destination:
        blend = [Path(bpy.data.filepath)] if bpy.data.filepath else []
        return Destination(folder, self.replace, [*blend, *inputs], f"{self.otherwise}, or pass replace=True")

    def _reporting(self, context: Context, step: Callable[[], Sequence[str]]) -> set[str]:
        refusals: list[InTheWay] = []

        def unless_refused() -> Sequence[str]:
            try:
                return step()
            except InTheWay as refusal:
                if not self.options.is_invoke or bpy.app.background:
                    raise
                refusals.append(refusal)
                return []

        ended = super()._reporting(context, unless_refused)
        if not refusals:
            return ended
        call = json.dumps([self.bl_idname.removeprefix("SOFTNESS_OT_").removeprefix("softness."), self._arguments()])
        bpy.ops.softness.in_the_way("INVOKE_DEFAULT", cause=refusals[0].cause, call=call, new_folder=self.new_folder)
        return {"CANCELLED"}

    def _arguments(self) -> dict[str, Any]:
        given = [name for name in self.properties.bl_rna.properties.keys() if self.properties.is_property_set(name)]  # noqa: SIM118
        values = {name: getattr(self.properties, name) for name in given if name != "rna_type"}
        return values | ({"files": [{"name": each.name} for each in values["files"]]} if "files" in values else {})


class SOFTNESS_OT_in_the_way(Operator):
    bl_label = "Files Are in the Way"
    bl_options = {"INTERNAL"}

    cause: StringProperty(options={"HIDDEN"})
    call: StringProperty(options={"HIDDEN"})
    new_folder: StringProperty(options={"HIDDEN"})
    where: EnumProperty(
        name="Write",
        items=[
            ("INSIDE", "Into a New Folder", "Make a folder inside it. Nothing is replaced"),
            ("HERE", "Replace Them", "Replace the files that are in the way. Other files stay"),
        ],
        options={"SKIP_SAVE"},
    )

    def invoke(self, context: Context, _event: Event) -> set[str]:
        words = "Write" if self.new_folder else "Replace"
        return context.window_manager.invoke_props_dialog(self, width=420, confirm_text=words)

    def draw(self, _context: Context) -> None:
        column = self.layout.column(align=True)
        for line in textwrap.wrap(f"The folder has {self.cause}.", 66):
            column.label(text=line)
        if self.new_folder:
            self.layout.row().prop(self, "where", expand=True)
        if folder := self._chosen_new_folder():
            self.layout.label(text=f'The files go into "{folder.name}".')
        else:
            self.layout.label(text="Replacing cannot be undone.", icon="ERROR")

    def execute(self, _context: Context) -> set[str]:
        (name, arguments), folder = json.loads(self.call), self._chosen_new_folder()
        arguments |= {"directory": str(folder)} if folder else {"replace": True}
        # Called from here, the operator's errors would be raised and not shown.
        try:
            getattr(bpy.ops.softness, name)("INVOKE_DEFAULT", **arguments)
        except RuntimeError as error:
            self.report({"ERROR"}, str(error).removeprefix("Error: "))
        return {"FINISHED"}

    def _chosen_new_folder(self) -> Path | None:
        if not self.new_folder or self.where != "INSIDE":
            return None
        chosen, stem = absolute(json.loads(self.call)[1]["directory"]), self.new_folder
        folders = (chosen / (f"{stem} {number}" if number > 1 else stem) for number in count(1))
        return next(folder for folder in folders if not folder.exists())
