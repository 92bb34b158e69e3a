"""Operators that ask for files or a folder."""

from pathlib import Path

from bpy.props import BoolProperty, CollectionProperty, StringProperty
from bpy.types import Context, Event, Operator, OperatorFileListElement

from ..scene.paths import PATH_OPTIONS, absolute


class IntoFolder:
    """An operator that asks for a folder, unless it is given one."""

    directory: StringProperty(name="Folder", description="Where the files go", subtype="DIR_PATH", options=PATH_OPTIONS)
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def invoke(self: Operator, context: Context, _event: Event) -> set[str]:
        given = self.properties.is_property_set("directory", ghost=False)
        return self.execute(context) if given else browse(self, context)


class FromFiles:
    """An operator that asks for files."""

    filepath: StringProperty(name="File", description="The file to read", subtype="FILE_PATH", options=PATH_OPTIONS)
    files: CollectionProperty(type=OperatorFileListElement, options={"HIDDEN", "SKIP_SAVE"})

    @property
    def paths(self) -> list[Path]:
        chosen = absolute(self.filepath)
        return [chosen.parent / each.name for each in self.files if each.name] or [chosen]

    def invoke(self: Operator, context: Context, _event: Event) -> set[str]:
        return browse(self, context)


def browse(operator: Operator, context: Context) -> set[str]:
    context.window_manager.fileselect_add(operator)
    return {"RUNNING_MODAL"}
