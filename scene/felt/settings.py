"""The felt settings, as part of `scene.softness`."""

import json
from typing import Any

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty
from bpy.types import Context, PropertyGroup

from ...core.errors import SoftnessError
from ...core.felt.classes import for_class_count
from ...core.felt.settings import (
    ALIGNMENTS,
    LENGTHS,
    PAPERS,
    TREATMENTS,
    FeltSettings,
    axis_named,
    limits_in,
    usual_treatments,
    words_in,
)
from ...core.fingerprint import Fingerprint
from ...core.geometry.shape import TO_Z_UP, turn_upright
from ...core.maps.display import MOST_CLASSES
from ..blender.units import mm_per_unit
from ..fingerprints import change_since
from ..shapes.groups import Group
from .live_grid import LiveGrid
from .stack_preview import set_explosion

_USUAL = FeltSettings()
# By property: its label, its tooltip, its default in mm, and the key of its bounds in LENGTHS.
_LENGTHS = {
    "thickness": ("Felt", "The thickness of one layer", _USUAL.thickness, "thickness"),
    "length": ("Length", "The longest side of the finished stack", 200, "length"),
    "wall": ("Wall", "How thick the wall of an open shell is", 6, "wall"),
    "margin": ("Margin", "How much whole felt stays between a treatment and the outside", _USUAL.margin, "margin"),
    "bridge": ("Bridge", "The least felt between two holes, and the width of thin parts", _USUAL.bridge, "bridge"),
    "card_thickness": ("Card", "The thickness of the card for inserts", _USUAL.card_thickness, "card_thickness"),
    "pin": ("Pin", "The diameter of the pins or dowels that align the layers", _USUAL.pin, "pin"),
    "sheet_width": ("Width", "The width of a sheet of felt", _USUAL.sheet[0], "sheet"),
    "sheet_height": ("Height", "The height of a sheet of felt", _USUAL.sheet[1], "sheet"),
    "card_width": ("Width", "The width of a sheet of card", 297, "card_sheet"),
    "card_height": ("Height", "The height of a sheet of card", 210, "card_sheet"),
    "gap": ("Gap", "The least distance between pieces, and from the sheet's edge", _USUAL.gap, "gap"),
    "kerf": ("Kerf", "The width that the cutter burns away. The coupon measures it", _USUAL.kerf, "kerf"),
}


def _explode(settings: PropertyGroup, context: Context) -> None:
    set_explosion(context.scene, settings.explode)


class FeltProperties:
    use_real_size: BoolProperty(name="Real Size", description="Cut the shape at its size in the scene", default=True)
    stack_axis: EnumProperty(
        name="Stack",
        description="The direction from the first layer to the last. Softness is what a finger meets against it",
        items=[
            ("UP", "Upward", "Along the shape's up axis"),
            *((axis, f"Along {axis}", f"Along the scene's {axis} axis") for axis in TO_Z_UP),
            ("CUSTOM", "Custom", "Along any direction in the scene"),
        ],
    )
    stack_direction: FloatVectorProperty(
        name="Direction", description="From the first layer to the last", subtype="XYZ", default=(0, 0, 1)
    )
    mirrored_pair: BoolProperty(name="Mirrored Pair", description="Also cut the mirror image, for a left and a right")
    use_wall: BoolProperty(
        name="Hollow Open Shells", description="Give an open shell, such as a basket, a wall instead of filling it"
    )
    alignment: EnumProperty(
        name="Pins",
        description="Holes that neighbouring layers share, to thread them on pins",
        items=[(name.upper(), name.title(), words) for name, words in ALIGNMENTS.items()],
    )
    limits: StringProperty(name="Limits", description="Between the classes, from 0 to 1; empty for automatic ones")
    treatments: StringProperty(name="Treatments", description="From the hardest class; empty for the usual ones")
    classes_before: StringProperty(description="The maker's limits and treatments, and what they were adapted to")
    use_card_sheet: BoolProperty(name="Other Size for Card", description="Card comes in sheets of its own size")
    paper: EnumProperty(
        name="Paper",
        description="The paper for the guide and the true-size PDF pages",
        items=[(name.upper(), name, f"{width:g} x {height:g} mm") for name, (width, height) in PAPERS.items()],
    )
    explode: FloatProperty(
        name="Explode", description="Draw the previewed layers apart", min=0, max=1, subtype="FACTOR", update=_explode
    )
    felt_notes: StringProperty(name="Notes", description="What the last export or preview had to say")


def stacking_axis(settings: PropertyGroup) -> tuple[float, ...]:
    """In the space of the shape once it is stood upright."""
    if settings.stack_axis == "UP":
        return axis_named("Z")
    in_scene = settings.stack_direction if settings.stack_axis == "CUSTOM" else axis_named(settings.stack_axis)
    return tuple((turn_upright(settings.up_axis) @ np.array(in_scene)).tolist())


def felt_settings(settings: PropertyGroup) -> FeltSettings:
    # Rounding drops the noise of Blender's single-precision properties.
    mm = {name: float(f"{getattr(settings, name):.6g}") for name in _LENGTHS}
    return FeltSettings(
        **{name: mm[name] for name in ("thickness", "margin", "bridge", "card_thickness", "pin", "gap", "kerf")},
        length=None if settings.use_real_size else mm["length"],
        axis=stacking_axis(settings),
        wall=mm["wall"] if settings.use_wall else None,
        mirrored_pair=settings.mirrored_pair,
        classes=settings.classes,
        limits=limits_in(settings.limits),
        treatments=words_in(settings.treatments),
        alignment=settings.alignment.lower(),
        sheet=(mm["sheet_width"], mm["sheet_height"]),
        card_sheet=(mm["card_width"], mm["card_height"]) if settings.use_card_sheet else None,
        paper=settings.paper.title(),
    )


