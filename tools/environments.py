"""The Python environments that the tools run in, made on first use under .cache/.

This file and the commands that use it need only the standard library, of Python 3.9 or later.
"""

from __future__ import annotations

import ctypes.util
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = ROOT / ".cache"
BPY = {"3.11": "bpy==4.5.18", "3.13": "bpy==5.2.6"}
TORCH_CPU_INDEX = "https://download.pytorch.org/whl/cpu"

# What the bpy module loads on Linux, by library and Debian package.
_BPY_LIBRARIES = {
    "GL": "libgl1",
    "SM": "libsm6",
    "Xfixes": "libxfixes3",
    "Xi": "libxi6",
    "Xrender": "libxrender1",
    "Xxf86vm": "libxxf86vm1",
    "xkbcommon": "libxkbcommon0",
}
# Environments are made side by side, except for these two steps.
_changing_the_system, _building_the_checkout = threading.RLock(), threading.Lock()


def run(*command: str | Path, cwd: Path = ROOT) -> None:
    if subprocess.run(command, cwd=cwd, check=False).returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")


def pins(name: str) -> list[str]:
    return [line for line in (ROOT / name).read_text().splitlines() if line and not line.startswith("#")]


def bare(version: str) -> Path:
    """A Python with bpy and nothing else, as inside Blender."""
    return _environment(f"bare-{version}", version, [BPY[version]])


def development(version: str, with_torch: bool = False) -> Path:
    """A Python with this checkout installed, and all that the tests need."""
    requirements = [BPY[version], *pins("wheels/runtime.txt"), *pins("tools/requirements.txt")]
    python = _environment(f"development-{version}", version, requirements, editable=True)
    stamp, wanted = python.parents[1] / "torch.txt", pins("wheels/torch.txt")[0]
    if with_torch and not _is_stamped(stamp, wanted):
        if not get_torch([python, "-m", "pip", "install", "--quiet", "--no-compile"], sys.platform == "linux"):
            sys.exit("Cannot install the CPU build of torch")
        stamp.write_text(wanted)
    return python


def get_torch(pip: Sequence[str | Path], for_linux: bool) -> bool:
    """Run a pip command on torch's CPU build. On Linux the plain name would fetch gigabytes of CUDA."""
    torch = pins("wheels/torch.txt")[0] + ("+cpu" if for_linux else "")
    if subprocess.run([*pip, torch], capture_output=for_linux, check=False).returncode == 0:
        return True
    from_pytorch = ["--extra-index-url", TORCH_CPU_INDEX, "--retries", "1"]
    return for_linux and subprocess.run([*pip, *from_pytorch, torch], check=False).returncode == 0


def install_system_packages(packages: Sequence[str]) -> None:
    if not packages:
        return
    if not shutil.which("apt-get"):
        sys.exit(f"Please install your system's equivalents of these Debian packages: {' '.join(packages)}")
    print(f"Installing {' '.join(packages)}", flush=True)
    sudo = ["sudo"] if os.geteuid() else []
    with _changing_the_system:
        run(*sudo, "apt-get", "update", "-qq")
        run(*sudo, "apt-get", "install", "-qq", "--yes", "--no-install-recommends", *packages)


def _environment(name: str, version: str, requirements: list[str], editable: bool = False) -> Path:
    folder = CACHE / name
    # An editable install is out of date once the project's own requirements change.
    project = [f"--editable={ROOT}", (ROOT / "pyproject.toml").read_text()] if editable else []
    stamp, wanted = folder / "installed.txt", "\n".join([*requirements, *project])
    if not _is_stamped(stamp, wanted):
        print(f"Setting up {folder}", flush=True)
        if not _python_in(folder).exists():
            run(_find_python(version), "-m", "venv", folder)
        # Python compiles the few modules that are used as it imports them.
        pip: list[str | Path] = [_python_in(folder), "-m", "pip", "install", "--quiet", "--no-compile"]
        run(*pip, *requirements)
        if editable:
            with _building_the_checkout:
                run(*pip, f"--editable={ROOT}")
        stamp.write_text(wanted)
    if sys.platform == "linux" and _missing_libraries():
        with _changing_the_system:
            install_system_packages(_missing_libraries())
    return _python_in(folder)


def _is_stamped(stamp: Path, wanted: str) -> bool:
    return stamp.exists() and stamp.read_text() == wanted


def _missing_libraries() -> list[str]:
    return [package for name, package in _BPY_LIBRARIES.items() if not ctypes.util.find_library(name)]


def _python_in(folder: Path) -> Path:
    return folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _find_python(version: str) -> str:
    """An installed Python of that version that can make environments, or else one that uv downloads."""
    probe = f"import ensurepip, sys; assert sys.version.startswith('{version}.'); print(sys.executable)"
    for command in ([sys.executable], [f"python{version}"], ["py", f"-{version}"]):
        if shutil.which(command[0]):
            environment = {**os.environ, "PYENV_VERSION": version}
            found = subprocess.run(
                [*command, "-c", probe], env=environment, capture_output=True, text=True, check=False
            )
            if found.returncode == 0:
                return found.stdout.strip()
    with _changing_the_system:
        if (
            sys.platform == "linux"
            and subprocess.run([sys.executable, "-c", "import ensurepip"], check=False).returncode
        ):
            install_system_packages(["python3-venv"])  # Debian ships it apart from Python.
            run(sys.executable, "-c", "import ensurepip")
            return _find_python(version)
        run(sys.executable, "-m", "venv", CACHE / "uv")
        run(_python_in(CACHE / "uv"), "-m", "pip", "install", "--quiet", "uv")
        uv: list[str | Path] = [_python_in(CACHE / "uv"), "-m", "uv", "--no-config", "python"]
        run(*uv, "install", "--no-bin", version)
        return subprocess.check_output([*uv, "find", "--no-project", "--managed-python", version], text=True).strip()
