"""Ranking a mesh file. The command names this without loading Blender."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.jobs.progress import SILENT
from ...core.labels.label import label_set
from ...core.maps.jobs import measure_following_labels
from ...core.measures.measure import Measure
from ...core.ranking.entry import Entry
from ...core.ranking.pictures import entry_of

if TYPE_CHECKING:
    from ..io.mesh_files import MeshFile


def rank_file(_name: str, file: "MeshFile", measure: Measure[Any], _options: None) -> Entry:
    """The open mesh file's softness and picture. For `each_file`."""
    from ..io.mesh_files import linked_files

    shape = file.upright
    painting = measure_following_labels(measure, shape, label_set(shape, file.labels), SILENT, None).corrected()
    return replace(entry_of(shape.surface, np.concatenate(painting.shown, axis=1)[0]), linked=linked_files(file))
