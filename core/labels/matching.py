"""Between rows of a CSV and labels on a shape."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ..arrays import Floats, transformed
from ..errors import SoftnessError, count_of
from ..geometry.shape import Part, Shape
from ..geometry.surface import Surface
from .label import Label, Place
from .spots import Position, Spot, as_position, spots_at
from .table import Row, RowEnd
from .tokens import new_pair_id

# As shares of the diagonal: how near a position must be to a vertex to be it, and to the surface to be on it.
_AT_VERTEX, _ON_SURFACE = 1e-4, 0.01


def rows_of(shape: Shape, labels: Iterable[Label]) -> list[Row]:
    """A CSV row for each label, with its ends' vertices and their world and local positions."""
    matrices = {part.name: part.matrix for part in shape.parts}

    def end(place: Place) -> RowEnd:
        local = place.spot.position
        return RowEnd(
            place.spot.vertex, place.part, as_position(transformed(local, matrices[place.part])), as_position(local)
        )

    return [Row(shape.name, end(label.a), end(label.b), label.answer, label.rater, label.id) for label in labels]


def rows_by_shape(rows: Sequence[Row], names: Mapping[str, Sequence[str]]) -> dict[str, list[Row]]:
    """The rows of each shape, by its name, without those of no shape.

    `names` has each shape's other names, which count only if unique.
    """
    # Positions prove whether it is the same shape under a new name; vertex numbers alone cannot.
    if len(names) == len({row.shape for row in rows}) == 1 and all(row.a.world and row.b.world for row in rows):
        return {min(names): list(rows)}
    owners: dict[str, set[str]] = defaultdict(set)
    for shape, others in names.items():
        for name in (shape, *others):
            owners[name.casefold()].add(shape)
    found = defaultdict(list)
    for row in rows:
        candidates = {row.shape} if row.shape in names else owners[row.shape.casefold()]
        if len(candidates) == 1:
            found[min(candidates)].append(row)
    return dict(found)


def rows_for(rows: Sequence[Row], names: Mapping[str, Sequence[str]], path: Path) -> dict[str, list[Row]]:
    """What `rows_by_shape` gives. Raises if none of that file's rows is for these shapes."""
    if not (by_name := rows_by_shape(rows, names)):
        named = sorted({row.shape for row in rows})
        raise SoftnessError(f"{path.name} has labels for {_some_of(named)}, but none for {_some_of([*names])}")
    return by_name


def _some_of(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def labels_from(rows: Sequence[Row], shape: Shape) -> list[Label]:
    """A label on the shape for each row. Raises if any is not on it. A position outranks a vertex number."""
    ends = [end for row in rows for end in (row.a, row.b)]
    # Moving an object changes its world positions, and a trip through OBJ or PLY its local ones.
    frames = _by_world_position(ends, shape), _by_local_position(ends, shape)
    by_position = min(frames, key=lambda found: _misfit(found, ends))
    places: list[Place | None] = []
    for index, end in enumerate(ends):
        if end.world or end.local:
            places.append(by_position[index][0] if index in by_position else None)
        else:
            places.append(_by_number(end, shape, rows[index // 2].source))
    labels, strays = [], []
    for row, a, b in zip(rows, places[0::2], places[1::2], strict=True):
        if a is None or b is None:
            strays.append(row)
        elif a == b:
            raise SoftnessError(f"{row.source}: A and B are the same point")
        else:
            labels.append(Label(a, b, row.answer, row.rater, row.id or new_pair_id()))
    if strays:
        raise SoftnessError(
            f"{strays[0].source}: the position is not on {shape.name} ({count_of(len(strays), 'row')} in all)."
            " The mesh has changed since the export, or its parts need joining into one shape"
        )
    return labels


# By an end's index: its place, and how far from the surface it was, as a share of the diagonal.
_Found = dict[int, tuple[Place, float]]


def _misfit(found: _Found, ends: Sequence[RowEnd]) -> tuple[float, int]:
    """On a symmetric mesh both sets of positions can fit exactly. Then the vertex numbers decide."""
    off_surface = sum(distance for _, distance in found.values() if distance > _AT_VERTEX)
    renumbered = sum(place.spot.vertex != ends[index].vertex for index, (place, _) in found.items())
    return len(ends) - len(found) + off_surface, renumbered


def _by_local_position(ends: Sequence[RowEnd], shape: Shape) -> _Found:
    found: _Found = {}
    for part in shape.parts:
        sought = {
            index: end.local
            for index, end in enumerate(ends)
            if end.local and (end.part == part.name or len(shape.parts) == 1)
        }
        found |= _on_part(part, part.mesh, _diagonal(part.mesh.vertices), sought, ends)
    return found


def _by_world_position(ends: Sequence[RowEnd], shape: Shape) -> _Found:
    sought = {index: end.world for index, end in enumerate(ends) if end.world}
    meshes = [Surface(transformed(part.mesh.vertices, part.matrix), part.mesh.triangles) for part in shape.parts]
    diagonal = _diagonal(np.concatenate([mesh.vertices for mesh in meshes]))
    candidates = defaultdict(list)
    for part, mesh in zip(shape.parts, meshes, strict=True):
        for index, candidate in _on_part(part, mesh, diagonal, sought, ends).items():
            candidates[index].append(candidate)
    return {
        index: min(options, key=lambda option: option[1] + _AT_VERTEX * (option[0].part != ends[index].part))
        for index, options in candidates.items()
    }


def _on_part(
    part: Part, mesh: Surface, diagonal: float, sought: Mapping[int, Position], ends: Sequence[RowEnd]
) -> _Found:
    """`mesh` is the part's, in the space of the positions."""
    if not sought or not len(mesh.vertices):
        return {}
    from ..geometry.nearest import Locator  # scipy: Blender imports this module at start-up.

    found, positions = {}, np.array(list(sought.values()))
    points = Locator(mesh).locate(positions)
    distances = np.linalg.norm(points.interpolate(mesh.vertices) - positions, axis=1).tolist()
    spots = spots_at(mesh.vertices, points, _AT_VERTEX * diagonal)
    for index, position, spot, distance in zip(sought, positions, spots, distances, strict=True):
        named = ends[index].vertex
        # Along a seam several vertices are equally near. The one that the row names is right.
        if named < len(mesh.vertices) and np.linalg.norm(mesh.vertices[named] - position) <= _AT_VERTEX * diagonal:
            spot = Spot.at_vertex(named, mesh.vertices[named])
        if distance <= _ON_SURFACE * diagonal:
            anchors = (
                anchor._replace(position=as_position(part.mesh.vertices[anchor.vertex])) for anchor in spot.anchors
            )
            found[index] = Place(part.name, Spot(tuple(anchors))), distance / diagonal
    return found


def _by_number(end: RowEnd, shape: Shape, source: str) -> Place:
    """Without an object's name, vertices are numbered through the shape's objects in turn."""
    parts = [part for part in shape.parts if end.part in ("", part.name) or len(shape.parts) == 1]
    if not parts:
        raise SoftnessError(f"{source}: {shape.name} has no object called {end.part}")
    vertex = end.vertex
    for part in parts:
        if vertex < len(part.mesh.vertices):
            return Place(part.name, Spot.at_vertex(vertex, part.mesh.vertices[vertex]))
        vertex -= len(part.mesh.vertices)
    last = end.vertex - vertex - 1
    raise SoftnessError(f"{source}: there is no vertex {end.vertex}; the last in {end.part or shape.name} is {last}")


def _diagonal(vertices: Floats) -> float:
    return max(float(np.linalg.norm(np.ptp(vertices, axis=0))), 1e-12) if len(vertices) else 1.0
