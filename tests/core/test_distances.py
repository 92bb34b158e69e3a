"""The six distances, against scikit-image, MeshLab and shapes whose distances are known."""

import forms
import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import pdist
from skimage.metrics import structural_similarity

from softness.core.errors import SoftnessError
from softness.core.geometry.surface import Surface
from softness.core.perception.distances import ReferenceDistance, distance_matrices, distances_between
from softness.core.perception.palette import fewest_within, target_counts
from softness.core.perception.pictures import DIRECTIONS, PhongRenderer, picture_distances, views_of
from softness.core.perception.spacing import evenly_spaced, search_evenly_spaced

BALL = trimesh.creation.icosphere(4)


@pytest.fixture(scope="module")
def sofas():
    """The sample and MeshLab's simplification of it, with MeshLab's distances each way."""
    import pymeshlab  # Not at collection: bpy cannot load after the Embree that it brings.

    meshes = pymeshlab.MeshSet()
    for _ in range(2):
        meshes.load_new_mesh(str(forms.SOFA))
    meshes.meshing_decimation_quadric_edge_collapse(targetperc=0.2)
    sampling = {"samplevert": False, "sampleface": True, "samplenum": 200_000}
    theirs = [meshes.get_hausdorff_distance(sampledmesh=a, targetmesh=1 - a, **sampling) for a in (0, 1)]
    pair = [trimesh.Trimesh(each.vertex_matrix(), each.face_matrix(), process=False) for each in meshes]
    return [forms.surface(mesh) for mesh in pair], theirs


def test_surface_distances_agree_with_meshlab(sofas):
    pair, theirs = sofas
    ours = distances_between(*pair, ["mmn", "mrms", "mhaus"])
    assert [ours["mmn"], ours["mrms"]] == pytest.approx(
        [max(each[key] for each in theirs) for key in ("mean", "RMS")], rel=0.02
    )
    assert 1 <= ours["mhaus"] / max(each["max"] for each in theirs) < 1.2  # Ours also samples the corners.


def test_picture_distances_agree_with_scikit_image(sofas):
    sitters, expected = [PhongRenderer(each) for each in sofas[0]], []
    for view in views_of(sofas[0]):
        a, b = (each.picture(view).astype(float) for each in sitters)
        ssim = structural_similarity(a, b, gaussian_weights=True, sigma=1.5, use_sample_covariance=False, data_range=1)
        expected.append([1 - ssim, np.abs(a - b).mean(), np.sqrt(np.square(a - b).mean())])
        assert a.shape == (400, 400)
        assert not a[[0, -1]].any()
        assert a.max() > 0.9
    ours = distances_between(*sofas[0], ["ssim", "imn", "irms"])
    assert list(ours.values()) == pytest.approx(np.mean(expected, axis=0), abs=1e-5)
    assert ours["ssim"] > 0.005


def test_ssim_agrees_on_pictures_that_are_lit_to_their_edges():
    a, b = np.random.default_rng(0).random((2, 60, 45), np.float32)
    expected = structural_similarity(a, (a + b) / 2, gaussian_weights=True, use_sample_covariance=False, data_range=1)
    assert picture_distances(np.array([a, (a + b) / 2]), ["ssim"])["ssim"][0, 1] == pytest.approx(
        1 - expected, abs=1e-5
    )


def test_views_are_evenly_spread_and_a_ball_is_phong_shaded():
    assert len(DIRECTIONS) == 8
    assert np.sort(pdist(DIRECTIONS))[:12] == pytest.approx([2 / np.sqrt(3)] * 12)
    view = views_of([ball := forms.surface(BALL)])[0]
    across = (np.arange(400) - 199.5) * view.pixel_size
    facing = np.sqrt(1 - across[abs(across) < 0.95] ** 2)
    phong = 0.15 + 0.65 * facing + 0.2 * np.maximum(np.cos(2 * np.arccos(facing)), 0) ** 20
    assert PhongRenderer(ball).picture(view)[200, abs(across) < 0.95] == pytest.approx(phong, abs=0.01)


def test_two_balls_are_framed_alike_and_a_shell_apart():
    found = distances_between(forms.surface(BALL), forms.surface(BALL.copy().apply_scale(1.25)))
    assert [found[name] for name in ("mmn", "mrms", "mhaus")] == pytest.approx([0.25] * 3, rel=0.005)
    assert found["imn"] > 0.1


