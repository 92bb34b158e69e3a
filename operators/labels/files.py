"""Labels to and from CSV."""

from collections.abc import Sequence

from bpy.props import StringProperty
from bpy.types import Context, Operator
from bpy_extras.io_utils import ImportHelper

from ...core.errors import count_of
from ...core.io.replacing import FileSet
from ...core.labels.table import rows_bytes
from ...scene.blender.paths import absolute
from ...scene.io.label_import import import_csv
from ...scene.labels import files
from ...scene.labels.notices import notices
from ...scene.shapes.selected import selected_groups
from ..framework.base import OnSelection
from ..framework.browsing import IntoFile
from ..framework.jobs import JobAction


class _OnCsv(OnSelection):
    filename_ext = ".csv"
    filter_glob: StringProperty(default="*.csv", options={"HIDDEN"})


class SOFTNESS_OT_export_labels(IntoFile, _OnCsv, Operator):
    bl_label = "Export Labels"
    bl_description = "Write the labels of the selected shapes to a CSV file"
    bl_options: set[str] = set()

    def act(self, context: Context) -> Sequence[str]:
        path, groups = absolute(self.filepath), selected_groups(context)
        rows = files.rows_to_export(context, groups)
        self.destination(path.parent).write(FileSet.single("labels", path.name).holding({path.name: rows_bytes(rows)}))
        return [f"Wrote {count_of(len(rows), 'label')} to {path}", *notices()]


class SOFTNESS_OT_import_labels(ImportHelper, JobAction, _OnCsv, Operator):
    bl_label = "Import Labels"
    bl_description = "Add the labels in a CSV file to the selected shapes"

    requires = _OnCsv.requires

    async def run(self, context: Context) -> Sequence[str]:
        return [await import_csv(context, selected_groups(context), absolute(self.filepath))]
