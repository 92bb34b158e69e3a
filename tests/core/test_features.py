import forms
import numpy as np
import pytest
import trimesh

from softness.core.geometry.surface import SurfacePoints
from softness.core.measures import depth_patches
from softness.core.measures.depth_patches import DepthPatches, as_images, is_stand_in
from softness.core.measures.linear_features import LinearFeatures
from softness.core.measures.pointwise import NormalisedSurface


@pytest.fixture(scope="module")
def sphere_features():
    """At the pole of a sphere, which a Form gives a radius of 0.5."""
    form = NormalisedSurface(forms.surface(trimesh.creation.icosphere(4, radius=7)))
    return LinearFeatures(form.surface)(form.locate(np.array([[0.0, 0, 7]])))[0]


def unit(values):
    return values / np.linalg.norm(values)


def test_there_are_117_features_and_each_histogram_has_length_1(sphere_features):
    assert sphere_features.shape == (117,)
    assert np.allclose([np.linalg.norm(part) for part in np.split(sphere_features[:112], [32, 64, 80, 96])], 1)


def test_d2_of_a_sphere_rises_linearly_to_its_diameter(sphere_features):
    assert np.allclose(sphere_features[:32], unit(np.r_[np.arange(16) + 0.5, np.zeros(16)]), atol=0.02)


def test_gaussian_image_of_a_sphere_follows_the_area_of_each_band(sphere_features):
    bands = -np.diff(np.cos(np.linspace(0, np.pi, 5)))
    assert np.allclose(sphere_features[32:64], unit(np.repeat(bands, 8)), atol=0.04)


def test_seen_from_above_the_pole_is_one_radius_from_the_whole_contour(sphere_features):
    assert sphere_features[96 + int(49.5 / (100 * np.sqrt(2) / 16))] == pytest.approx(1)


def test_curvatures_of_a_sphere(sphere_features):
    assert np.sinh(sphere_features[112:114]) == pytest.approx([4, 2], rel=0.03)


def test_sobel_at_the_middle_of_a_boxs_top_edge():
    """One step back in X or Z lies a row of voxels with the weights 2, 4 and 2. One step on there are none."""
    form = NormalisedSurface(forms.surface(forms.box([1, 1, 1])))
    assert LinearFeatures(form.surface)(form.locate(np.array([[0.5, 0, 0.5]])))[0, 114:].tolist() == [-8, 0, -8]


def test_a_point_of_a_convex_shape_is_seen_from_half_the_views():
    surface = NormalisedSurface(forms.surface(trimesh.creation.icosphere(4))).surface
    described = DepthPatches(surface)(SurfacePoints.at_vertices(np.arange(0, 2000, 50)))
    assert described.counts.mean() == pytest.approx(depth_patches.VIEWS / 2, abs=1.5)
    images = as_images(described.rows)
    assert np.median(np.abs(images[:, 7, 7, 1])) < 0.05  # The patch is centred on the point,
    assert (images[:, 0, 0, 2] == 1).all()  # and the widest reaches past the shape.
    assert not is_stand_in(described.rows).any()


def test_a_buried_point_takes_the_patches_of_the_surface_nearest_to_it():
    form = NormalisedSurface(forms.surface(forms.box([2, 2, 2]) + forms.box([0.2, 0.2, 0.2], [0, 0, 0.8])))
    described = DepthPatches(form.surface)(form.locate(np.array([[0, 0, 0.9], [0, 0, 1.0]])))
    buried, above = described[np.array([0])].rows, described[np.array([1])].rows
    assert is_stand_in(buried).all()
    assert not is_stand_in(above).any()
    assert np.abs(as_images(buried) - as_images(above)).mean() < 0.05
