"""The guide's pictures."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import shapely
import shapely.affinity
from PIL import Image
from reportlab.lib.units import mm
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable
from shapely import Geometry, Polygon

from ...arrays import Floats
from ...maps.display import class_colours, colours_of
from ..assembly import Step
from ..plan import FeltPlan
from ..regions import mirrored, polygons_of
from ..sheets import Sheet
from .cut_sheets import draw_lines, draw_region

_COLOURS = {"felt": "#f1d9a7", "card": "#a9825a", "foam": "#a8d8a8"}
_FELT_SIDE, _BELOW, _EDGE, _GUIDE, _PIN = "#b8975a", "#e4e4e4", "#333333", "#3060d0", "#e02020"
LEGIBLE = 5.0  # points
_LARGEST_TEXT = 9.0


class Picture(Flowable):
    """A drawing that fits `bounds`, in mm, into `room`, in points. `paint` gets the canvas, and the points to a mm."""

    def __init__(self, bounds: Floats, room: tuple[float, float], paint: Callable[[Canvas, float], None]) -> None:
        super().__init__()
        self._low, self._sides, self._paint = bounds[:2], bounds[2:] - bounds[:2], paint
        self.zoom = float(min(*(np.array(room) / self._sides), 3 * mm))
        self.width, self.height = self._sides * self.zoom
        self.hAlign = "CENTER"

    def draw(self) -> None:
        canvas = self.canv
        canvas.scale(self.zoom, self.zoom)
        canvas.translate(*-self._low)
        clip = canvas.beginPath()
        clip.rect(*self._low, *self._sides)
        canvas.clipPath(clip, stroke=0)
        canvas.setLineJoin(1)
        self._paint(canvas, self.zoom)


def stack_picture(plan: FeltPlan, room: tuple[float, float]) -> Picture:
    """The finished stack, seen at a slant."""
    thickness = plan.stack.thickness
    slant = np.array([[0.85, -0.25], [0.53, 0.4]])
    layers = [each.simplify(0.2) | plan.stack.supports_in(layer) for layer, each in enumerate(plan.stack.outlines)]
    tops = shapely.transform(layers, lambda points: points @ slant)
    steps = max(2, min(12, 100 // len(tops)))

    def raised(layer: int, height: float) -> Geometry:
        return shapely.affinity.translate(tops[layer], 0, 0.88 * thickness * (layer + height))

    def paint(canvas: Canvas, zoom: float) -> None:
        for layer in range(len(tops)):
            for step in range(steps):
                draw_region(canvas, raised(layer, step / steps), _FELT_SIDE)
            draw_region(canvas, raised(layer, 1), _COLOURS["felt"], _EDGE, 0.2 / zoom)

    return Picture(bounds_of([raised(layer, end) for layer in range(len(tops)) for end in (0, 1)]), room, paint)


def classes_picture(plan: FeltPlan, room: tuple[float, float]) -> Picture:
    """The stack from above, with each class in its colour."""
    footprint = shapely.union_all(plan.stack.outlines)

    def paint(canvas: Canvas, zoom: float) -> None:
        for region, colour in zip(plan.zones.regions, class_colours(len(plan.classes)), strict=True):
            draw_region(canvas, polygons_of(region & footprint), colour, _EDGE, 0.3 / zoom)

    return Picture(bounds_of([footprint]), room, paint)


def feel_pictures(plan: FeltPlan, room: tuple[float, float]) -> list[Picture]:
    """The softness that is wanted from above, and that is predicted."""
    grid, some = plan.zones.grid, (slice(None, None, 2),) * 2
    tops, on_shape = np.dstack([grid.centres, grid.heights])[some], grid.on_shape[some]
    bounds = np.r_[grid.corner, grid.corner + 2 * grid.cell * np.array(on_shape.shape)]

    def picture(softness: Floats) -> Picture:
        pixels = np.ones((*on_shape.shape, 3))
        pixels[on_shape] = colours_of(softness, "turbo")
        image = ImageReader(Image.fromarray(np.rint(255 * np.rot90(pixels)).astype(np.uint8)))
        return Picture(bounds, room, lambda canvas, _: canvas.drawImage(image, *bounds[:2], *bounds[2:] - bounds[:2]))

    return [*map(picture, plan.feel.at(tops[on_shape]))]


def step_picture(step: Step, earlier: list[Step], room: tuple[float, float]) -> Picture:
    """What a step adds, by name, over what it is glued to, in grey. For the underside, the work is turned over."""
    is_under = step.side == "underside"

    def seen(geometry: Any) -> Any:
        return mirrored(geometry) if is_under else geometry

    named = {each.name: each for each in (*step.pieces, *step.inserts)}
    shapes = {name: seen(each.finished) for name, each in named.items()}
    ends = {each.name: seen(each.sections[-is_under]) for each in step.supports}
    shadows = [seen(shapely.multipolygons(each.sections).convex_hull) for each in step.supports]
    joined = [seen(each) for each in _glued_to(step, earlier)]
    pins_in, pins_out = (
        [seen(shapely.Point(each.x, each.y)) for each in pins] for pins in (step.pins_in, step.pins_out)
    )
    bounds = bounds_of([*shapes.values(), *shadows, *joined]) + np.array([-4, -4, 4, 4])

    def paint(canvas: Canvas, zoom: float) -> None:
        draw_region(canvas, shapely.box(*bounds), "#ffffff", _BELOW, 1 / zoom)
        for region in joined:
            draw_region(canvas, region.simplify(0.1 / zoom, preserve_topology=False), _BELOW)
        for name, piece in named.items():
            outline = shapes[name].simplify(0.1 / zoom, preserve_topology=False)
            draw_region(canvas, outline, _COLOURS[piece.material], _EDGE, 0.3 / zoom)
            draw_lines(canvas, [] if is_under else piece.guides, _GUIDE, 0.3 / zoom)
        for shadow, end in zip(shadows, ends.values(), strict=True):
            draw_region(canvas, shadow, _FELT_SIDE)
            draw_region(canvas, end, _COLOURS["card"], _EDGE, 0.3 / zoom)
        for pin in pins_in:
            draw_region(canvas, pin.buffer(2 / zoom), _PIN)
        arms = 4 / zoom * np.array([[[-1, -1], [1, 1]], [[-1, 1], [1, -1]]])
        crosses = [shapely.LineString(arm + pin.coords[0]) for pin in pins_out for arm in arms]
        draw_lines(canvas, crosses, _EDGE, 1 / zoom)
        _draw_names(canvas, [*shapes.items(), *ends.items()], zoom, LEGIBLE)

    return Picture(bounds, room, paint)


def _glued_to(step: Step, earlier: list[Step]) -> list[Polygon]:
    """What is there already of the layer that a step's pieces go on."""
    layer = step.layer + (1 if step.side == "underside" else -1)
    built = earlier if step.side != "table" else []
    pieces = [piece.outline for each in built if each.layer == layer for piece in each.pieces]
    return pieces + [support.room_in(layer) for each in built for support in each.supports if layer in support.layers]


