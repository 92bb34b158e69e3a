"""The command's entry point."""

import re
import sys
from collections.abc import Sequence
from importlib import import_module

from ..core.errors import SoftnessError, error_message
from .arguments import command_parser


def run() -> None:
    sys.exit(main(sys.argv[1:]))


def main(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name. Returns its exit status."""
    # argparse would take the -Y of "--up -Y" for an option.
    joined = re.sub("(^|\0)(--up|--axis)\0", r"\1\2=", "\0".join(arguments)).split("\0") if arguments else []
    options = command_parser().parse_args(joined)
    # Commands load Blender, which --help should not wait for.
    module = import_module(f".{options.module}", __package__)

    try:
        getattr(module, options.command)(options)
    except (SoftnessError, OSError) as error:
        print(f"softness: {error_message(error)}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    finally:
        sys.stdout.flush()
    return 0
