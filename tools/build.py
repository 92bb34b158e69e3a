"""Build the extension's zips into dist/: one for each platform and Python, full and small (without torch)."""

from __future__ import annotations

import argparse
import itertools
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environments import BPY, CACHE, ROOT, bare, get_torch, pins, run

# By Blender's name for the platform: the wheel tags that pip may take.
PLATFORMS = {
    "windows-x64": ["win_amd64"],
    "macos-arm64": ["macosx_14_0_arm64"],
    "linux-x64": ["manylinux_2_28_x86_64", "manylinux2014_x86_64"],
}
SIZES = ("full", "small")
CONTENTS = ("__init__.py", "LICENSE", "cli", "core", "models", "operators", "panels", "scene")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--platform", choices=PLATFORMS, nargs="+", default=list(PLATFORMS))
    parser.add_argument("--python", choices=BPY, nargs="+", default=list(BPY))
    parser.add_argument("--size", choices=SIZES, nargs="+", default=SIZES)
    parser.add_argument("--out", type=Path, default=ROOT / "dist")
    options = parser.parse_args()
    missing = []
    for platform, python, size in itertools.product(options.platform, options.python, options.size):
        if built := build(platform, python, size, options.out.resolve()):
            print(f"Built {built} ({built.stat().st_size / 1e6:.0f} MB)", flush=True)
        else:
            missing.append(f"{platform}, Python {python}, {size}")
    if missing:
        sys.exit(f"Not built, as torch's CPU build could not be downloaded: {'; '.join(missing)}")


def build(platform: str, python: str, size: str, out: Path) -> Path | None:
    """The validated zip, or None if torch is out of reach."""
    manifest = (ROOT / "blender_manifest.toml").read_text()
    version = next(line for line in manifest.splitlines() if line.startswith("version")).split('"')[1]
    target = out / f"softness-{version}-{platform}-py{python}-{size}.zip"
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        if not _download_wheels(stage / "wheels", platform, python, size):
            return None
        for name in CONTENTS:
            if (ROOT / name).is_dir():
                shutil.copytree(ROOT / name, stage / name, ignore=shutil.ignore_patterns("__pycache__"))
            else:
                shutil.copy(ROOT / name, stage)
        shutil.copy(encoder_file(), stage / "models" / "dinov2-small.safetensors")
        wheels = [f"./wheels/{wheel.name}" for wheel in sorted((stage / "wheels").iterdir())]
        generated = f"platforms = {json.dumps([platform])}\nwheels = {json.dumps(wheels, indent=2)}\n"
        (stage / "blender_manifest.toml").write_text(generated + manifest)

        out.mkdir(parents=True, exist_ok=True)
        blender_ext = [bare("3.11"), next((CACHE / "bare-3.11").rglob("blender_ext.py"))]
        run(*blender_ext, "build", "--source-dir", stage, "--output-filepath", target)
        run(*blender_ext, "validate", target)
    return target


def encoder_file() -> Path:
    """The picture encoder's weights, fetched and checked as a first Paint after pip would."""
    code = "from core.measures.cues.weights import encoder_file; print(encoder_file())"
    return Path(subprocess.check_output([bare("3.11"), "-c", code], cwd=ROOT, text=True).strip())


def _download_wheels(folder: Path, platform: str, python: str, size: str) -> bool:
    # pip would pick dependencies for this machine rather than the target, so the lists name every wheel.
    pip: list[str | Path] = [bare("3.11"), "-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:"]
    pip += ["--dest", folder, "--python-version", python, *(f"--platform={tag}" for tag in PLATFORMS[platform])]
    if size == "full" and not get_torch(pip, for_linux=platform.startswith("linux")):
        return False
    run(*pip, *pins("wheels/runtime.txt"), *(pins("wheels/torch.txt")[1:] if size == "full" else []))
    return True


if __name__ == "__main__":
    main()
