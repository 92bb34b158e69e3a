"""The architecture page's promise: a new measure, export or mode takes one file and one line."""

import re
import shutil
import subprocess
import sys

from forms import ROOT, SOFA, SOFA_LABELS

MEASURE = """
import numpy as np

from .measure import Scores
from .pointwise import Descriptors, PointwiseMeasure


class HeightMeasure(PointwiseMeasure):
    kind, weight_shapes = "height", {"sign": (1,)}

    @staticmethod
    def describer(surface):
        return lambda points: Descriptors(points.interpolate(surface.vertices)[:, 2:], np.ones(len(points), int))

    @classmethod
    def fit_points(cls, descriptors, pairs, progress):
        return cls({"sign": np.sign(pairs[~pairs.same].gaps(descriptors.rows).sum(axis=0))})

    def score(self, descriptors):
        return Scores(descriptors.rows @ self.weights["sign"], np.ones(len(descriptors.rows)))
"""
KIND = 'KINDS["height"] = Kind("height", ".height", "HeightMeasure", False, "Higher is softer")\n'
MODE = """
from bpy.types import Operator

from .framework.modal import FINISHED
from .framework.modes import FINISH_KEYS, Mode


class SOFTNESS_OT_wait(Mode, Operator):
    bl_label = "Wait"

    def enter(self, context):
        return "[Esc] Finish"

    def on_event(self, context, event):
        return FINISHED if event.type in FINISH_KEYS else None
"""
USE = """
import bpy, numpy, os, softness, sys
softness.register()
bpy.ops.wm.ply_import(filepath=sys.argv[1])
bpy.ops.softness.import_labels(filepath=sys.argv[2])
bpy.ops.softness.train(measure="HEIGHT")
bpy.ops.softness.delete_labels()
bpy.ops.softness.export_scores(directory=os.path.abspath("out"))
heights = [vertex.co.z for vertex in bpy.context.object.data.vertices]
correlation = numpy.corrcoef(heights, numpy.loadtxt("out/scores.txt"))[0, 1]
print(bpy.ops.softness.wait.get_rna_type().name, correlation, flush=True)
os._exit(0)
"""


def test_a_measure_an_export_and_a_mode_are_a_file_each(tmp_path):
    package = tmp_path / "softness"
    for folder in ("cli", "core", "models", "operators", "panels", "scene"):
        shutil.copytree(ROOT / folder, package / folder)
    shutil.copy(ROOT / "__init__.py", package)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/architecture.md").read_text(encoding="utf-8"), re.S)
    (package / "operators/scores.py").write_text(example)
    (package / "operators/waiting.py").write_text(MODE)
    (package / "core/measures/height.py").write_text(MEASURE)
    with (package / "core/measures/kinds.py").open("a") as kinds:
        kinds.write(KIND)

    said = subprocess.check_output([sys.executable, "-c", USE, SOFA, SOFA_LABELS], cwd=tmp_path, text=True)
    mode, correlation = said.splitlines()[-1].split()
    assert mode == "Wait"
    assert abs(float(correlation)) > 0.95
