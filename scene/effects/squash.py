"""Squash's node group: each collider in turn dents the shape, and raises a bulge around the dent.

A vertex moves by its position and softness alone, so a mesh that is split at its seams does not tear.
"""

from typing import NamedTuple

from bpy.types import NodeTree

from ..blender.node_building import Field, Group
from .giving import diagonal, giving

# In mean depths of the dent. Under a ball the surface has sunk by about this much where the two would have crossed.
_SHOULDER, _BULGE = 0.6, 0.45
_REACH = 3.0  # in widths of the dent's shoulder
_NORMAL = "softness_normal"


class _Nearest(NamedTuple):
    """Of the collider's surface, from each vertex."""

    offset: Field
    distance: Field
    normal: Field
    is_inside: Field


class _Whole(NamedTuple):
    """What is the same for every collider."""

    gives: Field
    bulge: Field
    spread: Field
    size: Field
    solidity: Field


def squash_group() -> NodeTree:
    group = Group("Squash", "Colliders dent the shape by its softness")
    colliders = _colliders(group)
    factor = {"min_value": 0.0, "default_value": 1.0}
    amount = group.input("Amount", "Float", description="1 lets a pillow give way entirely", max_value=1.0, **factor)
    bulge = group.input("Bulge", "Float", description="How far it swells around a dent", max_value=5.0, **factor)
    spread = group.input("Spread", "Float", description="How far a dent reaches beside it", max_value=5.0, **factor)
    detail = group.input("Detail", "Int", description="Subdivisions, for a coarse mesh", min_value=0, max_value=7)
    gives, size = giving(group) * amount, diagonal(group, group.geometry)
    whole = _Whole(gives, bulge, spread, size, _solidity(group, group.geometry))

    start, end = group.zone("Repeat")
    end.node.repeat_items.new("INT", "Number")
    count = group.node("AttributeDomainSize", colliders, component="INSTANCES")[0]
    start.feed(Iterations=count, Geometry=_subdivided(group, detail))
    is_next = group.node("InputIndex")[0].math("COMPARE", start["Number"], 0.1)
    collider = group.node("RealizeInstances", group.node("SeparateGeometry", colliders, is_next, domain="INSTANCE")[0])
    facing_out = group.node("FlipFaces", collider[0], _solidity(group, collider[0]) < -0.05)[0]
    dented = _dented(group, start["Geometry"], facing_out, whole)
    return group.finish(end.feed(Geometry=dented, Number=start["Number"] + 1)["Geometry"])


def _colliders(group: Group) -> Field:
    """An instance for each, in the shape's space."""
    one = group.input("Object", "Object", description="A collider")
    many = group.input("Collection", "Collection", description="More colliders")
    joined = group.node("JoinGeometry", group.node("ObjectInfo", one, True, transform_space="RELATIVE")["Geometry"])
    return joined.feed(group.node("CollectionInfo", many, True, transform_space="RELATIVE")[0])[0]


def _subdivided(group: Group, detail: Field) -> Field:
    """Flat-shaded faces look as they did, but a dent in one is smooth."""
    was_smooth = group.node("FieldOnDomain", group.node("InputShadeSmooth")[0], data_type="FLOAT", domain="FACE")[0]
    is_crease = (was_smooth < 1) * (group.node("InputMeshEdgeAngle")[0] > 0.01)
    creased = group.node("SetShadeSmooth", group.geometry, is_crease, False, domain="EDGE")[0]
    return (detail > 0).choose(
        group.node("SubdivideMesh", group.node("SetShadeSmooth", creased)[0], detail)[0], group.geometry
    )


def _solidity(group: Group, mesh: Field) -> Field:
    """By its volume: 1 for a solid, 0 for a sheet, and -1 for a solid that is inside out, as a mirrored one is."""
    position = group.node("InputPosition")[0]
    heights = (position - _mean(group, mesh, position)).dot(group.node("InputNormal")[0])
    cones = group.node(
        "AttributeStatistic", mesh, Attribute=group.node("InputMeshFaceArea")[0] * heights, domain="FACE"
    )
    return (cones["Sum"] / diagonal(group, mesh).math("POWER", 3)).between(-0.01, 0.01) * 2 - 1


