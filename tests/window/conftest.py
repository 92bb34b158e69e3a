import os
from pathlib import Path

import build
import numpy as np
import pytest
import window_blender
from real_window import RealWindow


@pytest.fixture(scope="session")
def blender(tmp_path_factory):
    """Blender with the small zip installed, as a user would have it."""
    blender = RealWindow(
        window_blender.prepare(), build.build("linux-x64", "3.13", "small", tmp_path_factory.mktemp("zip"))
    )
    try:
        blender.open(plain=not os.environ.get("SOFTNESS_SCREENSHOTS"))
        yield blender
        assert "Traceback" not in blender.log, blender.log
    finally:
        blender.close()


@pytest.fixture
def window(blender):
    blender.start_afresh()
    return blender


@pytest.fixture
def screenshot(window):
    """Takes one as an array. With SOFTNESS_SCREENSHOTS set to a folder, also saves it there."""

    def take(name=None):
        image = window.screenshot()
        if name and (folder := os.environ.get("SOFTNESS_SCREENSHOTS")):
            image.save(Path(folder) / f"{name}.png", optimize=True)
        return np.array(image.convert("RGB"), int)

    return take
