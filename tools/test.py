"""Run every check and test, after setting up what they need. Name stages to run only those."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import window_blender
from environments import ROOT, bare, development, install_system_packages, run

# By stage: the Python, and the folders of tests. The longest come first, as two run at a time.
TESTS = {
    "window": ("3.11", ["tests/window"]),
    "package": ("3.11", ["tests/package"]),
    "blender5": ("3.13", ["tests/core", "tests/blender"]),
    "core": ("3.11", ["tests/core"]),
    "blender4": ("3.11", ["tests/blender"]),
    "browser": ("3.11", ["tests/browser"]),
}
STAGES = ["lint", *TESTS]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=", ".join(STAGES))
    chosen = set(parser.parse_args().stages or STAGES)
    if unknown := chosen - set(STAGES):
        parser.error(f"no such stage: {', '.join(unknown)}")
    if "window" in chosen and (reason := window_blender.obstacle()):
        if os.environ.get("CI"):
            sys.exit(f"Cannot run: {reason}")
        print(f"Skipped: {reason}")
        chosen.remove("window")

    # What several stages share is set up before they run side by side.
    pythons = {"3.11": development("3.11", with_torch=True)}
    if "lint" in chosen:
        lint(pythons["3.11"])
    if "blender5" in chosen:
        pythons["3.13"] = development("3.13")
    if "browser" in chosen:
        install_system_packages([] if shutil.which("chromedriver") else ["chromium", "chromium-driver"])
    if chosen & {"package", "window"}:
        bare("3.11")
    with ThreadPoolExecutor(2) as pool:
        runs = {name: pool.submit(test, name, pythons[TESTS[name][0]]) for name in TESTS if name in chosen}
    if failed := [name for name, passed in runs.items() if not passed.result()]:
        sys.exit(f"Failed: {', '.join(failed)}")


def lint(python: Path) -> None:
    run(python, "-m", "ruff", "check", ".")
    run(python, "-m", "ruff", "format", "--check", ".")
    # mypy knows a package by its folder's name, and the checkout's may be anything.
    with tempfile.TemporaryDirectory() as folder:
        not_source = shutil.ignore_patterns(
            ".*", "build", "demo", "dist", "docs", "samples", "setup.py", "tests", "tools"
        )
        shutil.copytree(ROOT, Path(folder) / "softness", ignore=not_source)
        tools = sorted(shutil.copytree(ROOT / "tools", Path(folder) / "tools").glob("*.py"))
        run(python, "-m", "mypy", "--config-file", ROOT / "pyproject.toml", "softness", *tools, cwd=Path(folder))


def test(stage: str, python: Path) -> bool:
    print(f"Running {stage}", flush=True)
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    with tempfile.TemporaryDirectory() as folder:
        command = [str(python), "-m", "pytest", "-q", "--durations=3", "--basetemp", folder, *TESTS[stage][1]]
        done = subprocess.run(
            command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False
        )
    print(f"\n== {stage}\n{done.stdout.decode(errors='replace')}", flush=True)
    return done.returncode == 0


if __name__ == "__main__":
    main()