def _dented(group: Group, shape: Field, collider: Field, whole: _Whole) -> Field:
    gives, bulge, spread, size, solidity = whole
    position, nearest = group.node("InputPosition")[0], _nearest(group, collider)
    contact = _contact(group, shape, collider, nearest, gives, size)
    # One way for the whole dent, or a finger would pierce the surface. A grip has none, and pushes out on all sides.
    own_normal = group.node("InputNamedAttribute", _NORMAL, data_type="FLOAT_VECTOR")[0]
    # A solid gives inwards, however deep the collider is. A sheet can be pressed from either side.
    lean = _mean(group, contact, nearest.normal * 0.5 - own_normal * solidity)
    # One that takes in a part's top and its underside alike has most likely been dropped.
    to_own = group.node("FunctionNodeInvertMatrix", group.node("ObjectInfo", group.node("SelfObject")[0])["Transform"])[
        0
    ]
    down = group.node("FunctionNodeTransformDirection", (0, 0, -1), to_own)[0].math("NORMALIZE")
    is_buried = _mean(group, contact, nearest.normal).math("LENGTH").between(0.6, 0.35) * lean.math("LENGTH").between(
        0.9, 0.5
    )
    lean = lean + down * is_buried
    way, ahead = (lean * 12 + nearest.normal).math("NORMALIZE"), lean.math("NORMALIZE")
    ray = group.node("Raycast", collider, Ray_Direction=way, Ray_Length=size * 0.6)
    is_clear = ray["Is_Hit"] * (ray["Hit_Normal"].dot(way) > 0)
    depth = is_clear.choose(ray["Hit_Distance"], nearest.distance)
    mean_depth = group.node("AttributeStatistic", contact, Attribute=depth)["Mean"]
    places = group.node("AttributeStatistic", contact, Attribute=position, data_type="FLOAT_VECTOR")
    radius = places["Standard_Deviation"].math("LENGTH") * 1.4
    width = ((mean_depth * 1.2 + radius * 0.4) * spread).math("MAXIMUM", size * 1e-5)

    away = nearest.distance * (1 - nearest.is_inside) / width
    shoulder = (away * -3).math("EXPONENT") * mean_depth * _SHOULDER
    pressed = is_clear.choose(way * depth.math("SMOOTH_MAX", shoulder, mean_depth * 0.1), nearest.offset)
    across = position - places["Mean"]
    across = across - ahead * across.dot(ahead)
    beside = 1 - nearest.normal.dot(ahead).between(0.3, 1)
    swelling = across / across.math("LENGTH").math("MAXIMUM", radius) * 0.6 - ahead * beside
    bump = (away * (1 - away).math("EXPONENT")).math("POWER", 3)
    around = way * shoulder + swelling * (bump * mean_depth * bulge * _BULGE)

    beyond = _beyond(position, places["Min"], places["Max"]) / width
    moved = nearest.is_inside.choose(pressed, around * (1 - beyond.between(_REACH / 2, _REACH, smooth=True)))
    is_near = (beyond < _REACH) * gives * mean_depth > 0
    return group.node("SetPosition", shape, is_near, Offset=moved * gives)[0]


def _nearest(group: Group, collider: Field) -> _Nearest:
    found = group.node("Proximity", collider)
    normals = group.node("FieldOnDomain", group.node("InputNormal")[0], data_type="FLOAT_VECTOR", domain="POINT")[0]
    sampled = group.node(
        "SampleNearestSurface", collider, normals, Sample_Position=found["Position"], data_type="FLOAT_VECTOR"
    )
    offset, normal = found["Position"] - group.node("InputPosition")[0], sampled[0].math("NORMALIZE")
    return _Nearest(offset, found["Distance"], normal, offset.dot(normal) > 0)


def _contact(group: Group, shape: Field, collider: Field, nearest: _Nearest, gives: Field, size: Field) -> Field:
    """The soft vertices that are inside the collider, as points with their normals."""
    box = group.node("BoundBox", collider)
    sides = box["Max"] - box["Min"]
    # A floor has no thickness, and all that lies behind it is inside.
    margin = (sides.math("LENGTH") * 0.01 - sides).math("MAXIMUM", 0).math("NORMALIZE") * size * 0.5
    is_near = (_beyond(group.node("InputPosition")[0], box["Min"] - margin, box["Max"] + margin) < 1e-9) * gives > 0
    normals = group.node("InputNormal")[0]
    marked = group.node("StoreNamedAttribute", shape, is_near, _NORMAL, normals, data_type="FLOAT_VECTOR")[0]
    return group.node("SeparateGeometry", group.node("MeshToPoints", marked, is_near)[0], nearest.is_inside)[0]


def _beyond(position: Field, low: Field, high: Field) -> Field:
    """The distance from a box."""
    return (low - position).math("MAXIMUM", position - high).math("MAXIMUM", 0).math("LENGTH")


def _mean(group: Group, geometry: Field, vectors: Field) -> Field:
    return group.node("AttributeStatistic", geometry, Attribute=vectors, data_type="FLOAT_VECTOR")["Mean"]
