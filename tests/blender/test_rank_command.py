"""Ranking a folder, on this machine and on a Dask cluster."""

import csv
import os
import signal

import bpy
import forms
import numpy as np
import pytest
import trimesh
from distributed import LocalCluster
from folders import rows_in
from PIL import Image

from softness.cli import batches
from softness.cli.main import main


@pytest.fixture
def library(tmp_path):
    (folder := tmp_path / "library/more").mkdir(parents=True)
    forms.stool(0)[0].export(folder.parent / "=stool.ply")
    trimesh.creation.icosphere(3).apply_scale([1, 0.7, 0.25]).export(folder.parent / "thing.ply")
    for name, data in trimesh.exchange.gltf.export_gltf(forms.box([1, 1, 1])).items():
        (folder / name.replace("model", "thing")).write_bytes(data)
    (folder.parent / "broken.glb").write_text("not a mesh")
    return folder.parent


def rank(library, *options):
    code = main(["rank", str(library), "--out", str(library / "out"), *options])
    return code, {
        row["shape"]: float(row["softness"])
        for row in csv.DictReader((library / "out/ranking.csv").read_text().splitlines())
    }


def test_a_folder_is_ranked_and_pictured_past_a_bad_file(library, capfd):
    code, ranking = rank(library)
    assert code == 1
    assert "broken: Cannot read broken.glb" in capfd.readouterr().err
    assert list(ranking.values()) == sorted(ranking.values())
    assert list(ranking)[-1] == "thing.ply"
    assert set(ranking) == {"'=stool", "thing.ply", "more/thing.gltf"}
    red, _, blue = np.array(Image.open(library / "out/ranking.png"), int)[60:].T
    assert (red > blue + 80)[400:].mean() > 0.1 > (red > blue + 80)[:200].mean()


def test_a_files_rank_is_its_painted_softness_by_area(library):
    main(["rank", str(library / "=stool.ply"), "--out", str(library / "out")])
    (row,) = rows_in(library / "out/ranking.csv")
    main(["paint", str(library / "=stool.ply"), "--out", str(library.parent)])
    stool = trimesh.load(library.parent / "=stool.ply", process=False)
    scores = stool.metadata["_ply_raw"]["vertex"]["data"]["softness_score"]
    assert float(row["softness"]) == pytest.approx(
        np.average(scores[stool.faces].mean(axis=1), weights=stool.area_faces), abs=1e-5
    )


def test_a_second_run_does_only_what_is_new_and_removes_only_its_own_old_files(library, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("softness.cli.ranking.A_SHEET", 2)
        _, ranking = rank(library)
    assert (library / "out/ranking_2.png").exists()
    assert rank(library) == (1, ranking)
    (library / "broken.glb").unlink()
    forms.stool(1)[0].export(library / "=stool.ply")
    sent, start = [], batches._Batch.__init__
    monkeypatch.setattr(
        batches._Batch, "__init__", lambda self, work, files: sent.extend(files) or start(self, work, files)
    )
    (library / "out/ranking_2025.png").touch()  # The artist's own copy.
    code, again = rank(library)
    assert {path.name for path in library.glob("out/*.png")} == {"ranking.png", "ranking_2025.png"}
    assert code == 0
    assert [name for name, _ in sent] == ["=stool"]
    assert again["'=stool"] != ranking["'=stool"]
    assert not (library / "out/failed.csv").exists()
    assert len(list((library / "out/.ranking").iterdir())) == 3


def test_a_second_run_notices_a_changed_texture_and_skips_an_unchanged_one(tmp_path, monkeypatch):
    (library := tmp_path / "library").mkdir()
    for name, folder in (("inside", library), ("outside", tmp_path)):
        Image.new("RGB", (8, 8), "grey").save(folder / "map.png")
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.ops.mesh.primitive_uv_sphere_add()
        (material := bpy.data.materials.new("Material")).use_nodes = True
        material.node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images.load(str(folder / "map.png"))
        bpy.context.object.data.materials.append(material)
        bpy.ops.wm.save_as_mainfile(filepath=str(library / f"{name}.blend"))
    rank(library)
    sent, start = [], batches._Batch.__init__
    monkeypatch.setattr(
        batches._Batch, "__init__", lambda self, work, files: sent.extend(dict(files)) or start(self, work, files)
    )
    rank(library)
    assert sent == ["outside"]
    Image.new("RGB", (8, 8), "red").save(library / "map.png")
    rank(library)
    assert sent == ["outside", "inside", "outside"]


def test_namesakes_far_apart_are_not_known_by_their_whole_paths(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path / "ann")
    for path in (paths := [tmp_path / "ann/chairs/x.ply", tmp_path / "bo/sofas/x.ply"]):
        path.parent.mkdir(parents=True)
        path.touch()
    assert [name for name, _ in batches.named_files(paths, tmp_path / "out")] == ["chairs/x.ply", "sofas/x.ply"]


def test_a_crash_costs_only_the_file_that_it_happened_on(library, monkeypatch):
    (library / "broken.glb").unlink()
    killed, start = [], batches._Batch.__init__

    def dying_once(self, work, files):
        start(self, work, files)
        if not killed:
            killed.append(os.kill(self.job.worker.process.pid, signal.SIGKILL))

    monkeypatch.setattr(batches._Batch, "__init__", dying_once)
    code, ranking = rank(library, "--jobs", "1")
    assert code == 1
    assert len(ranking) == 2
    assert "'=stool" in (library / "out/failed.csv").read_text()


def test_a_cluster_ranks_in_threads_what_one_machine_does(library):
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        code, ranking = rank(library, "--scheduler", cluster.scheduler_address)
    assert code == 1
    assert "broken" in (library / "out/failed.csv").read_text()
    for path in (library / "out/.ranking").iterdir():
        path.write_bytes(b"")
    assert ranking == pytest.approx(rank(library)[1], abs=1e-4)
    assert len(ranking) == 3
