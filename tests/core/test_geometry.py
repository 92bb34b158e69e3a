import forms
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from softness.core.errors import SoftnessError
from softness.core.geometry.connectivity import components
from softness.core.geometry.nearest import Locator
from softness.core.geometry.rays import RayCaster
from softness.core.geometry.sampling import sample_by_area
from softness.core.geometry.surface import Surface
from softness.core.geometry.tidy import tidy
from softness.core.geometry.views import View, sphere_directions
from softness.core.measures.linear_features import curvatures


def test_vertex_normals_agree_with_trimesh():
    mesh = forms.stool(0)[0]
    assert np.allclose(forms.surface(mesh).vertex_normals, mesh.vertex_normals, atol=1e-6)


def test_a_sphere_has_its_known_curvatures():
    gaussian, mean = curvatures(tidy(forms.surface(trimesh.creation.icosphere(4, radius=2))))
    assert np.median(gaussian) == pytest.approx(1 / 4, rel=0.01)
    assert np.median(mean) == pytest.approx(1 / 2, rel=0.01)


def test_the_rim_of_a_flat_sheet_is_not_curved():
    square = Surface(np.array([[0.0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]]), np.array([[0, 1, 2], [0, 2, 3]]))
    assert np.allclose(curvatures(tidy(square)), 0)
    assert np.allclose(tidy(square).face_normals, [0, 0, 1])


def test_samples_follow_area():
    surface = forms.surface(forms.box([1, 1, 10]))
    points = sample_by_area(surface, 4200)[0].interpolate(surface.vertices)
    assert np.sum(np.isclose(np.abs(points[:, 2]), 5)) == pytest.approx(200, abs=4)
    assert np.abs(points.mean(axis=0)).max() < 0.03


@given(st.integers(0, 10**6))
def test_tidying_forgets_order_seams_and_winding(seed):
    random = np.random.default_rng(seed)
    mesh = trimesh.creation.torus(1, 0.3, 12, 8)
    corners = random.permutation(np.array(mesh.triangles))
    flipped = random.random(len(corners)) < 0.5
    corners[flipped] = corners[flipped, ::-1]
    soup = np.concatenate([corners, corners[:5]]).reshape(-1, 3)
    tidied = tidy(Surface(soup, np.arange(len(soup)).reshape(-1, 3)))
    assert tidied.digest == tidy(forms.surface(mesh)).digest
    assert trimesh.Trimesh(tidied.vertices, tidied.triangles).volume == pytest.approx(mesh.volume)


def test_a_buried_part_faces_outward_too():
    outer, inner = forms.box([2, 2, 2]), forms.box([1, 1, 1])
    inner.invert()
    tidied = tidy(forms.surface(outer + inner))
    assert trimesh.Trimesh(tidied.vertices, tidied.triangles).volume == pytest.approx(9)


def test_a_mesh_without_area_is_refused():
    with pytest.raises(SoftnessError, match="no faces"):
        tidy(Surface(np.zeros((3, 3)), np.array([[0, 1, 2]])))


def test_nearest_points_agree_with_trimesh():
    mesh = forms.stool(1)[0]
    random = np.random.default_rng(0)
    positions = mesh.triangles_center[::3] + random.normal(0, 0.03, mesh.triangles_center[::3].shape)
    found = Locator(forms.surface(mesh)).locate(positions).interpolate(np.array(mesh.vertices))
    expected = trimesh.proximity.closest_point_naive(mesh, positions)[1]
    assert np.allclose(np.linalg.norm(found - positions, axis=1), expected, atol=1e-6)


@pytest.mark.parametrize("towards", [*sphere_directions(3), np.array([0.0, 0, 1])])
def test_a_hit_projects_back_to_its_pixel_and_depth(towards):
    centre = np.array([1e5, 0, -3e5])  # far from the origin, where single precision fails
    surface = forms.surface(trimesh.creation.icosphere(4).apply_translation(centre))
    view = View(towards, centre, 2.0, 41)
    hits = view.render(RayCaster(surface))
    rows, columns, depths = view.project(hits.points.interpolate(surface.vertices))
    assert np.allclose(rows * 41 + columns, np.flatnonzero(hits.found), atol=0.05)
    assert np.allclose(depths, hits.distances, atol=1e-3)
    assert depths.min() == pytest.approx(1, abs=0.01)
    assert hits.found.mean() == pytest.approx(np.pi / 16, rel=0.05)


def test_nearest_points_are_exact_on_slivers_and_far_from_the_origin():
    random = np.random.default_rng(0)
    corners = random.normal(size=(300, 1, 3)) + random.normal(size=(300, 1, 3)) * random.random((300, 3, 1))
    corners += 1e-3 * random.normal(size=corners.shape) + [4e5, 0, 0]
    surface = Surface(corners.reshape(-1, 3), np.arange(900).reshape(-1, 3))
    on_it = np.einsum("tc,tcd->td", random.dirichlet([1, 1, 1], 300), corners)
    positions = np.r_[on_it, on_it + 0.01 * random.normal(size=on_it.shape)]
    mesh = trimesh.Trimesh(surface.vertices - [4e5, 0, 0], surface.triangles, process=False)
    expected = trimesh.proximity.closest_point_naive(mesh, positions - [4e5, 0, 0])[1]
    found = (locator := Locator(surface)).locate(positions).interpolate(surface.vertices)
    assert np.linalg.norm(found - positions, axis=1) == pytest.approx(expected, abs=1e-6 * surface.diagonal)
    assert locator.distances(positions) == pytest.approx(expected, abs=1e-6 * surface.diagonal)


@pytest.mark.parametrize("seed", range(5))
def test_components_are_numbered_as_scipy_numbers_them(seed):
    links = np.random.default_rng(seed).integers(40_000, size=(9000 * seed, 2))
    graph = coo_array((np.ones(len(links)), tuple(links.T)), shape=(40_000, 40_000))
    assert np.array_equal(components(links, 40_000), connected_components(graph, directed=False)[1])


@pytest.mark.parametrize("towards", sphere_directions(7))
def test_a_view_casts_every_ray_that_could_hit(towards):
    rays, view = RayCaster(forms.surface(forms.stool(2)[0])), View(towards, np.array([0.1, 0, 0.3]), 0.6, 90)
    steps, (right, up, back) = (np.arange(90) - 44.5) * view.pixel_size, view.frame
    origins = view.centre + view.radius * back + steps[:, None, None] * up + steps[:, None] * right
    expected = rays.cast(origins.reshape(-1, 3), -back).found
    assert expected.any()
    assert np.array_equal(view.render(rays).found, expected)
