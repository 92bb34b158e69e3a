"""Keeping the user's absolute paths, which often hold their name, out of the files that they pass on."""

import os
import re
from pathlib import Path

_FOLDERS = re.compile(r"""(?<![\w.:/\\])(?:[A-Za-z]:)?[/\\]+(?:[^\s/\\'"][^/\\'"\n]*[/\\]+)+""")


def is_near_root(folder: Path) -> bool:
    """Whether the folder is the root or above the user's home, so that a path from it is all but absolute."""
    return folder == folder.parent or folder in Path.home().resolve().parents


def relative_path(path: Path, *starts: Path) -> str:
    """The path from the first of the folders that is near it, or else only its name."""
    path = path.resolve()
    for start in map(Path.resolve, starts):
        shared = next((each for each in (start, *start.parents) if each in path.parents), None)
        if shared and not is_near_root(shared):
            return Path(os.path.relpath(path, start)).as_posix()
    return path.name


def without_folders(text: str, about: Path) -> str:
    """Another program's message about a file, with each absolute path cut down to a name."""
    # The file's own folder may hold anything, even quotes.
    own = f"{about.parent}{os.sep}"
    return _FOLDERS.sub("", text.replace(own, "").replace(repr(own)[1:-1], ""))
