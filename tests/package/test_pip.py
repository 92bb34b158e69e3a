"""`pip install`, and the README's demo."""

import json
import shutil
import subprocess
import sys

import forms
import numpy as np
from PIL import Image


def test_pip_gives_a_command_that_works_from_any_folder(tmp_path):
    checkout = tmp_path / "some other name"
    shutil.copytree(forms.ROOT, checkout, ignore=shutil.ignore_patterns(".*", "build", "dist", "demo", "*.egg-info"))
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    programs = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin")
    subprocess.run([programs / "python", "-m", "pip", "install", "--quiet", "--no-compile", checkout], check=True)
    shutil.rmtree(checkout)
    arguments = ["felt", forms.SOFA, "--labels", forms.SOFA_LABELS, "--length", "150", "--out", "felt"]
    subprocess.run([programs / "softness", *arguments], cwd=tmp_path, check=True, timeout=200)
    assert max(json.loads((tmp_path / "felt/plan.json").read_text())["size_mm"]) == 150


def test_the_demo_leaves_a_blend_a_picture_and_cut_files(tmp_path):
    subprocess.run([sys.executable, forms.ROOT / "tools/demo.py", "--out", tmp_path], check=True, timeout=300)
    assert all((tmp_path / name).exists() for name in ("sofa.blend", "felt/sheet_01.svg", "felt/plan.json"))
    red, green, blue = np.split(np.array(Image.open(tmp_path / "maps.png"), int), 2)[1].T
    assert np.mean(np.maximum(red, green) > blue + 80) > 0.03
    assert np.mean(blue > green + 20) > 0.003
