"""A setting is declared once. Its Blender property, its flag and its range check are all derived from that."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, Generic, Literal, TypeVar

from .errors import SoftnessError

T = TypeVar("T")


@dataclass(frozen=True)
class Setting(Generic[T]):
    """Something that the user chooses. It stands alone, or is a field of a frozen dataclass by `as_field`."""

    default: T
    label: str
    description: str
    limits: tuple[float, float] | None = None  # of a number, or of each in a tuple
    unit: Literal["", "mm", "percent", "pixels"] = ""
    _: KW_ONLY
    # By value: its description. A .blend file stores a choice's place, so a new one goes last.
    choices: Mapping[str, str] = field(default_factory=dict)
    choice_labels: Mapping[str, str] = field(default_factory=dict)  # where the value with a capital will not do
    noun: str = ""  # what an error calls it, where the label will not do
    unset: str = ""  # what a default of None or () stands for
    suggested: Any = None  # what its control starts at, where the default is None

    def as_field(self) -> T:
        return field(default=self.default, metadata={"setting": self})

    def choice(self, text: str) -> str:
        """The choice that `text` spells in any case, or else `text` itself."""
        return next((name for name in self.choices if name.lower() == text.lower()), text)

    def check(self, value: T) -> None:
        """Raises a SoftnessError if the value is outside the limits. None never is."""
        if self.limits is None or value is None:
            return
        least, most = self.limits
        numbers: Any = value if isinstance(value, tuple | list) else [value]
        for number in numbers:
            if not least <= number <= most:
                span = f"from {least:g} to {most:,} {self.unit}".rstrip()
                raise SoftnessError(f"The {self.noun or self.label.lower()} must be {span}, not {number:g}")


def settings_of(kind: type) -> dict[str, Setting[Any]]:
    """The declarations of a dataclass whose fields are all settings, by the fields' names."""
    return {each.name: each.metadata["setting"] for each in fields(kind)}


def check_limits(chosen: object) -> None:
    """Raises a SoftnessError for the first field of such a dataclass that is outside its limits."""
    for name, setting in settings_of(type(chosen)).items():
        setting.check(getattr(chosen, name))


# Those that several features share. A feature's own are in its settings.py.
SEED = Setting(0, "Seed", "Another number draws other pairs", (0, 2**31))
REPLACE = Setting(
    False, "Replace", "Also replace files that are in the way and are not Softness's own untouched output"
)
