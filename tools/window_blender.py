"""A Blender that can open a window, for the tests: Debian 13's, in a folder of its own under .cache/."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from environments import CACHE, install_system_packages, run

SYSTEM = CACHE / "debian-13"
_HOST_PROGRAMS = {"Xvfb": "xvfb", "xdotool": "xdotool", "debootstrap": "debootstrap"}
_PACKAGES = "blender libegl1 libgl1 libgl1-mesa-dri libglx-mesa0 python3-numpy"


def obstacle() -> str | None:
    if sys.platform != "linux" or not shutil.which("apt-get") or os.geteuid():
        return "the window test needs root on Debian or Ubuntu"
    return None


def prepare() -> Path:
    """The root of a system in which `chroot ROOT blender` runs."""
    install_system_packages([package for program, package in _HOST_PROGRAMS.items() if not shutil.which(program)])
    if not (SYSTEM / "ready").exists():
        print(f"Setting up {SYSTEM}", flush=True)
        run("sh", "-c", 'debootstrap --variant=minbase trixie "$0" >/dev/null', SYSTEM)
        install = f"apt-get update && apt-get install --yes --no-install-recommends {_PACKAGES} && touch /ready"
        run("chroot", SYSTEM, "sh", "-c", f"({install}) >/dev/null")
    return SYSTEM
