import csv
from dataclasses import replace

import forms
import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from softness.core.errors import SoftnessError
from softness.core.labels.matching import labels_from, rows_of
from softness.core.labels.pairs import Answer
from softness.core.labels.table import Row, RowEnd, read_rows, rows_bytes
from softness.core.labels.tokens import Token, decode, encode

HEADER = "shape,vertex_a,vertex_b,answer\n"
ROWS = [Row("sofa", RowEnd(12), RowEnd(7), Answer.A), Row("sofa", RowEnd(3), RowEnd(40), Answer.SAME)]


def read(path, text=None):
    if text is not None:
        path.write_text(text, encoding="utf-8", newline="")
    return [replace(row, source="") for row in read_rows(path)]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "sofa,12,7,a\nsofa,3,40,same\n",
        "\ufeffShape;Vertex A;VERTEX_B;Answer\r\nsofa;12,0;7;A\r\n;;;\r\nsofa;3;40;Same",
        'My labels\n\n"answer", "shape", "vertex_b", "vertex_a", notes\na, sofa, 7.0, 12, "x, y"\nsame,sofa,40,3\n',
        "shape\tvertex_a\tvertex_b\tanswer\rsofa\t12\t7\ta\rsofa\t3\t40\tsame\r",
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert read(tmp_path / "labels.csv", text) == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "sofa,1,2,a\nsofa,1,2,c\n", 'line 3: the answer is "c"'),
        (HEADER + "sofa,-1,2,a\n", 'line 2: vertex_a is "-1"'),
        (HEADER + "sofa,1.5,2,a\n", "whole number"),
        (HEADER + "sofa,1.000,2,a\n", "without separators"),
        (HEADER + "sofa,1,234,2,a\n", "5 cells"),
        (HEADER + "sofa,1\n", "vertex_b is empty"),
        (HEADER, "no labels"),
        ("shape,vertex_a,answer\n", "Not found: vertex_b"),
        (HEADER.strip() + ",version\nsofa,1,2,a,2\n", "newer Softness"),
    ],
)
def test_a_bad_file_is_refused_with_the_cause(tmp_path, text, message):
    with pytest.raises(SoftnessError, match=message):
        read(tmp_path / "labels.csv", text)


@given(name=st.text("=+-@',;\" aé椅", min_size=1).filter(lambda name: name == name.strip()))
def test_names_come_back_and_are_never_formulas(tmp_path_factory, name):
    path = tmp_path_factory.mktemp("names") / "labels.csv"
    rows = [Row(name, RowEnd(1, name, (1, -2, 3), (4, 5, 6)), RowEnd(2, name), Answer.B, name)]
    path.write_bytes(rows_bytes(rows))
    assert read(path) == rows
    cells = next(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))
    assert not any(cells[column][0] in "=+-@" for column in ("shape", "object_a", "rater"))


@pytest.fixture
def exported():
    mesh = trimesh.creation.icosphere(2)
    shape = forms.shape(mesh, matrix=trimesh.transformations.translation_matrix([5, 0, 0]))
    return mesh, rows_of(shape, labels_from(ROWS, shape))


@pytest.mark.parametrize(("baked", "moved"), [(0, 5), (0, -9), (5, 0)])
def test_positions_find_renumbered_vertices(exported, baked, moved):
    mesh, rows = exported
    order = np.random.default_rng(0).permutation(len(mesh.vertices))
    renumbered = trimesh.Trimesh(mesh.vertices[order] + [baked, 0, 0], np.argsort(order)[mesh.faces], process=False)
    labels = labels_from(
        rows, forms.shape(renumbered, "Renamed", trimesh.transformations.translation_matrix([moved, 0, 0]))
    )
    assert [order[place.spot.vertex] for label in labels for place in (label.a, label.b)] == [12, 7, 3, 40]


def test_positions_that_are_off_the_surface_are_refused(exported):
    with pytest.raises(SoftnessError, match="not on Shape"):
        labels_from(exported[1], forms.shape(trimesh.creation.icosphere(2, radius=1.5)))


@pytest.mark.parametrize(("b", "message"), [(8, "no vertex 8; the last in Shape is 7"), (1, "same point")])
def test_impossible_vertex_numbers_are_refused(b, message):
    with pytest.raises(SoftnessError, match=message):
        labels_from([Row("Shape", RowEnd(1), RowEnd(b), Answer.A)], forms.shape(forms.box([1, 1, 1])))


def test_tokens_survive_single_precision_and_blends_of_them_are_no_tokens():
    random = np.random.default_rng(0)
    tokens = [Token(*map(int, random.integers([2**40, 2, 3, 3, 256]))) for _ in range(5000)]
    vectors = encode(np.array(tokens)).astype(np.float32)
    assert decode(vectors) == list(enumerate(tokens))
    assert not decode(np.concatenate([vectors / 2, (vectors[1:] + vectors[:-1]) / 2, vectors * 0]))
