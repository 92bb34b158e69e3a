"""Every command and operator that writes files: what it replaces, and what its files give away."""

import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path

import bpy
import forms
import pytest
import scenes
import trimesh
from folders import contents, hold_open, visible
from PIL import Image
from surveys import page_file

from softness.cli.main import main
from softness.core.errors import SoftnessError
from softness.core.surveys.survey import read_survey
from softness.scene.jobs.job import Job

MODEL = forms.STORED / "linear_1.safetensors"
# By the name of a file that it writes into the folder out.
COMMANDS = {
    "x.ply": "paint x.ply --model linear --out out",
    "model": "train --shapes . --labels x.csv --measure linear --out out/model",
    "sheet_01.svg": "felt x.ply --model linear --length 40 --out out",
    "ranking.csv": "rank x.ply more --model linear --jobs 1 --out out",
    "x.glb": "export x.ply --model linear --out out",
    "b_x.ply": "compare x.ply x.ply --out out",
    "x_LOD1.glb": "lod x.ply --count 2 --metric imn --out out",
    "level_001.ply": "lod x.ply --palette --levels 8 --out out",
    "survey.html": "survey make x.ply --labels x.csv --batches 1 --out out",
    "turk/layout.html": "survey turk out --base-url https://example.org/p",
    "labels.csv": "survey import out",
    "study.safetensors": "study make x.ply --levels 8 --trials 2 --practice 0 --out out",
    "simulated.csv": "study simulate out --metric mmn --out out/simulated.csv",
    "report.html": "study report out",
}
OPERATORS = {
    "mine.csv": ("export_labels", {"filepath": "out/mine.csv"}),
    "model": ("save_measure", {"filepath": "out/model"}),
    "My taste (personal).safetensors": ("train", {"measure": "PERSONAL"}),
    "guide.pdf": ("export_felt", {"directory": "out"}),
    "x.glb": ("export_assets", {"directory": "out"}),
    "ssim.csv": ("export_palette", {"directory": "out", "levels": 8}),
    "survey.html": ("export_survey", {"directory": "out", "batches": 1}),
    "turk/layout.html": ("export_turk", {}),
    "labels.csv": ("tally_answers", {}),
    "batches.csv": ("import_answers", {"filepath": "ann.json"}),
    "study.safetensors": ("make_study", {"directory": "out", "levels": 8, "trials": 2, "practice": 0}),
    "report.json": ("report_study", {}),
}


def softness(line):
    return main(line.split())


@pytest.fixture(autouse=True)
def out(tmp_path, monkeypatch):
    """In the current folder, beside a stool, its labels, a model and a folder with a broken file."""
    monkeypatch.chdir(tmp_path)
    mesh, soft = forms.stool(0)
    mesh.export("x.ply")
    rows = (f"x,{a},{b},{['a', 'b', 'same'][answer]}" for a, b, answer in forms.stool_pairs(soft))
    Path("x.csv").write_text("\n".join(["shape,vertex_a,vertex_b,answer", *rows]))
    shutil.copy(MODEL, "linear")
    Path("more").mkdir()
    for name, data in trimesh.exchange.gltf.export_gltf(forms.box([1, 1, 1])).items():
        Path("more", name).write_bytes(data if name.endswith(".gltf") else b"")
    next(Path("more").glob("*.bin")).unlink()
    return tmp_path / "out"


def put_mine(out, name):
    (out / name).parent.mkdir(parents=True, exist_ok=True)
    (out / name).write_text("mine")


def put_mine_among_stored(out, name):
    """The folder has a survey and a study with answers, unless it is one of those that is to be made."""
    if not name.startswith(("survey", "study")):
        for stored in ("survey_1", "study_1"):
            shutil.copytree(forms.STORED / stored, out, dirs_exist_ok=True)
    put_mine(out, name)
    return contents(out)


def no_jobs(patch):
    def refuse(*_, **__):
        raise SoftnessError("The slow work was begun")

    patch.setattr(Job, "__init__", refuse)


