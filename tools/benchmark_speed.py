"""Time every feature through the operator, the command and the button, and the main ones against their peers.

Each part runs in a process of its own. Those with a window need what the window tests need.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from speed_tools import Inputs

PARTS = {
    "speed_targets": ("paint", "scene", "lods", "distances", "felt", "open_felt", "start", "image", "survey"),
    "speed_window": ("teach", "redraw", "labels"),
    "speed_features": ("features",),
    "speed_growth": ("enabling", "growth"),
}


def main() -> None:
    modules = {part: module for module, parts in PARTS.items() for part in parts}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", type=Path, help="a folder of PLY files")
    parser.add_argument("assets", type=Path, help="a folder of textured GLB files")
    parser.add_argument("--only", nargs="+", choices=modules, default=[*modules], metavar="PART")
    parser.add_argument("--seed", type=int, default=1, help="draws the inputs; tune with another")
    options = parser.parse_args()
    if len(options.only) > 1:
        for part in options.only:
            arguments = options.shapes, options.assets, "--seed", str(options.seed), "--only", part
            subprocess.run([sys.executable, __file__, *arguments], check=True)
        return
    with tempfile.TemporaryDirectory() as folder:
        inputs, (part,) = Inputs(options.shapes, options.assets, options.seed, Path(folder)), options.only
        for line in getattr(import_module(modules[part]), part)(inputs):
            print(f"{part}: {line}", flush=True)
    os._exit(0)  # The bpy module can hang on its way out.


if __name__ == "__main__":
    main()
