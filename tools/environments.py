"""The Python environments that the tools run in, made on first use under .cache/.

This file and the commands that use it need only the standard library, of Python 3.9 or later.
"""

from __future__ import annotations

import ctypes.util
import os
import shutil
import subprocess
import sys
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
    requirements = [BPY[version], *pins("wheels/runtime.txt"), *pins("tools/requirements.txt"), f"--editable={ROOT}"]
    python = _environment(f"development-{version}", version, requirements)
    if with_torch and not get_torch([python, "-m", "pip", "install", "--quiet"], sys.platform == "linux"):
        sys.exit("Cannot install the CPU build of torch")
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
    run(*sudo, "apt-get", "update", "-qq")
    run(*sudo, "apt-get", "install", "-qq", "--yes", "--no-install-recommends", *packages)


def _environment(name: str, version: str, requirements: list[str]) -> Path:
    if sys.platform == "linux":
        install_system_packages([deb for name, deb in _BPY_LIBRARIES.items() if not ctypes.util.find_library(name)])
    folder = CACHE / name
    stamp, wanted = folder / "installed.txt", "\n".join([*requirements, (ROOT / "pyproject.toml").read_text()])
    if not stamp.exists() or stamp.read_text() != wanted:
        print(f"Setting up {folder}", flush=True)
        if not _python_in(folder).exists():
            run(_find_python(version), "-m", "venv", folder)
        run(_python_in(folder), "-m", "pip", "install", "--quiet", "--no-compile", *requirements)
        stamp.write_text(wanted)
    return _python_in(folder)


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
    if sys.platform == "linux" and subprocess.run([sys.executable, "-c", "import ensurepip"], check=False).returncode:
        install_system_packages(["python3-venv"])  # Debian ships it apart from Python.
        run(sys.executable, "-c", "import ensurepip")
        return _find_python(version)
    run(sys.executable, "-m", "venv", CACHE / "uv")
    run(_python_in(CACHE / "uv"), "-m", "pip", "install", "--quiet", "uv")
    uv: list[str | Path] = [_python_in(CACHE / "uv"), "-m", "uv", "--no-config", "python"]
    run(*uv, "install", "--no-bin", version)
    return subprocess.check_output([*uv, "find", "--no-project", "--managed-python", version], text=True).strip()
