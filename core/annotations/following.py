"""Annotations after an edit: each on the same spot of the surface, or named as lost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from ..arrays import Floats
from ..labels.spots import SNAP, Spot, as_position, spots_at
from .edits import Edit, Moved
from .record import CORRECTIONS, GRADED, RANKED, ZONES, Annotations, Dab, End, EndKey, GradedPoint, RankedPoint
from .relocating import seated
from .snapshot import Snapshot
from .zones import moved

Pinned = TypeVar("Pinned", RankedPoint, GradedPoint, Dab)


@dataclass(frozen=True, eq=False)
class Followed:
    """One mesh's annotations after an edit."""

    annotations: Annotations
    corrections: dict[str, Floats]  # the attributes that must be written anew


def follow(before: Annotations, edits: Sequence[Edit], tokens: Sequence[Mapping[EndKey, End]]) -> list[Followed]:
    """The annotations on each edited mesh, with what was lost noted in them.

    There are several edits where a mesh was separated: one for each piece. `tokens` are the label ends that each
    piece's tokens spell out.
    """
    missing_ends, missing_points, missing_dabs = set(before.ends), list(before.ranked), list(before.dabs)
    missing_grades, pieces = list(before.graded), []
    for edit, spelled in zip(edits, tokens, strict=True):
        spelled = spelled if edit.keeps_vertices else {}
        hints = [spelled[key].spot if key in spelled else None for key in before.ends]
        spots = _carried(edit, [end.spot for end in before.ends.values()], hints)
        ends = {key: End(end.answer, at) for (key, end), at in zip(before.ends.items(), spots, strict=True) if at}
        # A join brings labels of its own.
        ends = _without_collapsed(ends | {key: end for key, end in spelled.items() if key not in before.ends})
        missing_ends -= ends.keys()
        ranked, missing_points = _pinned_again(edit, missing_points)
        graded, missing_grades = _pinned_again(edit, missing_grades)
        dabs, missing_dabs = _pinned_again(edit, missing_dabs)
        dabs = moved(dabs, edit.linear) if dabs else []
        if edit.before.topology != edit.after.topology:
            dabs = _under_their_centres(dabs, edit.after)
        after = replace(before, ends=ends, ranked=(*ranked,), graded=(*graded,), dabs=(*dabs,))
        pieces.append(Followed(after, _corrections(edit)))

    corrected = any(edit.after.corrections or piece.corrections for edit, piece in zip(edits, pieces, strict=True))
    kinds = {
        RANKED: missing_points,
        GRADED: missing_grades,
        ZONES: missing_dabs,
        CORRECTIONS: before.corrected and not corrected,
    }
    arrived = {pair for piece in pieces for pair, _ in piece.annotations.ends.keys() - before.ends.keys()}
    lost = {
        "lost_labels": before.lost_labels - arrived | {pair for pair, _ in missing_ends},
        "lost_kinds": before.lost_kinds | {kind for kind, missing in kinds.items() if missing},
    }
    return [replace(piece, annotations=replace(piece.annotations, **lost)) for piece in pieces]  # type: ignore[arg-type]


def merged(own: Followed, other: Followed, mesh: Snapshot) -> Followed:
    """The union of two sets of annotations that have come onto one mesh. Where they meet, `own` wins."""
    first, second = own.annotations, other.annotations
    ends = first.ends | {key: end for key, end in second.ends.items() if key not in first.ends}
    whole = {pair for pair, side in ends if (pair, 1 - side) in ends}
    annotations = replace(
        first,
        ends=ends,
        raters=second.raters | first.raters,
        ranked=_with_others(first.ranked, second.ranked, SNAP * mesh.diagonal),
        graded=_with_others(first.graded, second.graded, SNAP * mesh.diagonal),
        dabs=_with_others(first.dabs, second.dabs, SNAP * mesh.diagonal),
        lost_labels=(first.lost_labels | second.lost_labels) - whole,
        lost_kinds=first.lost_kinds | second.lost_kinds,
    )
    corrections = dict(own.corrections)
    for name, values in other.corrections.items():
        present = corrections.get(name, mesh.corrections.get(name))
        corrections[name] = values if present is None else np.where(present[:, 1:] > 0, present, values)
    return Followed(annotations, corrections)


def _carried(edit: Edit, spots: Sequence[Spot], hints: Sequence[Spot | None]) -> list[Spot | None]:
    if not spots:
        return []
    return edit.carry(spots if isinstance(edit, Moved) else seated(spots, edit.before), hints)


def _pinned_again(edit: Edit, items: Sequence[Pinned]) -> tuple[list[Pinned], list[Pinned]]:
    """Those that are on the edited mesh, and those that are not."""
    pairs = list(zip(items, _carried(edit, [each.spot for each in items], [None] * len(items)), strict=True))
    return [each._replace(spot=spot) for each, spot in pairs if spot], [each for each, spot in pairs if not spot]


def _without_collapsed(ends: dict[EndKey, End]) -> dict[EndKey, End]:
    """A pair whose A and B were merged into one point says nothing."""
    return {(pair, side): end for (pair, side), end in ends.items() if ends.get((pair, 1 - side)) != end}


def _under_their_centres(dabs: list[Dab], mesh: Snapshot) -> list[Dab]:
    """A dab on a Mirror's copy hangs from the original, until applying the modifier gives it a surface of its own."""
    far = [index for index, dab in enumerate(dabs) if np.linalg.norm(dab.offset) > dab.radius]
    if not far or not len(mesh.surface.triangles):
        return dabs
    from ..geometry.nearest import Locator  # scipy: Blender imports this module at start-up.

    centres = np.array([dabs[index].spot.position + dabs[index].offset for index in far])
    spots, dabs = spots_at(mesh.surface.vertices, Locator(mesh.surface).locate(centres), 0), list(dabs)
    for index, centre, spot in zip(far, centres, spots, strict=True):
        if np.linalg.norm(centre - spot.position) < dabs[index].radius / 2:
            dabs[index] = dabs[index]._replace(spot=spot, offset=as_position(centre - spot.position))
    return dabs


def _corrections(edit: Edit) -> dict[str, Floats]:
    wanted = [name for name in edit.before.corrections if edit.resamples or name not in edit.after.corrections]
    transferred = {name: edit.transfer(edit.before.corrections[name])[0] for name in wanted}
    return {name: values for name, values in transferred.items() if values.any()}


def _with_others(own: tuple[Pinned, ...], others: tuple[Pinned, ...], near: float) -> tuple[Pinned, ...]:
    """A copy of a mesh has copies of its annotations, which count once where the two coincide."""
    places = np.reshape([each.spot.position for each in own], (-1, 3))

    def is_there(other: Pinned) -> bool:
        close = np.flatnonzero(np.linalg.norm(places - other.spot.position, axis=1) <= near)
        return any(own[index][-2:] == other[-2:] for index in close)

    return own + tuple(each for each in others if not is_there(each))
