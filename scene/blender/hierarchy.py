"""Which object heads the shape that an object belongs to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bpy.types import Object

# An object's shape is its parent's, unless this property names another object, or is 0 to stand alone.
PART_OF = "softness_part_of"


def root_of(obj: Object) -> Object:
    """The object that heads this one's shape, and gives it its name."""
    chain = [obj]
    while above := chain[-1].get(PART_OF, chain[-1].parent):
        if above in chain:  # Parenting after a join can close a ring.
            return min(chain[chain.index(above) :], key=lambda member: member.name_full)
        chain.append(above)
    return chain[-1]


def join(objects: Sequence[Object], leader: Object) -> None:
    """Make the objects' shapes one, named after the leader's."""
    root = root_of(leader)
    for other in {root_of(obj) for obj in objects} - {root}:
        other[PART_OF] = root
        other.update_tag(refresh={"OBJECT"})


def split(objects: Iterable[Object]) -> None:
    """Make each object, with its children, a shape of its own."""
    for obj in objects:
        obj[PART_OF] = 0
        obj.update_tag(refresh={"OBJECT"})
