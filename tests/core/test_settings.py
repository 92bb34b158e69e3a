"""A setting's flag and range check follow from its one declaration."""

import subprocess
import sys
from argparse import ArgumentParser
from dataclasses import dataclass

import pytest

from softness.cli.arguments import command_parser
from softness.cli.options import add_settings, read_settings
from softness.core.assets.options import AssetOptions
from softness.core.errors import SoftnessError
from softness.core.felt.settings import FeltSettings
from softness.core.settings import Setting, check_limits


@dataclass(frozen=True)
class Cushion:
    seam_width: float = Setting(2.0, "Seam", "How wide", (0.5, 1000), "mm").as_field()
    piping: float | None = Setting(None, "Piping", "How thick", (1, 9), "mm", unset="none", suggested=3.0).as_field()
    buttons: int = Setting(4, "Buttons", "On 100% of it", (0, 9), noun="number of buttons").as_field()
    cloth: str = Setting("wool", "Cloth", "What of", choices={"wool": "Warm", "PVC": "Shiny"}).as_field()
    zip: bool = Setting(False, "Zip", "Whether it opens").as_field()

    def __post_init__(self):
        check_limits(self)


@pytest.fixture
def parser():
    add_settings(made := ArgumentParser(), Cushion)
    return made


def test_flags_fill_the_fields_of_their_names(parser):
    options = parser.parse_args(["--seam-width", "1.5", "--piping", "2", "--buttons", "9", "--cloth", "pvc", "--zip"])
    assert read_settings(Cushion, options) == Cushion(1.5, 2.0, 9, "PVC", True)


@pytest.mark.parametrize(("command", "kind"), [("felt", FeltSettings), ("export", AssetOptions)])
def test_a_command_without_flags_has_the_declared_defaults(command, kind):
    assert read_settings(kind, command_parser().parse_args([command, "in.ply", "--out", "out"])) == kind()


@pytest.mark.parametrize("words", ["how wide (default: 2)", "how thick (default: none)", "on 100% of it (default: 4)"])
def test_help_has_the_description_and_the_default(parser, words):
    assert words in " ".join(parser.format_help().split())


@pytest.mark.parametrize("flag", ["--buttons=10", "--buttons=1.5", "--cloth=silk"])
def test_a_flag_refuses_what_is_not_declared(parser, flag):
    with pytest.raises(SystemExit):
        parser.parse_args([flag])


@pytest.mark.parametrize(
    ("kind", "chosen", "message"),
    [
        (Cushion, {"seam_width": 0.4}, "The seam must be from 0.5 to 1,000 mm, not 0.4"),
        (Cushion, {"piping": float("nan")}, "The piping must be from 1 to 9 mm, not nan"),
        (Cushion, {"buttons": -1}, "The number of buttons must be from 0 to 9, not -1"),
        (FeltSettings, {"sheet": (600, 5)}, "The sides of a sheet must be from 10 to 5,000 mm, not 5"),
    ],
)
def test_a_value_outside_its_limits_is_refused_by_name(kind, chosen, message):
    with pytest.raises(SoftnessError, match=message):
        kind(**chosen)


def test_the_arguments_load_nothing_slow():
    code = "import sys, softness.cli.main; print({'bpy', 'scipy', 'shapely', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
