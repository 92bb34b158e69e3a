"""Every feature through the operator, the button and the command, on a textured asset and one nine times as dense."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import bpy
import window_blender
from speed_tools import COMMAND, Inputs, labels_for, open_afresh, seconds, vertex_count, watched
from speed_window import ADD_ON, FOLDER, press, timed_window

from softness.scene.blender.meshes import positions_of


class Feature(NamedTuple):
    """In all of its words, IN is the asset's file, LABELS a CSV for it, and OUT a new folder."""

    call: str  # of bpy.ops.softness
    command: str = ""
    before: str = ""  # Python, not timed
    is_mode: bool = False  # which only a window has


_PAINTED, _LABELLED = "ours.paint()", "ours.import_labels(filepath='LABELS')"
_TWO = "bpy.ops.object.duplicate(); bpy.context.object.scale.z *= 1.02; bpy.ops.object.select_all(action='SELECT')"
FEATURES = {
    "Paint": Feature("paint()", "paint IN --out OUT"),
    "Import labels": Feature("import_labels(filepath='LABELS')"),
    "Paint with labels": Feature("paint()", "paint IN --labels LABELS --out OUT", _LABELLED),
    "Set softness": Feature("set_softness(value=0.5)", before=_PAINTED),
    "Start Click a Part": Feature("click_parts()", before=_PAINTED, is_mode=True),
    "Start Teach": Feature("teach()", before=_PAINTED, is_mode=True),
    "Learn": Feature(
        "train(measure='PERSONAL')", "train --shapes HOME --labels LABELS --measure personal --out OUT/a", _LABELLED
    ),
    "Jiggle": Feature("add_jiggle()", before=_PAINTED),
    "Vertex groups": Feature("make_vertex_groups()", before=_PAINTED),
    "Rank": Feature("rank()", "rank IN --out OUT"),
    "Export for a game": Feature("export_assets(directory='OUT')", "export IN --out OUT"),
    "Felt": Feature("export_felt(directory='OUT')", "felt IN --length 200 --out OUT"),
    "Preview the stack": Feature("preview_stack()"),
    "3D print": Feature("export_print(filepath='OUT/a.3mf')", "print IN --length 200 --out OUT/a.3mf"),
    "Compare": Feature("compare()", "compare IN IN", _TWO),
    "Three LODs": Feature("make_lods()", "lod IN --out OUT"),
    "Survey": Feature(
        "export_survey(directory='OUT', batches=1)", "survey make IN --labels LABELS --batches 1 --out OUT", _LABELLED
    ),
}
_SETTINGS = """ours, settings = bpy.ops.softness, bpy.context.scene.softness
settings.measure, settings.use_real_size, settings.length = "", False, 200
"""
# Any job does, as long as it leaves the worker warm.
_WARM_UP = "bpy.ops.mesh.primitive_cube_add(); ours.paint(); bpy.ops.object.delete()\n"


def features(inputs: Inputs) -> Iterator[str]:
    for cuts in (0, 2):
        asset = inputs.asset(cuts)
        labels_for(asset.with_name("labels.csv"), "asset", positions_of(bpy.context.object.data)[:, 2], 100)
        yield vertex_count()
        cells = {name: [_by_operator(each, asset), _by_command(each, asset)] for name, each in FEATURES.items()}
        with timed_window(inputs) as window:
            shutil.copytree(asset.parent, window.folder / asset.parent.name)
            for name, feature in FEATURES.items():
                yield " | ".join([name, *cells[name], _by_button(window, feature, asset)])


def _filled_in(words: str, asset: Path, root: Path = Path("/")) -> str:
    """`root` is where this process finds the paths' own."""
    shutil.rmtree(out := root / asset.parents[1].relative_to("/") / "out", ignore_errors=True)
    out.mkdir()
    paths = {"LABELS": asset.with_name("labels.csv"), "HOME": asset.parent, "OUT": asset.parents[1] / "out"}
    for word, path in {**paths, " IN": f" {asset}"}.items():
        words = words.replace(word, str(path))
    return words


def _by_operator(feature: Feature, asset: Path) -> str:
    if feature.is_mode:
        return ""
    names = {"bpy": bpy}
    seconds(partial(exec, _SETTINGS + _WARM_UP, names))
    open_afresh(asset)
    before, call = (partial(exec, _filled_in(each, asset), names) for each in (feature.before, f"ours.{feature.call}"))
    return f"{seconds(call, before):.2f} s"


def _by_command(feature: Feature, asset: Path) -> str:
    return feature.command and "{:.1f} s, {:.0f} MB".format(
        *watched(COMMAND, *_filled_in(feature.command, asset).split())
    )


def _by_button(window: Any, feature: Feature, asset: Path) -> str:
    there = partial(_filled_in, asset=FOLDER / asset.relative_to(asset.parents[1]), root=window_blender.SYSTEM)
    window.ask(
        f"import shutil; bpy.data.batch_remove(bpy.data.objects)\n{_SETTINGS}{_WARM_UP}"
        f"shutil.rmtree({ADD_ON}.scene.measures.analysis_cache())\n"
        + there(f"bpy.ops.import_scene.gltf(filepath=' IN'.strip())\n{feature.before}\n0")
    )
    taken, longest = press(window, there(feature.call))
    if feature.is_mode:
        window.key("Escape")
    return f"{taken:.2f} s, {1000 * longest:.0f} ms"
