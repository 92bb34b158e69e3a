"""Finding a point again on a surface that has been bent or remeshed."""

import forms
import numpy as np
import trimesh

from softness.core.geometry.alignment import alignment
from softness.core.geometry.origins import Tracer
from softness.core.geometry.surface import Surface, SurfacePoints


def test_a_point_is_traced_through_a_strong_stretch():
    plate = forms.surface(forms.box([1, 1, 0.1]).subdivide().subdivide())
    stretched = Surface(plate.vertices * [8, 1, 1] + [20, 0, 0], plate.triangles)
    sought = np.array([[0.1, 0.2, 0.05]])
    found = Tracer(stretched, plate.vertices).trace(sought, sought)
    np.testing.assert_allclose(found.interpolate(plate.vertices), sought, atol=1e-3)


def test_a_point_stays_on_a_long_face_that_cuts_across_a_bend():
    strip = forms.surface(forms.box([1, 0.2, 0.01]).subdivide().subdivide().subdivide().subdivide())
    long_face = [[-0.5, -0.1, -0.01], [0.5, -0.1, -0.01], [0.5, 0.1, -0.01]]
    mesh = Surface.joined([Surface(np.array(long_face), np.array([[0, 1, 2]])), strip])
    x, y, z = mesh.vertices.T
    bent = Surface(np.c_[np.sin(2 * x), y, z + np.cos(2 * x)], mesh.triangles)
    point = SurfacePoints(np.array([[0, 1, 2]]), np.array([[0.5, 0.3, 0.2]]))
    found = Tracer(bent, mesh.vertices).trace_on_faces(point, mesh.vertices, np.array([[0, 0, 2.0]]))
    np.testing.assert_allclose(found.interpolate(bent.vertices), point.interpolate(bent.vertices), atol=1e-3)


def test_the_shreds_of_a_remesh_do_not_move_the_surface():
    ball = trimesh.creation.icosphere(3)
    shreds = forms.surface(ball.submesh([np.arange(0, len(ball.faces), 12)], append=True).apply_scale(0.97))
    np.testing.assert_array_equal(alignment(forms.surface(ball), shreds, [np.eye(4)]), np.eye(4))
