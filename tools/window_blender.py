"""A Blender that can open a window, for the tests: Debian 13's, in a folder of its own under .cache/."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from environments import CACHE, install_system_packages, run

SYSTEM = CACHE / "debian-13"
_HOST_PROGRAMS = {"Xvfb": "xvfb", "xdotool": "xdotool", "debootstrap": "debootstrap"}
# Without OpenBLAS, Debian's numpy multiplies matrices with the reference BLAS, which is many times slower.
_PACKAGES = "blender libegl1 libgl1 libgl1-mesa-dri libglx-mesa0 libopenblas0-serial python3-numpy"


def obstacle() -> str | None:
    if sys.platform != "linux" or not shutil.which("apt-get") or os.geteuid():
        return "the window test needs root on Debian or Ubuntu"
    return None


def prepare() -> Path:
    """The root of a system in which `chroot ROOT blender` runs."""
    install_system_packages([package for program, package in _HOST_PROGRAMS.items() if not shutil.which(program)])
    stamp = SYSTEM / "ready"
    if not stamp.exists() or stamp.read_text() != _PACKAGES:
        print(f"Setting up {SYSTEM}", flush=True)
        if not stamp.exists():
            run("sh", "-c", 'debootstrap --variant=minbase trixie "$0" >/dev/null', SYSTEM)
            stamp.touch()
        # This system can be made again, so dpkg need not wait for the disk after every file.
        options = "--yes --no-install-recommends --option Dpkg::Options::=--force-unsafe-io"
        run("chroot", SYSTEM, "sh", "-c", f"(apt-get update && apt-get install {options} {_PACKAGES}) >/dev/null")
        stamp.write_text(_PACKAGES)
    return SYSTEM
