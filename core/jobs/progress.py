"""Reporting how far slow work has come."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

Item = TypeVar("Item")


@dataclass(frozen=True)
class Progress:
    """A section of a progress bar. Without a listener it is silent."""

    listener: Callable[[float, str], None] | None = None
    start: float = 0.0
    end: float = 1.0
    text: str = ""

    def report(self, fraction: float) -> None:
        if self.listener:
            self.listener(self._at(fraction), self.text)

    def part(self, start: float, end: float, text: str = "") -> "Progress":
        """Begin a step that fills the given fractions of this section."""
        step = Progress(self.listener, self._at(start), self._at(end), text or self.text)
        step.report(0)
        return step

    def each(self, items: Sequence[Item]) -> Iterator[tuple[Item, "Progress"]]:
        """Give each item an equal step."""
        for index, item in enumerate(items):
            yield item, self.part(index / len(items), (index + 1) / len(items))

    def _at(self, fraction: float) -> float:
        return self.start + fraction * (self.end - self.start)


SILENT = Progress()
