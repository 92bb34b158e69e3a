import os
import sys
import tempfile

import pytest

# Before bpy loads, so that no test touches the user's own Blender folder.
_user_folder = tempfile.TemporaryDirectory()
os.environ["BLENDER_USER_RESOURCES"] = _user_folder.name

import bpy  # noqa: E402
import forms  # noqa: E402
import scenes  # noqa: E402

import softness  # noqa: E402
from softness.scene.jobs import worker  # noqa: E402


@pytest.hookimpl(trylast=True)
def pytest_unconfigure(config):
    """bpy 4.5 hangs on exit once trimesh and the glTF exporter have both been used, with or without the add-on."""
    _user_folder.cleanup()
    sys.stdout.flush()
    os._exit(getattr(config, "exit_status", 2))


def pytest_sessionfinish(session, exitstatus):
    session.config.exit_status = int(exitstatus)


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call():
    """The warm worker is replaced whenever the environment changes, and pytest changes this for every test."""
    os.environ["PYTEST_CURRENT_TEST"] = "any"


@pytest.hookimpl(tryfirst=True)
def pytest_fixture_setup():
    pytest_pyfunc_call()


@pytest.fixture(scope="session", autouse=True)
def registered():
    softness.register()
    yield
    softness.unregister()


@pytest.fixture(autouse=True)
def empty_file(registered, capfd):
    # A new file ends the warm worker, and starting one takes longer than most tests. So this one time it is spared.
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "_idle", {})
        bpy.ops.wm.read_homefile(use_empty=True)
    yield
    # Blender prints an exception in a handler, and carries on.
    assert "Error in bpy.app.handlers" not in capfd.readouterr().err


@pytest.fixture
def stool():
    """An object, and which of its vertices are the cushion's. A measure that knows stools is active."""
    mesh, soft = forms.stool(99)
    bpy.context.scene.softness.measure = str(forms.STORED / "linear_1.safetensors")
    return scenes.add(mesh, "Stool"), soft