@pytest.mark.parametrize(("name", "line"), [*COMMANDS.items(), ("failed.csv", COMMANDS["ranking.csv"])])
def test_a_command_refuses_the_users_file_by_name_before_its_work(out, monkeypatch, capfd, name, line):
    before = put_mine_among_stored(out, name)
    no_jobs(monkeypatch)
    assert softness(line) == 1
    assert re.search(f"has {name}, .* or add --replace", capfd.readouterr().err)
    assert contents(out) == before


@pytest.fixture
def labelled(out, monkeypatch):
    bpy.ops.wm.ply_import(filepath="x.ply")
    bpy.ops.softness.import_labels(filepath="x.csv")
    settings = bpy.context.scene.softness
    settings.measure, settings.use_real_size, settings.length = str(MODEL), False, 40
    settings.survey_folder = settings.study_folder = str(out)
    settings.base_url = "https://example.org/p"
    survey = read_survey(forms.STORED / "survey_1")
    page_file(Path("ann.json"), survey, "Ann", survey.qualifying)
    monkeypatch.setattr("softness.scene.measures.folder", lambda: out)


@pytest.mark.parametrize("name", OPERATORS)
def test_an_operator_refuses_the_users_file_before_its_work_unless_told(out, labelled, monkeypatch, name):
    before, (operator, arguments) = put_mine_among_stored(out, name), OPERATORS[name]
    no_jobs(monkeypatch)
    with pytest.raises(RuntimeError, match=f"has {re.escape(name)}, .* or pass replace=True"):
        getattr(bpy.ops.softness, operator)(**arguments)
    assert contents(out) == before
    if operator in ("export_labels", "save_measure", "export_turk"):
        getattr(bpy.ops.softness, operator)(**arguments, replace=True)
        assert (out / name).read_bytes() != b"mine"
    else:
        with pytest.raises(RuntimeError, match="The slow work was begun"):
            getattr(bpy.ops.softness, operator)(**arguments, replace=True)


def replace_mine(out, name, *more):
    """Run the file's command with absolute paths, and return its exit status."""
    put_mine(out, name)
    words = [*COMMANDS[name].split(), *more]
    absolute = [str(out.parent / word) if word.startswith(("x.", "out", "more")) else word for word in words]
    status = main([*absolute, "--replace"])
    assert (out / name).read_bytes() != b"mine"
    return status


def files_with_absolute_paths(out):
    written = contents(out)
    for name in [name for name in written if name.endswith(".npz")]:
        written[name] = zipfile.ZipFile(out / name).read("arr_0.npy")
    private = [
        str(folder).encode() for folder in (out.parent.name, forms.ROOT, sys.prefix, f"{tempfile.gettempdir()}/")
    ]
    return [name for name, data in written.items() if any(each in data for each in private)]


@pytest.mark.parametrize(
    "name", [name for name, line in COMMANDS.items() if not line.startswith(("rank", "survey", "study"))]
)
def test_a_command_replaces_when_told_and_writes_no_absolute_path(out, name):
    assert replace_mine(out, name) == 0
    assert files_with_absolute_paths(out) == []


def test_rank_replaces_when_told_and_names_a_failure_without_its_path(out):
    assert replace_mine(out, "ranking.csv") == 1
    assert "Cannot read model.gltf" in (out / "failed.csv").read_text()
    assert files_with_absolute_paths(out) == []


def test_the_survey_commands_replace_when_told_and_write_no_absolute_path(out, tmp_path):
    assert replace_mine(out, "survey.html") == 0
    assert replace_mine(out, "turk/layout.html") == 0
    survey = read_survey(out)
    answers = page_file(tmp_path / "ann.json", survey, "Ann", [*survey.qualifying, *survey.batches[0]])
    assert replace_mine(out, "labels.csv", str(answers)) == 0
    assert files_with_absolute_paths(out) == []


