"""The rule for replacing files, and changing a set of them whole or not at all."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import count

import forms
import pytest
from folders import contents, hold_open, visible

from softness.core.errors import SoftnessError
from softness.core.io.manifest import MANIFEST, checksum, checksum_at, locked
from softness.core.io.replacing import Destination, FileSet, InTheWay, WriteConflict


def lods(of, number, data=b"old"):
    return FileSet("LODs", of, files={f"{of}_LOD{n + 1}.glb": data for n in range(number)})


@pytest.fixture
def to(tmp_path):
    """With three LODs of x in it."""
    (made := Destination(tmp_path / "out", remedy="Say so")).write(lods("x", 3))
    return made


def test_a_set_replaces_and_clears_its_own_files_and_no_others(to):
    to.write(lods("y", 1))
    (to.folder / "x_LOD9.glb").write_bytes(b"mine")
    to.write(lods("x", 2, b"new"))
    assert visible(to.folder) == {
        "x_LOD1.glb": b"new",
        "x_LOD2.glb": b"new",
        "y_LOD1.glb": b"old",
        "x_LOD9.glb": b"mine",
    }


@pytest.mark.parametrize(
    ("name", "why", "number"),
    [
        ("x_LOD4.glb", "Softness has no record of writing", 4),
        ("x_LOD1.glb", "has been changed since Softness wrote it", 3),
        ("x_LOD3.glb", "has been changed since Softness wrote it", 2),
    ],
)
def test_a_users_file_goes_only_with_consent(to, name, why, number):
    (to.folder / name).write_bytes(b"mine")
    before, new = contents(to.folder), lods("x", number, b"new")
    for attempt in (lambda: to.check(FileSet("LODs", "x", list(new.files))), lambda: to.write(new)):
        with pytest.raises(InTheWay, match=f"has {name}, which {why}. Say so"):
            attempt()
    assert contents(to.folder) == before
    replace(to, replace=True).write(new)
    assert visible(to.folder) == new.files
    to.write(lods("x", 1))


def test_a_refusal_names_the_other_files_too_and_leaves_no_trace(tmp_path):
    for name in (new := lods("x", 7)).files:
        (tmp_path / name).write_bytes(b"mine")
    with pytest.raises(InTheWay, match=r"x_LOD1.glb, .* Also in the way: x_LOD2.glb, .*x_LOD5.glb, 2 other files"):
        Destination(tmp_path).write(new)
    assert len(list(tmp_path.iterdir())) == 7


def test_a_file_that_is_what_would_be_written_becomes_ours(tmp_path):
    (tmp_path / "x_LOD1.glb").write_bytes(b"old")
    Destination(tmp_path).write(lods("x", 1))
    Destination(tmp_path).write(lods("x", 1, b"new"))
    assert visible(tmp_path) == {"x_LOD1.glb": b"new"}


def test_another_kinds_file_is_refused(to):
    with pytest.raises(InTheWay, match=r'x_LOD1\.glb, which belongs to the LODs "x"'):
        to.write(FileSet("game asset", "x_LOD1.glb", files={"x_LOD1.glb": b"new"}))


def test_a_shared_file_stays_until_no_set_has_it(tmp_path):
    def export(name, *others):
        Destination(tmp_path).write(FileSet("asset", name, files=dict.fromkeys([name, *others], name.encode())))
        return set(visible(tmp_path))

    export("x.glb", "x.png")
    export("x.fbx", "x.png")
    assert export("x.glb") == {"x.glb", "x.fbx", "x.png"}
    assert export("x.fbx") == {"x.glb", "x.fbx"}


def test_a_name_in_another_case_is_the_same_file_where_the_disk_says_so(to):
    os.link(to.folder / "x_LOD1.glb", to.folder / "X_LOD1.glb")
    to.write(FileSet("LODs", "x", files={"X_LOD1.glb": b"old"}))
    assert set(visible(to.folder)) == {"x_LOD1.glb", "X_LOD1.glb"}  # On such a disk, deleting one deletes both.


@pytest.mark.parametrize("name", ["x_LOD1.glb", "x_LOD3.glb"])
def test_an_input_is_neither_replaced_nor_cleared_even_with_consent(to, tmp_path, name):
    (link := tmp_path / "link.glb").symlink_to(to.folder / name)
    with pytest.raises(SoftnessError, match=f"would replace .*{name}, which it is made from"):
        replace(to, replace=True, inputs=[link]).write(lods("x", 2, b"new"))


def test_a_folder_in_a_files_place_and_a_file_in_a_folders_are_named(to):
    (to.folder / "x_LOD4.glb").mkdir()
    with pytest.raises(SoftnessError, match=r"x_LOD4\.glb is a folder"):
        replace(to, replace=True).write(lods("x", 4))
    with pytest.raises(SoftnessError, match=r"x_LOD1\.glb is a file"):
        Destination(to.folder / "x_LOD1.glb/more").check(lods("x", 1))


def test_a_file_that_changed_since_it_was_read_is_not_added_to(to):
    (path := to.folder / "notes").write_bytes(b"one")
    adding = FileSet("notes", files={"notes": b"one two"}, extends={"notes": checksum_at(path)})
    path.write_bytes(b"one three")
    with pytest.raises(WriteConflict):
        replace(to, replace=True).write(adding)


@pytest.mark.parametrize("damage", ["", "[]", '{"format": "softness-manifest", "version": 1, "files": {"a": 1}}'])
def test_a_damaged_manifest_vouches_for_nothing(to, damage):
    (to.folder / MANIFEST).write_text(damage)
    with pytest.raises(InTheWay, match="no record"):
        to.write(lods("x", 1, b"new"))


def test_a_stored_manifest_is_read_and_a_newer_one_is_named(tmp_path):
    folder = shutil.copytree(forms.STORED / "manifest_1", tmp_path / "moved")
    Destination(folder).write(lods("x", 1, b"new"))
    assert visible(folder) == {"x_LOD1.glb": b"new"}
    (folder / MANIFEST).write_text((folder / MANIFEST).read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(SoftnessError, match="newer Softness"):
        Destination(folder).write(lods("x", 1))


def test_a_manifest_is_not_believed_about_files_outside_its_folder(to, tmp_path):
    (outside := tmp_path / "mine").write_bytes(b"mine")
    (to.folder / "link").symlink_to(tmp_path)
    manifest = json.loads((to.folder / MANIFEST).read_text())
    for name in ("../mine", str(outside), "link/mine", "", "\0"):
        manifest["files"][name] = {"checksum": checksum(b"mine"), "sets": [["LODs", "x"]]}
    (to.folder / MANIFEST).write_text(json.dumps(manifest))
    replace(to, replace=True).write(lods("x", 1))
    assert outside.read_bytes() == b"mine"


def changing_all_ways(to):
    """Replaces one file, adds one in a new folder, clears one and keeps one aside."""
    to.write(FileSet("LODs", "x", files={"x_LOD1.glb": b"new", "more/x.png": b"new"}, keeps=["x_LOD2.glb"]))


@pytest.mark.parametrize("name", ["x_LOD1.glb", "x_LOD2.glb", "x_LOD3.glb", MANIFEST])
def test_nothing_changes_if_one_file_is_open_in_another_program(to, monkeypatch, name):
    before = contents(to.folder), set(to.folder.rglob("*"))
    hold_open(monkeypatch, to.folder / name)
    with pytest.raises(SoftnessError, match=f"Cannot write .*{name}: Permission denied. .* close it"):
        changing_all_ways(to)
    assert (contents(to.folder), set(to.folder.rglob("*"))) == before


def test_nothing_changes_on_ctrl_c_after_any_move(to, monkeypatch):
    before, move = contents(to.folder), os.replace
    for fatal in count():
        moves = count()

        def interrupted(source, target, moves=moves, fatal=fatal):
            move(source, target)
            if next(moves) == fatal:
                raise KeyboardInterrupt

        monkeypatch.setattr(os, "replace", interrupted)
        try:
            changing_all_ways(to)
        except KeyboardInterrupt:
            assert contents(to.folder) == before
        else:
            break
    assert fatal == 5
    assert visible(to.folder) == {"x_LOD1.glb": b"new", "more/x.png": b"new", "earlier/1/x_LOD2.glb": b"old"}


def test_gathered_sets_are_written_together_or_not_at_all(to):
    before = contents(to.folder)
    with pytest.raises(KeyboardInterrupt), to.gathering() as add:
        add(lods("x", 1, b"new"))
        raise KeyboardInterrupt
    assert contents(to.folder) == before


def test_runs_at_once_each_keep_their_record(tmp_path):
    for data in (b"old", b"new"):
        with ThreadPoolExecutor(6) as pool:
            list(pool.map(Destination(tmp_path).write, [lods(name, 2, data) for name in "abcdef"]))
    assert list(visible(tmp_path).values()) == [b"new"] * 12


def test_a_run_that_holds_the_folder_too_long_is_named(to, monkeypatch):
    monkeypatch.setattr("softness.core.io.manifest._PATIENCE_SECONDS", 0.05)
    with locked(to.folder), ThreadPoolExecutor(1) as pool, pytest.raises(SoftnessError, match="Another Softness"):
        pool.submit(to.write, lods("x", 1)).result()
