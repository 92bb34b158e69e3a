"""The cues by themselves: names, things, the picture encoder and its weights."""

import hashlib
import threading
import tomllib
from collections import Counter
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import forms
import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st

from softness.core.errors import SoftnessError
from softness.core.geometry.connectivity import loose_parts
from softness.core.geometry.surface import Surface
from softness.core.io.mesh_formats import companions_of
from softness.core.jobs.progress import Progress
from softness.core.measures.cues import weights
from softness.core.measures.cues.encoder import encoder_in
from softness.core.measures.cues.names import SORTS, sorts_in, words_in
from softness.core.measures.cues.things import MOST_THINGS, things_of


@pytest.mark.parametrize(
    ("name", "sort"),
    [
        ("SM_Sofa_Cushion_01", "pad"),
        ("fabricWool.003", "fabric"),
        ("Kissen", "pillow"),
        ("Sofakissen", "pillow"),
        ("cuir", "leather"),
        ("Cojín", "pad"),
        ("cojin", "pad"),
        ("Подушка.001", "pillow"),
        ("青いクッション", "pad"),
        ("darkwood", "wood"),
        ("PBRMetal", "metal"),
        ("bean bag", "pillow"),
        ("Brooches_and_Benches", "chair"),
        ("armchairs", "sofa"),
        ("chair", "chair"),
        ("Wood_Seamless", "wood"),
        ("Plastic_Matte", "plastic"),
        ("Velvet_Gold", "fabric"),
        ("Gold", "metal"),
        ("beige-fabric-base", "fabric"),
        ("Plush_Toy", "plush"),
        ("Tank_Top", "clothes"),
    ],
)
def test_a_name_gives_its_sort(name, sort):
    assert SORTS[sorts_in(name).argmax()] == sort


@pytest.mark.parametrize(
    "name",
    [
        "",
        "Cube.001",
        "Material",
        "mat_0",
        "lambert1",
        "polySurface12",
        "Bedroom",
        "x7Qz",
        "Box001",
        "Landscape",
        "Environment",
        "a_metallicRoughness.png",
    ],
)
def test_a_meaningless_name_gives_nothing(name):
    assert not sorts_in(name).any()


@settings(derandomize=True, deadline=None)
@given(st.text(max_size=63))
def test_any_name_gives_shares(name):
    assert sorts_in(name).sum() in (0, pytest.approx(1))


def test_no_word_is_of_two_sorts():
    listed = tomllib.loads((forms.ROOT / "core/measures/cues/words.toml").read_text(encoding="utf-8"))
    counts = Counter(word for facts in listed.values() for word in {*words_in(facts.get("words", ""))})
    assert [word for word, count in counts.items() if count > 1] == []


def things_by_object(*meshes):
    surface = forms.surface(trimesh.util.concatenate(meshes))
    objects = np.repeat(np.arange(len(meshes)), [len(mesh.faces) for mesh in meshes])
    things = things_of(surface, loose_parts(surface)[surface.triangles[:, 0]], objects)
    return [{*things[objects == number].tolist()} for number in range(len(meshes))]


def stools(count):
    return [forms.stool(seed)[0].apply_translation([2 * seed, 0, 0]) for seed in range(count)]


def test_things_that_stand_apart_are_apart_even_in_one_object():
    assert sorted(map(tuple, things_by_object(*stools(3)))) == [(0,), (1,), (2,)]
    assert things_by_object(trimesh.util.concatenate(stools(3))) == [{0, 1, 2}]


def test_a_floor_and_walls_join_nothing():
    found = things_by_object(*stools(3), forms.box([8, 5, 3], [2, 0, 1.5]))
    assert sorted(map(tuple, found)) == [(0,), (1,), (2,), (3,)]


@pytest.mark.parametrize("tilt", [0, 0.02])
def test_one_flat_thing_on_a_floor_is_apart_from_it(tilt):
    meshes = (
        trimesh.creation.icosphere(2).apply_scale([1, 0.3, 0.1]).apply_translation([0, 0, 0.1]),
        forms.box([9, 9, 0.01]),
    )
    turn = trimesh.transformations.rotation_matrix(tilt, [1, 0, 0])
    assert sorted(map(tuple, things_by_object(*(mesh.apply_transform(turn) for mesh in meshes)))) == [(0,), (1,)]


