"""The kinds of measure. Light enough for the sidebar to import."""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .measure import Measure


@dataclass(frozen=True)
class Kind:
    name: str
    class_name: str
    trains_with_torch: bool
    summary: str

    @property
    def can_train(self) -> bool:
        return not self.trains_with_torch or find_spec("torch") is not None

    def load(self) -> type["Measure"]:
        return getattr(import_module(f".{self.name}", __package__), self.class_name)


KINDS = {
    kind.name: kind
    for kind in (
        Kind("linear", "LinearMeasure", False, "A weighted sum of shape features. Learns in seconds from a few labels"),
        Kind("patch", "PatchMeasure", True, "A neural network on depth images. Slower, and better with many labels"),
    )
}
