"""Run every check and test, after setting up what they need. Name stages to run only those."""

from __future__ import annotations

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import window_blender
from environments import ROOT, development, run


def lint() -> None:
    python = development("3.11", with_torch=True)
    run(python, "-m", "ruff", "check", ".")
    run(python, "-m", "ruff", "format", "--check", ".")
    # mypy knows a package by its folder's name, and the checkout's may be anything.
    with tempfile.TemporaryDirectory() as folder:
        not_source = shutil.ignore_patterns(".*", "build", "demo", "dist", "docs", "samples", "tests", "tools")
        shutil.copytree(ROOT, Path(folder) / "softness", ignore=not_source)
        tools = sorted(shutil.copytree(ROOT / "tools", Path(folder) / "tools").glob("*.py"))
        run(python, "-m", "mypy", "--config-file", ROOT / "pyproject.toml", "softness", *tools, cwd=Path(folder))


def core() -> None:
    run(development("3.11", with_torch=True), "-m", "pytest", "tests/core")


def blender4() -> None:
    run(development("3.11", with_torch=True), "-m", "pytest", "tests/blender")


def blender5() -> None:
    run(development("3.13"), "-m", "pytest", "tests/core", "tests/blender")


def package() -> None:
    run(development("3.11"), "-m", "pytest", "tests/package")


def window() -> None:
    if not (reason := window_blender.obstacle()):
        run(development("3.11"), "-m", "pytest", "tests/window")
    elif os.environ.get("CI"):
        sys.exit(f"Cannot run: {reason}")
    else:
        print(f"Skipped: {reason}")


STAGES = {stage.__name__: stage for stage in (lint, core, blender4, blender5, package, window)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=", ".join(STAGES))
    chosen = parser.parse_args().stages or list(STAGES)
    if unknown := set(chosen) - set(STAGES):
        parser.error(f"no such stage: {', '.join(unknown)}")
    for name in chosen:
        print(f"\n== {name}", flush=True)
        STAGES[name]()