def test_objects_that_share_all_their_vertices_are_one_thing():
    cube = forms.surface(forms.box([1, 1, 1]))
    twice = Surface(cube.vertices, np.tile(cube.triangles, (2, 1)))
    assert not things_of(twice, np.zeros(24, int), np.repeat([0, 1], 12)).any()


def test_a_table_of_five_objects_is_one_thing():
    legs = [forms.box([0.06, 0.06, 0.7], [x, y, 0.35]) for x in (-0.9, 0.9) for y in (-0.4, 0.4)]
    assert things_by_object(forms.box([2, 1, 0.04], [0, 0, 0.72]), *legs) == [{0}] * 5


def test_a_field_of_things_is_measured_as_a_limited_number():
    cubes = [forms.box([1, 1, 1], [3 * x, 3 * y, 0]) for x in range(25) for y in range(25)]
    assert 1 < len(things_by_object(trimesh.util.concatenate(cubes))[0]) <= MOST_THINGS


def test_the_encoder_gives_what_transformers_does():
    """The figures are from the transformers library's Dinov2Model, on the same weights and picture."""
    down, across = np.mgrid[:140, :140] / 140
    picture = np.stack([across, down, np.hypot(across - 0.4, down - 0.6) < 0.3], axis=-1)
    tokens = encoder_in(weights.encoder_file())(picture[None])
    expected = [[-1.855, 0.884, -0.817, -2.611], [2.155, -1.827, -0.442, -3.850], [-2.399, 4.087, -0.906, -4.335]]
    assert np.allclose(tokens[0, [0, 1, 57], :4], expected, atol=0.04)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A file on a server of this test's own, which stands for the weights."""
    (served := tmp_path / "hub" / weights._ON_THE_HUB).parent.mkdir(parents=True)
    served.write_bytes(content := bytes(3 << 20))
    monkeypatch.setattr(weights, "SHA256", hashlib.sha256(content).hexdigest())
    monkeypatch.setattr(weights, "_BYTES", len(content))
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "hub")) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        monkeypatch.delenv("SOFTNESS_MODELS", raising=False)
        yield served
        server.shutdown()


def test_weights_are_fetched_once_with_progress(hub):
    reports = []
    path = weights.encoder_file(Progress(lambda *report: reports.append(report)))
    assert path.read_bytes() == hub.read_bytes()
    assert reports[-1] == (1, "Fetching the picture model")
    hub.unlink()
    assert weights.encoder_file() == path


def test_a_download_that_is_killed_halfway_leaves_nothing(hub, tmp_path):
    on_disk = []
    weights.encoder_file(Progress(lambda *_: on_disk.append([*(tmp_path / "cache").glob("softness/*")])))
    assert on_disk
    assert not any(on_disk)


def test_a_wrong_download_is_refused_and_leaves_nothing(hub, tmp_path):
    hub.write_bytes(b"something else")
    with pytest.raises(SoftnessError, match=r"checksum is wrong.*SOFTNESS_MODELS"):
        weights.encoder_file()
    assert not list((tmp_path / "cache/softness").iterdir())


def test_weights_are_read_from_a_named_folder(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("SOFTNESS_MODELS", str(hub.parent))
    assert weights.encoder_file() == hub
    hub.write_bytes(b"something else")
    with pytest.raises(SoftnessError, match="no whole copy"):
        weights.encoder_file()
    assert not (tmp_path / "cache").exists()


def test_an_objs_companions_are_its_libraries_and_their_textures(tmp_path):
    (tmp_path / "kit/maps").mkdir(parents=True)
    files = {
        "kit/sofa.obj": "mtllib my sofa.mtl\r\nv 0 0 0\r\n",
        "kit/my sofa.mtl": "map_Kd -s 2 2 1 maps\\wool 1.png\nmap_Ks ../private.png\nmap_d gone.png\n",
        "kit/maps/wool 1.png": "",
        "private.png": "",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert companions_of(tmp_path / "kit/sofa.obj") == [tmp_path / "kit/my sofa.mtl", tmp_path / "kit/maps/wool 1.png"]
