"""The kinds of measure. Light enough for the sidebar to import."""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .measure import Measure

BUNDLED = Path(__file__).parents[2] / "models" / "field.safetensors"
NO_LABELS = "There are no labels to learn from. Press Teach, label pairs in Edit Mode, or choose a CSV"


@dataclass(frozen=True)
class Kind:
    """One kind of measure, known without importing its class."""

    name: str
    module: str
    class_name: str
    trains_with_torch: bool
    summary: str
    starts_from_bundled: bool = False
    version_1: tuple[str, str] | None = None  # the module and class for files of that version, if they are others

    @property
    def can_train(self) -> bool:
        return not self.trains_with_torch or find_spec("torch") is not None

    def load(self, version: int | None = None) -> type["Measure[Any]"]:
        """Import the measure's class: the present one, or that for a file of that version."""
        module, name = self.version_1 if version == 1 and self.version_1 else (self.module, self.class_name)
        return getattr(import_module(module, __package__), name)


KINDS = {
    kind.name: kind
    for kind in (
        Kind(
            "field",
            ".field.measure",
            "FieldMeasure",
            True,
            "The bundled measure, retrained on your labels",
            True,
            (".field.version_1", "FieldMeasure1"),
        ),
        Kind(
            "personal",
            ".personal",
            "PersonalMeasure",
            False,
            "Your taste, added to the named personal measure",
            True,
            (".personal", "PersonalMeasure1"),
        ),
        Kind(
            "linear",
            ".linear",
            "LinearMeasure",
            False,
            "A weighted sum of shape features. Learns in seconds from a few labels",
        ),
        Kind(
            "patch",
            ".patch",
            "PatchMeasure",
            True,
            "A neural network on depth images. Slower, and better with many labels",
        ),
    )
}
