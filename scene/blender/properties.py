"""Blender's properties for the settings that `core` declares, and their values back."""

from collections.abc import Callable
from typing import Any, TypeVar

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import PropertyGroup

from ...core.settings import Setting, settings_of
from .units import mm_per_unit

T = TypeVar("T")
_MOST_INT = 2**31 - 1


def property_for(setting: Setting[Any], **extras: Any) -> Any:
    """The property to annotate with. `extras` go to Blender's function, such as `update`. A list is typed as text."""
    default = setting.suggested if setting.default is None else setting.default
    given = {"name": setting.label, "description": setting.description, "default": default}
    if setting.choices:
        labels = setting.choice_labels
        items = [(name.upper(), labels.get(name, name.title()), words) for name, words in setting.choices.items()]
        return EnumProperty(**given | {"items": items, "default": default.upper()} | extras)
    if default == ():
        return StringProperty(name=setting.label, description=f"{setting.description}; empty for {setting.unset}")
    if setting.limits:
        given |= {"min": setting.limits[0], "max": min(setting.limits[1], _MOST_INT)}
    if setting.unit == "percent":
        given["subtype"] = "PERCENTAGE"
    make = {bool: BoolProperty, int: IntProperty, float: FloatProperty, str: StringProperty}[type(default)]
    return make(**given | extras)


def length_properties(name: str, setting: Setting[Any]) -> dict[str, Any]:
    """`name` is stored in millimetres, whatever the scene's scale. `name_shown` is the same in the scene's units."""

    def get(owner: PropertyGroup) -> float:
        return float(getattr(owner, name)) / mm_per_unit(owner.id_data)

    def put(owner: PropertyGroup, value: float) -> None:
        setattr(owner, name, value * mm_per_unit(owner.id_data))

    stored = property_for(setting, name=f"{setting.label} (mm)", options=set())
    shown = FloatProperty(
        name=setting.label,
        description=setting.description,
        default=stored.keywords["default"] / 1000,
        unit="LENGTH",
        min=0,
        precision=4,
        step=0.05,
        options=set(),
        get=get,
        set=put,
    )
    return {name: stored, f"{name}_shown": shown}


def with_settings(kind: type, but: tuple[str, ...] = ()) -> Callable[[type[T]], type[T]]:
    """Gives the decorated class a property for each field of the dataclass `kind`, but for those named."""

    def decorate(owner: type[T]) -> type[T]:
        for name, setting in settings_of(kind).items():
            if name not in but:
                made = length_properties(name, setting) if setting.unit == "mm" else {name: property_for(setting)}
                owner.__annotations__.update(made)
        return owner

    return decorate


def read_settings(kind: type[T], owner: Any, **given: Any) -> T:
    """The dataclass `kind`, from the owner's properties of the same names. `given` has the fields that differ."""
    for name, setting in settings_of(kind).items():
        if name not in given:
            value = getattr(owner, name)
            if setting.choices:
                value = setting.choice(value)
            given[name] = read_length(owner, name) if setting.unit == "mm" else value
    return kind(**given)


def read_length(owner: Any, name: str) -> float:
    """In millimetres, without the noise of Blender's single precision."""
    return float(f"{getattr(owner, name):.6g}")
