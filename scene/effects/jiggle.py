"""Jiggle's node group: each vertex hangs on a damped spring from where the animation puts it.

The spring is solved exactly over each frame, so it is stable at any frame rate.
"""

import math

from bpy.types import NodeTree

from ..blender.node_building import Field, Group
from ..maps.maps import FROM_RIGID
from .giving import diagonal, giving

# Of the shape's diagonal: the most that anything lags, and how far from a rigid part it is still held back.
_FURTHEST, _HELD = 0.06, 0.1


def jiggle_group() -> NodeTree:
    group = Group("Jiggle", "Soft parts lag behind the motion, and settle")
    amount = group.input("Amount", "Float", description="How far they lag", default_value=1.0, min_value=0.0)
    speed = group.input(
        "Speed", "Float", description="A pillow's wobbles a second", default_value=2.5, min_value=0.1, max_value=20.0
    )
    damping = group.input(
        "Damping", "Float", description="How soon they settle", default_value=0.2, min_value=0.01, max_value=0.99
    )
    gives, position, index = giving(group), group.node("InputPosition")[0], group.node("InputIndex")[0]
    to_world = group.node("ObjectInfo", group.node("SelfObject")[0])["Transform"]
    in_world = group.node("FunctionNodeTransformPoint", position, to_world)[0]
    size = diagonal(group, group.geometry)

    def at_each(geometry: Field, field: Field, kind: str = "FLOAT_VECTOR") -> Field:
        return group.node("SampleIndex", geometry, field, index, data_type=kind)[0]

    def stored(name: str) -> Field:
        return group.node("InputNamedAttribute", name, data_type="FLOAT_VECTOR")[0]

    def storing(points: Field, name: str, field: Field) -> Field:
        return group.node("StoreNamedAttribute", points, Name=name, Value=field, data_type="FLOAT_VECTOR")[0]

    # The state is bare points, which keeps the cache small. Their positions are the vertices' in the world.
    place = at_each(group.geometry, in_world)
    points = group.node("Points", group.node("AttributeDomainSize", group.geometry)[0], place)[0]
    start, end = group.zone("Simulation")
    start.feed(Geometry=points)

    seconds = start["Delta_Time"]
    velocity = (place - position) / seconds
    # What is firmer wobbles faster, and so lags less.
    rate = speed * (2 * math.pi) * (1.5 - at_each(group.geometry, gives, "FLOAT") * 0.5)
    lag, lag_velocity = _swung(stored("lag"), stored("swing") - velocity + stored("velocity"), rate, damping, seconds)
    state = storing(storing(start["Geometry"], "next", lag), "swing", lag_velocity)
    state = storing(storing(state, "lag", stored("next")), "velocity", velocity)
    state = group.node("RemoveAttribute", state, Name="next")[0]
    end.feed(Geometry=group.node("SetPosition", state, Position=place)[0])

    to_own = group.node("FunctionNodeInvertMatrix", to_world)[0]
    behind = group.node("FunctionNodeTransformDirection", at_each(end["Geometry"], stored("lag")), to_own)[0]
    far = behind.math("LENGTH") / (size * _FURTHEST) + 1e-6
    # A cushion stays on its frame.
    held = group.node("InputNamedAttribute", FROM_RIGID, data_type="FLOAT")
    free = held[0].between(0, _HELD).math("MAXIMUM", 1 - held["Exists"])
    share = far.math("TANH") / far * free * gives * amount
    return group.finish(group.node("SetPosition", group.geometry, Offset=behind * share)[0])


def _swung(lag: Field, velocity: Field, rate: Field, damping: Field, seconds: Field) -> tuple[Field, Field]:
    """Where an underdamped spring is after that long, and how fast it moves. `rate` is in radians a second."""
    decay, turning = rate * damping, rate * (1 - damping * damping).math("SQRT")
    left = (decay * seconds * -1).math("EXPONENT")
    cosine, sine = (turning * seconds).math("COSINE") * left, (turning * seconds).math("SINE") * left / turning
    return (
        lag * (cosine + decay * sine) + velocity * sine,
        velocity * (cosine - decay * sine) - lag * (rate * rate * sine),
    )
