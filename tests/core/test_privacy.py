from pathlib import Path

import pytest

from softness.core.io.privacy import relative_path, without_folders


@pytest.mark.parametrize(
    ("starts", "way"),
    [
        (["/home/ann/work/survey"], "../meshes/sofa.ply"),
        (["/mnt/survey"], "sofa.ply"),
        (["/home/bo/survey"], "sofa.ply"),
        (["/mnt/survey", "/home/ann/work"], "meshes/sofa.ply"),
    ],
)
def test_a_way_to_a_file_never_leads_through_the_users_name(monkeypatch, starts, way):
    monkeypatch.setattr(Path, "home", lambda: Path("/home/ann"))
    assert relative_path(Path("/home/ann/work/meshes/sofa.ply"), *map(Path, starts)) == way


@pytest.mark.parametrize(
    ("text", "cut"),
    [
        ("Cannot read '/home/O'Neil/my work/x.glb': bad", "Cannot read 'x.glb': bad"),
        ("No such file: '/tmp/softness-1/0/x.bin'", "No such file: 'x.bin'"),
        (r"No such file: 'C:\\Users\\Ann Lee\\x.bin'", "No such file: 'x.bin'"),
        ("It reads glTF/GLB, and/or 1/2, see https://example.org/a/b", None),
    ],
)
def test_a_message_keeps_only_the_names_of_files(text, cut):
    assert without_folders(text, Path("/home/O'Neil/my work/x.glb")) == (cut or text)
