"""Which of a shape's labels deserve a second look."""

from collections.abc import Sequence

from ...core.labels.cycles import in_cycles
from ...core.labels.label import Label
from ..maps import maps
from ..shapes.groups import Group
from .session import TeachingSession

CYCLE, CONTRADICTED = "in a cycle", "against the map"


def conflicts_of(group: Group, labels: Sequence[Label]) -> dict[int, str]:
    """CYCLE or CONTRADICTED for each doubtful label, by id. While teaching, the map is the live one."""
    if TeachingSession.active and TeachingSession.active.group.name == group.name:
        contradicted = TeachingSession.active.painting.contradicted
    else:
        contradicted = [pair for mesh in group.meshes for pair in maps.contradicted_labels(mesh)]
    return dict.fromkeys(contradicted, CONTRADICTED) | dict.fromkeys(in_cycles(tuple(labels)), CYCLE)