def test_the_study_commands_replace_when_told_and_write_no_absolute_path(out, monkeypatch):
    assert replace_mine(out, "study.safetensors") == 0
    assert replace_mine(out, "simulated.csv") == 0
    assert replace_mine(out, "report.html", "--answers", "out/simulated.csv", "--out", "out/report.html") == 0
    assert files_with_absolute_paths(out) == []
    no_jobs(monkeypatch)
    assert softness(COMMANDS["study.safetensors"]) == 0  # It is there already.


def test_an_export_keeps_namesake_textures_apart_without_their_paths(out, tmp_path):
    with_textures(tmp_path)
    for kind in ("glb", "fbx"):
        assert softness(f"export textured.blend --format {kind} --model linear --out out") == 0
        assert files_with_absolute_paths(out) == []
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(out / "textured.fbx"))
    assert {image.pixels[:3] for image in bpy.data.images if image.packed_file} == {(1, 0, 0), (0, 0, 1)}


def with_textures(folder):
    """A .blend whose images are two files of one name, and one that is missing."""
    bpy.ops.wm.read_homefile(use_empty=True)
    for at, colour in enumerate(("red", "blue", "green")):
        (folder / colour).mkdir()
        Image.new("RGB", (4, 4), colour).save(path := folder / colour / "cloth.png")
        (material := bpy.data.materials.new(colour)).use_nodes = True
        nodes = material.node_tree.nodes
        (texture := nodes.new("ShaderNodeTexImage")).image = bpy.data.images.load(str(path))
        material.node_tree.links.new(texture.outputs[0], nodes["Principled BSDF"].inputs["Base Color"])
        scenes.add(forms.box([1, 1, 1], (2 * at, 0, 0)), colour).data.materials.append(material)
    path.unlink()
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "textured.blend"))


def test_paint_runs_again_and_changes_all_of_its_files_or_none(out, monkeypatch):
    shutil.copy("x.ply", "y.ply")
    paint = "paint x.ply y.ply --model linear --out out"
    assert softness(paint) == 0
    before = contents(out)
    assert softness("paint x.ply more/model.gltf --model linear --classes 5 --out out") == 1
    with monkeypatch.context() as patch:
        hold_open(patch, Path("out/y.ply"))
        assert softness(f"{paint} --classes 5") == 1
    assert contents(out) == before
    assert softness("paint x.ply --model linear --classes 5 --out out") == 0
    assert {name for name, data in visible(out).items() if data == before[name]} == {"y.ply"}


def test_a_file_that_comes_during_the_work_is_refused_too(out, monkeypatch, capfd):
    out.mkdir()
    start = Job.__init__
    monkeypatch.setattr(Job, "__init__", lambda *given, **named: (out / "x.ply").touch() or start(*given, **named))
    assert softness(COMMANDS["x.ply"]) == 1
    assert "has x.ply" in capfd.readouterr().err
    assert contents(out) == {"x.ply": b""}


def test_an_export_beside_its_sources_does_not_take_its_own_files_for_more():
    shutil.rmtree("more")
    for _ in range(2):
        assert softness("export . --model linear --out .") == 0
    assert [path.name for path in Path().glob("*.glb")] == ["x.glb"]


def test_merging_takes_replace_as_all_others_do(out, labelled):
    shutil.copytree(forms.STORED / "study_1", out)
    (answers,) = out.glob("answers/*")
    assert softness(f"study merge out {answers} --replace") == 0
    assert bpy.ops.softness.merge_answers(filepath=str(answers), replace=True) == {"FINISHED"}


@pytest.mark.parametrize(
    "line",
    [
        "paint x.ply --out .",
        "train --shapes . --labels x.csv --measure linear --out x.csv",
        "train --shapes . --labels x.csv --measure linear --out x.ply",
        "study simulate out --metric mmn --out out/study.safetensors",
    ],
)
def test_no_command_replaces_its_input_even_when_told(out, tmp_path, capfd, line):
    shutil.copytree(forms.STORED / "study_1", out)
    before = contents(tmp_path)
    assert softness(f"{line} --replace") == 1
    assert "which it is made from" in capfd.readouterr().err
    assert contents(tmp_path) == before
