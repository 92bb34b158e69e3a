"""The one rule for replacing files: Softness replaces or deletes its own untouched output, and nothing else unasked."""

import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path

from ..errors import SoftnessError, count_of
from .files import Content, remove_if_empty, write_atomically
from .manifest import (
    HIDDEN,
    MANIFEST,
    Record,
    SetName,
    checksum,
    checksum_at,
    locked,
    manifest_bytes,
    read_manifest,
)

EARLIER = "earlier"
_MOST_NAMED = 4


@dataclass(frozen=True)
class FileSet:
    """Files that belong together, by their paths in the folder. Those that it had last time and has no longer go."""

    kind: str
    of: str = ""
    # Known before the work is done. One that turns out not to be written is cleared away.
    claims: Sequence[str] = ()
    files: Mapping[str, Content] = field(default_factory=dict)
    # A folder has room for only one of its kind.
    alone: bool = False
    # Other proof than the manifest that files are its own. It is asked for only if the manifest does not know one.
    marks: Callable[[], Mapping[str, Record]] = dict
    # Files whose contents go into the new ones, by their checksums when they were read. They stay the user's.
    extends: Mapping[str, str | None] = field(default_factory=dict)
    # Files that take consent even if they are untouched, and why.
    guards: Mapping[str, str] = field(default_factory=dict)
    # Files that are moved to a numbered folder in EARLIER, and so outlive even consent.
    keeps: Sequence[str] = ()

    @classmethod
    def single(cls, kind: str, name: str) -> "FileSet":
        """A set of one file, named after it."""
        return cls(kind, name, [name])

    @property
    def name(self) -> SetName:
        return self.kind, self.of

    def holding(self, files: Mapping[str, Content]) -> "FileSet":
        """The set with these contents to write."""
        return replace(self, files=files)


class InTheWay(SoftnessError):
    """A refusal that the user's consent would lift."""

    def __init__(self, folder: Path, objections: Mapping[str, str], remedy: str) -> None:
        (name, why), *others = objections.items()
        named = [other for other, _ in others[:_MOST_NAMED]]
        if len(others) > len(named):
            named.append(count_of(len(others) - len(named), "other file"))
        self.cause = f"{name}, {why}"
        if others:
            self.cause += f". Also in the way: {', '.join(named)}"
        super().__init__(f"{folder} has {self.cause}. {remedy}")


class WriteConflict(SoftnessError):
    """A file that was to be added to has changed since it was read."""


@dataclass(frozen=True)
class Destination:
    """A folder to write file sets in. `replace` is the user's consent to write over what is in the way."""

    folder: Path
    replace: bool = False
    inputs: Sequence[Path] = ()  # never replaced
    remedy: str = ""  # how to consent

    def check(self, *sets: FileSet) -> None:
        """Refuse now what `write` would refuse after the work. It leaves no trace."""
        try:
            _Change(self, sets)
        except InTheWay:
            if not (self.folder / HIDDEN).is_dir():
                raise
            with locked(self.folder):  # Another run may have been halfway through its files.
                _Change(self, sets)

    def write(self, *sets: FileSet) -> Path | None:
        """Write all of the sets or none. Returns the folder that kept files went to, if any did."""
        if not (self.folder / HIDDEN).is_dir():
            self.check(*sets)
        with locked(self.folder):
            return _Change(self, sets).make()

    @contextmanager
    def gathering(self) -> Iterator[Callable[[FileSet], None]]:
        """Yield a function that takes sets one by one. They wait on disk, and are written if the block succeeds."""
        sets, numbers = list[FileSet](), count()
        with tempfile.TemporaryDirectory(prefix="softness-") as spool:

            def add(made: FileSet) -> None:
                if made.files.keys() - set(made.claims):
                    self.check(made)
                waiting = {name: Path(spool, str(next(numbers))) for name in made.files}
                for name, content in made.files.items():
                    waiting[name].write_bytes(content.read_bytes() if isinstance(content, Path) else content)
                sets.append(made.holding(waiting))

            yield add
            if sets:
                self.write(*sets)


def kept_note(noun: str, folder: Path | None) -> list[str]:
    """What to tell the user about the result of `Destination.write`."""
    return [f"The earlier {noun} is now in {folder}, where its answers belong"] if folder else []