def sheet_pictures(sheet: Sheet, room: tuple[float, float]) -> list[Picture]:
    """The used part of the sheet, and enlargements of wherever a piece without a number has too small a name."""
    tree = shapely.STRtree([each.outline for each in sheet.pieces])

    def picture(bounds: Floats, frames: list[Floats]) -> Picture:
        def paint(canvas: Canvas, zoom: float) -> None:
            draw_region(canvas, shapely.box(0, 0, *sheet.size), "#f7f7f7", _EDGE, 0.5 / zoom)
            shown = [sheet.pieces[index] for index in tree.query(shapely.box(*bounds))]
            for each in shown:
                draw_region(canvas, each.outline, _COLOURS[sheet.material], _EDGE, 0.3 / zoom)
            _draw_names(canvas, [(each.piece.name, each.outline) for each in shown], zoom, 0)
            draw_lines(canvas, [shapely.box(*frame).exterior for frame in frames], _GUIDE, 0.7 / zoom)
            canvas.setFillColor(_GUIDE)
            canvas.setFont("Helvetica-Bold", 12 / zoom)
            for number, frame in enumerate(frames, 1):
                canvas.drawString(frame[0] + 3 / zoom, frame[3] - 12 / zoom, str(number))

        return Picture(bounds, room, paint)

    used = np.minimum(shapely.total_bounds(tree.geometries)[2:] + 5, sheet.size)
    whole = np.r_[-1, -1, used + 1]
    spots = [_name_spot(each.piece.name, each.outline) for each in sheet.pieces if not each.piece.spot]
    tiny = [(middle, size) for middle, size in spots if size * picture(whole, []).zoom < LEGIBLE]
    if not tiny:
        return [picture(whole, [])]
    tile = np.array(room) / min(LEGIBLE / min(size for _, size in tiny), 1.3 * mm) - 10
    tile = used / np.ceil(used / tile)
    cells = np.unique(np.array([middle for middle, _ in tiny]) // tile, axis=0)
    frames = [np.r_[cell * tile, (cell + 1) * tile] for cell in cells]
    return [picture(whole, frames), *(picture(frame + np.array([-5, -5, 5, 5]), []) for frame in frames)]


def bounds_of(regions: list[Geometry]) -> Floats:
    """(4,): their left, bottom, right and top, with a border."""
    bounds = shapely.total_bounds(regions)
    return np.asarray(bounds + 0.04 * math.dist(bounds[:2], bounds[2:]) * np.array([-1, -1, 1, 1]))


def _name_spot(name: str, outline: Polygon) -> tuple[Floats, float]:
    """The middle of a name, and the largest size in millimetres at which it stays clear of the neighbours'."""
    radius = shapely.maximum_inscribed_circle(outline.simplify(0.3), 0.5)
    return np.array(radius.coords[0]), (2 * radius.length + 2) / max(0.55 * len(name), 1)


def _draw_names(canvas: Canvas, named: Iterable[tuple[str, Polygon]], zoom: float, least: float) -> None:
    canvas.setFillColor("#000000")
    for name, outline in named:
        (x, y), size = _name_spot(name, outline)
        if size < 0.6 * least / zoom and outline.length * zoom < 12 * least:  # It would hide the piece.
            y = outline.bounds[3] + 0.6 * least / zoom
        size = float(np.clip(size, least / zoom, _LARGEST_TEXT / zoom))
        canvas.setFont("Helvetica-Bold", size)
        canvas.drawCentredString(x, y - 0.35 * size, name)
