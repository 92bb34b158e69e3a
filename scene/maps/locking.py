"""Keeping a map as it is."""

from collections.abc import Collection

import numpy as np
from bpy.types import Mesh

from ...core.maps.display import SCORE
from ..annotations import upkeep
from ..blender.attributes import read_own, remove_attributes
from ..blender.correction_layers import LOCKED_LAYER, is_locked, write_layer
from .maps import absolute_range


def lock(meshes: Collection[Mesh]) -> None:
    """Lock the maps of painted and refreshed meshes."""
    with upkeep.changing_corrections(meshes):
        for mesh in meshes:
            softness = absolute_range(mesh)(read_own(mesh, SCORE))
            write_layer(mesh, LOCKED_LAYER, np.c_[softness, np.ones(len(softness))])


def unlock(meshes: Collection[Mesh]) -> None:
    if locked := [mesh for mesh in meshes if is_locked(mesh) and not mesh.library]:
        upkeep.refresh(locked)
        with upkeep.changing_corrections(locked):
            for mesh in locked:
                remove_attributes(mesh, [LOCKED_LAYER])