class _Change:
    """What writing the sets would do to the folder. Raises if that is not allowed."""

    def __init__(self, to: Destination, sets: Sequence[FileSet]) -> None:
        self._folder = to.folder
        _check_is_folder(to.folder)
        self._inputs = {_spelling(path): path for path in to.inputs if path.exists()}
        self._records, self._members = dict[str, Record](), defaultdict[SetName, set[str]](set)
        self._by_casefold: dict[str, str] = {}
        self._learn(read_manifest(to.folder))
        self._writing, self._removing, self._keeping = dict[str, Content](), list[str](), list[str]()
        self._objections: dict[str, str] = {}
        for each in sets:
            for name in self._names_of(each):
                self._plan(each, name)
        if self._objections and not to.replace:
            raise InTheWay(to.folder, self._objections, to.remedy)

    def make(self) -> Path | None:
        folder = self._folder
        numbered = (folder / EARLIER / str(number) for number in count(1))
        kept_in = next(each for each in numbered if not os.path.lexists(each))
        contents = {**self._writing, MANIFEST: manifest_bytes(self._records)}
        write_atomically(
            {folder / name: content for name, content in contents.items()},
            [folder / name for name in self._removing],
            {folder / name: kept_in / name for name in self._keeping},
        )
        remove_if_empty({(folder / name).parent for name in (*self._removing, *self._keeping)} - {folder})
        return kept_in if self._keeping else None

    def _learn(self, records: Mapping[str, Record]) -> None:
        for name in records.keys() - self._records.keys():
            self._records[name], self._by_casefold[name.casefold()] = records[name], name
            for owner in records[name].sets:
                self._members[owner].add(name)

    def _names_of(self, made: FileSet) -> list[str]:
        wanted = dict.fromkeys([*made.guards, *made.claims, *made.files, *made.keeps])
        if unknown := [name for name in wanted if name not in self._records and (self._folder / name).exists()]:
            self._learn(made.marks() if set(unknown) - made.extends.keys() else {})
        for name in unknown:  # On a disk that ignores case, it may be recorded under another spelling.
            twin = self._by_casefold.get(name.casefold(), "")
            if (
                twin in self._records
                and (self._folder / twin).exists()
                and (self._folder / twin).samefile(self._folder / name)
            ):
                self._records[name] = self._records.pop(twin)
        owners = [owner for owner in self._members if owner[0] == made.kind] if made.alone else [made.name]
        recorded = {name for owner in owners for name in self._members[owner]} & self._records.keys()
        return [*wanted, *sorted(name for name in recorded - wanted.keys() if _is_file_in(self._folder, name))]

    def _plan(self, made: FileSet, name: str) -> None:
        path = self._folder / name
        _check_is_folder(path.parent)
        if path.is_dir():
            raise SoftnessError(f"{path} is a folder, where a file has to go. Move it away")
        found, record = checksum_at(path), self._records.pop(name, None)
        new = checksum(made.files[name]) if name in made.files else None
        if name in made.extends and found != made.extends[name]:
            raise WriteConflict(f"{path} was changed by something else meanwhile. Try again")
        untouched = record if record and record.checksum == found else None
        sharers = {owner for owner in (untouched.sets if untouched else ()) if owner[0] == made.kind and not made.alone}
        sharers.discard(made.name)
        if new and name not in made.extends:
            self._records[name] = Record(new, frozenset({made.name, *sharers}))
        elif found and sharers:
            self._records[name] = Record(found, frozenset(sharers))
            return

        if found and (source := self._inputs.get(_spelling(path))) and source.samefile(path):
            raise SoftnessError(f"The result would replace {path}, which it is made from. Write it somewhere else")
        if found == new and name not in made.keeps:
            return
        if found and name not in made.extends and (why := made.guards.get(name) or _objection(made, record, found)):
            self._objections[name] = why
        if new:
            self._writing[name] = made.files[name]
        if found and name in made.keeps:
            self._keeping.append(name)
        elif found and not new:
            self._removing.append(name)


def _objection(made: FileSet, record: Record | None, found: str) -> str | None:
    if not record or not record.sets:
        return "which Softness has no record of writing"
    if record.checksum != found:
        return "which has been changed since Softness wrote it"
    if any(kind == made.kind and (of == made.of or not made.alone) for kind, of in record.sets):
        return None
    kind, of = min(record.sets)
    return f'which belongs to the {kind} "{of}"' if of else f"which belongs to the {kind}"


def _check_is_folder(folder: Path) -> None:
    nearest = next((each for each in (folder, *folder.parents) if each.exists()), None)
    if nearest and not nearest.is_dir():
        raise SoftnessError(f"{nearest} is a file, where a folder has to go. Move it away, or write somewhere else")


def _is_file_in(folder: Path, name: str) -> bool:
    """A manifest can come from anywhere, so it is not believed about a file that lies outside, or behind a link."""
    path = folder.resolve() / name
    plain = os.path.isfile(path) and path.resolve() == path  # noqa: PTH113
    return plain and folder.resolve() in path.parents and path.relative_to(folder.resolve()).as_posix() == name


def _spelling(path: Path) -> str:
    """The same for two paths to one file, also on a disk that ignores case."""
    return str(path.resolve()).casefold()
