"""Which shapes Paint can leave as they are."""

from collections.abc import Sequence

from bpy.types import Context, Mesh, Object

from ...core.fingerprint import change_between
from ..blender.attributes import public_name
from ..fingerprints import MAP, fingerprint, tells_all, whole_recipe
from ..shapes.groups import Group
from .maps import ATTRIBUTES, RECORD, painted_from, record_of, style_in, were_painted_together

_EXACTLY = 1e-5  # A move that is too small to make a map stale still counts.


def to_measure(context: Context, groups: Sequence[Group], measures: list[str]) -> list[Group]:
    """The refreshed shapes whose maps by those measures might come out otherwise than they are. Not in Edit Mode."""
    if len(measures) > 1:  # A fingerprint knows only the first.
        return list(groups)
    first_users: dict[Mesh, Object] = {}
    for group in reversed(groups):
        first_users |= group.meshes
    stale = {group for group in groups if not _is_current(context, group, measures[0], first_users)}
    # Linked duplicates have one set of attributes, so they are painted together.
    while True:
        meshes = {mesh for group in stale for mesh in group.meshes}
        if not (more := {group for group in groups if meshes & {*group.meshes}} - stale):
            return [group for group in groups if group in stale]
        stale |= more


def _is_current(context: Context, group: Group, measure: str, first_users: dict[Mesh, Object]) -> bool:
    made_from = [each for obj in group.objects if (each := painted_from(obj)) and each.facets >= MAP]
    if len(made_from) < len(group.objects) or not all(map(tells_all, group.objects)):
        return False
    if not were_painted_together(group.objects):
        return False
    for mesh in group.meshes:
        is_theirs = record_of(first_users[mesh])["fingerprint"] == mesh[RECORD]["fingerprint"]
        if not is_theirs or mesh[RECORD]["measures"] != measure:
            return False
        if mesh[RECORD].get("style") != style_in(context.scene.softness):  # It was in Edit Mode, or in another scene.
            return False
        if not all(public_name(mesh, name) for name in ATTRIBUTES):  # The artist has deleted or painted over one.
            return False
    now = fingerprint(context, group, {facet for each in made_from for facet in each.facets})
    # The mesh's own vertices have scores too, and a modifier that is applied only interpolates those.
    return not any(
        change_between(then, now.of_part(index), _EXACTLY) or then.recipes != [whole_recipe(obj)]
        for index, (obj, then) in enumerate(zip(group.objects, made_from, strict=True))
    )
