"""Felt plans from trimesh meshes in millimetres, with a made-up map."""

import forms
import numpy as np
import shapely

from softness.core.felt.grid import Dabs
from softness.core.felt.plan import check_sheets, plan_felt
from softness.core.felt.probing import probe
from softness.core.felt.settings import FeltSettings
from softness.core.felt.stack import build_stack


def stack(mesh, **settings):
    return build_stack(forms.surface(mesh), 1, FeltSettings(**settings))


def plan(mesh, softness=lambda x, y, z: 0.5 + 0 * x, dabs=None, **settings):
    """`softness` takes the mesh's own coordinates."""
    layers, settings = stack(mesh, **settings), FeltSettings(**settings)
    check_sheets(layers, settings)
    probed = probe(forms.surface(mesh), layers.from_shape, lambda points: (1.0 * softness(*points.T), 0.15))
    return plan_felt(layers, probed, dabs or Dabs(), settings)


def block(size, corner=(0, 0, 0)):
    return forms.box(size, np.add(corner, np.divide(size, 2)))


def without_faces(mesh, towards):
    mesh.update_faces(mesh.face_normals @ towards < 0.5)
    return mesh


def cutouts(plan, layer):
    return shapely.union_all([each for piece in plan.felt if piece.layer == layer for each in piece.cutouts])


def treated_layers(plan, within=None):
    found = [cutouts(plan, layer) for layer in range(len(plan.stack.outlines))]
    return [layer for layer, each in enumerate(found) if (each & within if within else each).area > 0]
