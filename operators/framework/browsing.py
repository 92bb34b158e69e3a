"""Operators that ask for files or a folder."""

from pathlib import Path

from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, Event, Operator, OperatorFileListElement
from bpy_extras.io_utils import ExportHelper

from ...scene.blender.paths import PATH_OPTIONS, absolute
from .replacing import Writing


class IntoFolder(Writing):
    """An operator that asks for a folder, unless it is given one."""

    directory: StringProperty(name="Folder", description="Where the files go", subtype="DIR_PATH", options=PATH_OPTIONS)
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    otherwise = "Choose another folder"

    def invoke(self: Operator, context: Context, _event: Event) -> set[str]:
        given = self.properties.is_property_set("directory", ghost=False)
        return self.execute(context) if given else browse(self, context)


class IntoFile(Writing, ExportHelper):
    """An operator that asks where its file goes."""

    otherwise = "Choose another name"

    def invoke(self: Operator, context: Context, event: Event) -> set[str]:
        return self.execute(context) if _has_consent(self) else ExportHelper.invoke(self, context, event)


class FromFiles(Writing):
    """An operator that asks for files, and takes them into a folder."""

    filepath: StringProperty(name="File", description="The file to read", subtype="FILE_PATH", options=PATH_OPTIONS)
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})

    @property
    def paths(self) -> list[Path]:
        chosen = absolute(self.filepath)
        return [chosen.parent / each.name for each in self.files if each.name] or [chosen]

    def invoke(self: Operator, context: Context, _event: Event) -> set[str]:
        return self.execute(context) if _has_consent(self) else browse(self, context)


def browse(operator: Operator, context: Context) -> set[str]:
    """Open the file browser, which ends in the operator's `execute`. Returns what `invoke` should."""
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}


def _has_consent(operator: Operator) -> bool:
    """The dialog calls it again, with the files that were chosen before."""
    return bool(operator.replace and operator.properties.is_property_set("filepath", ghost=False))
