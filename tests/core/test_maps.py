import forms
import matplotlib
import numpy as np
import pytest
import trimesh

from softness.core.maps import display
from softness.core.maps.ply import painted_ply
from softness.core.measures.score_range import ScoreRange


@pytest.mark.parametrize(("name", "tolerance"), [("turbo", 0.02), ("viridis", 0.03), ("jet", 0.14)])
def test_colours_agree_with_matplotlib(name, tolerance):
    """matplotlib's jet moves the classic corners a little."""
    values = np.linspace(0, 1, 256)
    assert np.abs(display.colours_of(values, name) - matplotlib.colormaps[name](values)[:, :3]).max() < tolerance


def test_classes_are_equal_steps_with_the_hardest_first():
    assert display.classes_of(np.array([0, 0.33, 0.34, 0.66, 0.67, 1]), 3).tolist() == [0, 0, 1, 1, 2, 2]


def test_rounding_noise_is_not_stretched_into_a_map():
    scores = 5 + np.array([0, 1e-9, -1e-9])
    assert not ScoreRange.of(scores)(scores).any()


def test_trimesh_reads_a_painted_ply(tmp_path):
    mesh = forms.stool(0)[0]
    heights = np.array(mesh.vertices[:, 2])
    (tmp_path / "a.ply").write_bytes(
        painted_ply(forms.surface(mesh), 3 * heights, heights * 0 + 0.5, ScoreRange(0, 1), 3, "jet")
    )
    back = trimesh.load(tmp_path / "a.ply", process=False)
    columns = back.metadata["_ply_raw"]["vertex"]["data"]
    assert np.allclose(back.vertices, mesh.vertices)
    assert np.array_equal(back.faces, mesh.faces)
    assert np.allclose(columns["softness_score"], 3 * heights)
    assert np.allclose(columns["softness"], heights / heights.max(), atol=1e-6)
    assert (back.visual.vertex_colors[heights > 1 / 3] == [128, 0, 0, 255]).all()