def likeness_settings(settings: PropertyGroup, group: Group) -> str:
    """What a likeness table depends on besides the shape's form. Its axes are the scene's, so a turn counts."""
    first, scale = np.array(group.objects[0].matrix_world)[:3, :3], mm_per_unit(settings.id_data)
    length, wall = not settings.use_real_size and settings.length, settings.use_wall and settings.wall
    size = " ".join(f"{each:.4g}" for each in (first * scale).round(3).ravel() + 0)
    return f"{size} {length} {wall} {settings.bridge} {settings.fit_metric}"


def likeness_table(context: Context, group: Group) -> tuple[list[dict[str, Any]], str | None]:
    """The shape's last table, if it has one, and what has changed since. Safe while drawing."""
    table = json.loads(context.scene.softness.felt_fits or "{}")
    if table.get("subject") != group.name or "made_from" not in table:
        return [], None
    made_from, settings = Fingerprint(**table["made_from"]), likeness_settings(context.scene.softness, group)
    return table["fits"], change_since(context, group, made_from, settings, while_drawing=True)


def adapt_to_classes(settings: PropertyGroup) -> None:
    """Always from what the maker last set, so that going back to their number of classes brings all of it back."""
    before, texts = json.loads(settings.classes_before or "{}"), [settings.limits, settings.treatments]
    own = [
        earlier if text == made else text
        for text, earlier, made in zip(texts, before.get("own", texts), before.get("adapted", texts), strict=True)
    ]
    try:
        limits, treatments = for_class_count(limits_in(own[0]), words_in(own[1]), settings.classes)
    except SoftnessError:
        return  # The export names what is wrong with them.
    settings.limits = own[0] if limits == [*limits_in(own[0])] else ", ".join(f"{each:g}" for each in limits)
    settings.treatments = own[1] if treatments == [*words_in(own[1])] else ", ".join(treatments)
    settings.classes_before = json.dumps({"own": own, "adapted": [settings.limits, settings.treatments]})


def shown_limits(settings: PropertyGroup) -> tuple[float, ...]:
    """The maker's, or else the automatic ones of the grid that is shown. The panel draws these, so never an error."""
    try:
        if len(limits := limits_in(settings.limits)) == settings.classes - 1:
            return limits
    except SoftnessError:
        pass
    return LiveGrid.active.automatic_limits(settings.classes) if LiveGrid.active else ()


def shown_treatments(settings: PropertyGroup) -> tuple[str, ...]:
    names = words_in(settings.treatments)
    return names if len(names) == settings.classes and {*names} <= {*TREATMENTS} else usual_treatments(settings.classes)


def _length_properties(name: str, label: str, description: str, default: float, bounds: str) -> dict[str, Any]:
    """Stored in millimetres, as felt does not change with the scene's scale, and shown in the scene's units."""
    _, least, most = LENGTHS[bounds]

    def get(settings: PropertyGroup) -> float:
        return float(getattr(settings, name)) / mm_per_unit(settings.id_data)

    def put(settings: PropertyGroup, value: float) -> None:
        setattr(settings, name, value * mm_per_unit(settings.id_data))

    shared = {"description": description, "options": set()}
    return {
        name: FloatProperty(name=f"{label} (mm)", default=default, min=least, max=most, **shared),
        f"{name}_shown": FloatProperty(
            name=label, default=default / 1000, unit="LENGTH", min=0, precision=4, step=0.05, get=get, set=put, **shared
        ),
    }


def _class_properties(index: int) -> dict[str, Any]:
    """One class's share of `treatments` and `limits`, as controls."""

    def get_treatment(settings: PropertyGroup) -> int:
        return [*TREATMENTS].index([*shown_treatments(settings), *["felt"] * MOST_CLASSES][index])

    def put_treatment(settings: PropertyGroup, value: int) -> None:
        names = shown_treatments(settings)
        settings.treatments = ", ".join([*TREATMENTS][value] if at == index else name for at, name in enumerate(names))

    def get_limit(settings: PropertyGroup) -> float:
        return [*shown_limits(settings), *[1.0] * MOST_CLASSES][index]

    def put_limit(settings: PropertyGroup, value: float) -> None:
        # A limit pushes those that it meets.
        limits = shown_limits(settings)
        moved = [
            min(each, value) if at < index else max(each, value) if at > index else value
            for at, each in enumerate(limits)
        ]
        settings.limits = ", ".join(f"{each:.3f}" for each in moved)

    return {
        f"treatment_{index + 1}": EnumProperty(
            name=f"Class {index + 1}",
            description="What is done to the felt of this class",
            items=[(name.upper(), name.title(), words) for name, words in TREATMENTS.items()],
            get=get_treatment,
            set=put_treatment,
        ),
        f"limit_{index + 1}": FloatProperty(
            name="Limit",
            description="The softness at which the next class begins",
            min=0,
            max=1,
            subtype="FACTOR",
            get=get_limit,
            set=put_limit,
        ),
    }


for _name, _facts in _LENGTHS.items():
    FeltProperties.__annotations__.update(_length_properties(_name, *_facts))
for _index in range(MOST_CLASSES):
    FeltProperties.__annotations__.update(_class_properties(_index))