def test_each_surface_distance_is_the_larger_direction():
    box = forms.box([1, 1, 1])
    with_speck = forms.surface(box + forms.box([0.01] * 3, [3, 0, 0]))
    for pair in ((forms.surface(box), with_speck), (with_speck, forms.surface(box))):
        assert distances_between(*pair, ["mhaus"])["mhaus"] == pytest.approx(2.505)


def test_seams_winding_and_place_make_no_difference():
    mesh = (trimesh.creation.icosphere(2) + forms.box([1, 1, 3])).apply_translation([1e4, 0, 0])
    faces = np.arange(mesh.faces.size).reshape(-1, 3)
    faces[::2] = faces[::2, ::-1]
    soup = trimesh.Trimesh(mesh.triangles.reshape(-1, 3), faces, process=False)
    assert max(distances_between(forms.surface(mesh), forms.surface(soup)).values()) < 1e-4


def test_a_matrix_holds_every_pairs_distance_and_a_yardstick_the_first_row():
    levels = [forms.surface(trimesh.creation.icosphere(level)) for level in (3, 1, 0)]
    for metric, matrix in distance_matrices(levels, ["ssim", "mrms"]).items():
        assert matrix[2, 1] == matrix[1, 2] == pytest.approx(distances_between(*levels[1:], [metric])[metric], rel=0.02)
        assert ReferenceDistance(levels[0], metric)(levels[2]) == pytest.approx(matrix[0, 2], rel=0.02)


def test_surfaces_that_share_triangles_have_the_distances_of_each_pair_alone():
    levels = []
    for height in (0.9, 0.6, 0.0):
        (ball := BALL.copy()).vertices[ball.vertices[:, 2] > height] *= 1.1
        levels.append(forms.surface(ball))
    for metric, matrix in distance_matrices(levels, ["mmn", "mrms", "mhaus"]).items():
        for a, b in ((0, 1), (0, 2), (1, 2)):
            assert matrix[a, b] == pytest.approx(ReferenceDistance(levels[a], metric)(levels[b]), rel=0.02)


def test_a_doubled_face_counts_twice():
    corners = np.array([[0, 0, 0], [1, 0, 0], [0, 1, 0]], float)
    low = Surface(corners, np.array([[0, 1, 2]]))
    both = Surface(np.r_[corners, corners + np.array([0, 0, 3])], np.array([[0, 1, 2], [3, 4, 5], [5, 4, 3]]))
    assert distances_between(low, both, ["mmn"])["mmn"] == pytest.approx(2, rel=1e-3)


def test_a_surface_is_at_no_distance_from_itself(sofas):
    assert not any(distances_between(sofas[0][0], sofas[0][0]).values())


@pytest.mark.parametrize("far", [lambda x: x, lambda x: x**2.5, lambda x: np.exp(2 * x) - 1, lambda x: np.tanh(x)])
def test_a_search_finds_even_steps_among_80_levels_by_making_a_few(far):
    sizes, made = np.rint(np.geomspace(1e5, 5e3, 80)).astype(int), set()
    places = far(np.log(sizes[0] / sizes))

    def distance(heavier, lighter):
        made.add(lighter)
        return np.sqrt(places[lighter] ** 2 - places[heavier] ** 2)

    path = search_evenly_spaced(sizes, 3, distance)
    assert len(made) <= 11
    assert np.sqrt(np.diff(places[path] ** 2)) == pytest.approx([places[-1] / np.sqrt(3)] * 3, rel=0.12)


def test_the_default_palette_is_80_levels_on_a_log_scale():
    counts = target_counts(2500)
    assert (len(counts), counts[0], counts[-1]) == (80, 50, 2475)
    assert np.ptp(np.diff(np.log(counts))) < 0.03
    assert target_counts(8) == [4, 5, 6, 7]


def test_even_steps_are_found_on_an_uneven_scale():
    places = np.linspace(0, 1, 60) ** 3
    assert places[evenly_spaced(np.abs(places - places[:, None]), 4)] == pytest.approx(
        [0, 0.25, 0.5, 0.75, 1], abs=0.025
    )
    with pytest.raises(SoftnessError, match="only 2 lighter forms"):
        evenly_spaced(np.ones((3, 3)), 3)


def test_the_fewest_vertices_within_a_distance_are_found_to_one_percent():
    assert 1234 <= fewest_within(50_000, lambda count: count >= 1234) <= 1247
    assert fewest_within(50_000, lambda count: False) is None
    assert fewest_within(100, lambda count: True) == 4
