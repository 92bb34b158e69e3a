"""The order of assembly. Each step is glued to what is already there, and closes nothing that a later one needs."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely import Polygon

from ..arrays import Bools, Ints
from .pieces import Piece
from .pins import Pin
from .pockets import Pocket
from .regions import contacts
from .stack import Stack, Support

Side = Literal["table", "top", "underside"]


@dataclass(frozen=True, eq=False)
class Step:
    """In this order: push in pins, glue pieces and supports, lay inserts in their pockets, and pull pins."""

    side: Side  # of what is already there
    layer: int
    pins_in: list[Pin]
    pieces: list[Piece]
    supports: list[Support]
    inserts: list[Piece]
    pins_out: list[Pin]

    @property
    def glued(self) -> list[str]:
        return [each.name for each in self.pieces] + [each.name for each in self.supports]


class _Body(NamedTuple):
    """What is glued in one go: a support, or a layer's piece with all the parts that it was split into."""

    bottom: Polygon
    top: Polygon
    first: int
    last: int  # For a cover, on which nothing lies, one that no layer follows.
    pieces: list[Piece]
    supports: list[Support]


def steps_of(
    stack: Stack, felt: list[Piece], covers: list[Piece], filled: list[tuple[Pocket, list[Piece]]], pins: list[Pin]
) -> list[Step]:
    """Up from the main body's lowest piece, and down only when nothing more goes on top, so that feet come last."""
    bodies = [
        *(
            _Body(each, each, layer, layer, _within(each, layer, felt), [])
            for layer, outline in enumerate(stack.outlines)
            for each in outline.geoms
        ),
        *(
            _Body(each, each, layer + 1, -2, _within(each, layer, covers), [])
            for layer, cover in stack.covers.items()
            for each in cover.geoms
        ),
        *(
            _Body(each.sections[0], each.sections[-1], each.layers[0], each.layers[-1], [], [each])
            for each in stack.supports
        ),
    ]
    bottoms, tops, firsts, lasts = (np.array([body[field] for body in bodies]) for field in range(4))
    lower, upper = contacts(tops, bottoms, lasts, firsts)
    sizes = shapely.area(tops) * [bool(body.pieces) and body.last >= 0 for body in bodies]
    placed, batches = np.zeros(len(bodies), bool), list[tuple[Side, int, Ints]]()
    while not placed.all():
        root = _root(np.where(placed, -1, sizes), lower, upper)
        placed[root] = True
        batches.append(("table", int(firsts[root]), np.array([root])))
        while batch := _next("top", placed, lower, upper, firsts) or _next("underside", placed, upper, lower, lasts):
            batches.append(batch)
            placed[batch[2]] = True

    steps, waiting = list[Step](), [(pocket, inserts, set(pocket.layers)) for pocket, inserts in filled]
    for side, layer, members in batches:
        pieces = [piece for index in members for piece in bodies[index].pieces]
        own = shapely.union_all([bodies[index].top for index in members if bodies[index].last == bodies[index].first])
        joined = layer + (1 if side == "underside" else -1)
        needed = [
            each
            for each in pins
            if side != "table" and {layer, joined} <= {*each.layers} and shapely.intersects_xy(own, each.x, each.y)
        ]
        inserts = []
        for pocket, held, hosts in waiting:
            if layer in hosts and own.intersects(pocket.outline):
                hosts.remove(layer)
                inserts += [] if hosts else held
        steps.append(
            Step(
                side,
                layer,
                needed,
                pieces,
                [each for index in members for each in bodies[index].supports],
                inserts,
                needed,
            )
        )
    # A pin stays in from one step to the next if both need it and go the same way.
    kept = [set(), *({*a.pins_out} & {*b.pins_in} if a.side == b.side else set() for a, b in pairwise(steps)), set()]
    return [
        replace(
            step,
            pins_in=[each for each in step.pins_in if each not in before],
            pins_out=[each for each in step.pins_out if each not in after],
        )
        for step, (before, after) in zip(steps, pairwise(kept), strict=True)
    ]


def _within(outline: Polygon, layer: int, pieces: list[Piece]) -> list[Piece]:
    return [
        each
        for each in pieces
        if each.layer == layer and (each.outline is outline or outline.contains(each.outline.representative_point()))
    ]


def _root(sizes: np.ndarray, lower: Ints, upper: Ints) -> int:
    """Down from the largest piece, for as long as it goes on as one body."""
    root = int(sizes.argmax())
    while len(below := lower[upper == root]) and sizes[below].max() >= max(sizes[root] / 2, 1e-9):
        root = int(below[sizes[below].argmax()])
    return root


def _next(side: Side, placed: Bools, old: Ints, new: Ints, layers: Ints) -> tuple[Side, int, Ints] | None:
    """The nearest layer's bodies that can be glued to that side. Each `new` body touches that side of its `old` one."""
    if not len(ready := np.unique(new[placed[old] & ~placed[new]])):
        return None
    layer = int(layers[ready].min() if side == "top" else layers[ready].max())
    return side, layer, ready[layers[ready] == layer]
