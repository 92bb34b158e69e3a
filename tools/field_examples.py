"""The two benchmarks as examples for the field: each shape in several copies, analysed as a Paint would."""

import csv
import multiprocessing
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import trimesh
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation
from tqdm import tqdm

from softness.core.arrays import Floats, Ints
from softness.core.geometry.appearance import CUES, FORM, LOOKS, NAMES
from softness.core.geometry.surface import Surface
from softness.core.jobs.messages import read_message, write_message
from softness.core.measures.field.analysis import Thing, analyse

_PROBES = 768


class Copy(NamedTuple):
    pose: str
    cues: tuple[str, ...] = CUES
    fused: bool = False  # melted into one skin, as a scan is


ASSET_COPIES = (
    Copy("as made"),
    Copy("as made", (FORM, LOOKS)),
    Copy("tipped"),
    Copy("tumbled", (FORM, NAMES, LOOKS)),
    Copy("stretched"),
    Copy("stretched", (FORM, LOOKS)),
)
SHAPE_COPIES = (
    Copy("as made"),
    Copy("as made", fused=True),
    Copy("tumbled"),
    Copy("stretched"),
    Copy("stretched", fused=True),
    Copy("tipped", fused=True),
)


@dataclass(frozen=True)
class Source:
    """One shape of a benchmark."""

    bench: Path
    row: dict[str, str]

    @property
    def is_asset(self) -> bool:
        return "asset" in self.row

    @property
    def name(self) -> str:
        return self.row["asset" if self.is_asset else "shape"]

    @property
    def path(self) -> Path:
        return self.bench / (f"assets/{self.name}.glb" if self.is_asset else f"shapes/{self.name}.ply")

    @property
    def work(self) -> tuple[str, str]:
        """Equal for a shape that is in both benchmarks."""
        return re.sub(r" \(.*\)$", "", self.row["title"]).casefold(), self.row["author"].casefold()


class Studied(NamedTuple):
    """One copy of a shape."""

    things: list[Thing]
    grades: list[Ints]  # for each thing, (N, 2): the lowest and highest that each probe may have
    cues: tuple[str, ...]
    invariants: list[float]


def sources_in(assets: Path, shapes: Path) -> list[Source]:
    found = []
    for bench, table in ((assets, "assets.csv"), (shapes, "shapes.csv")):
        with (bench / table).open(encoding="utf-8") as file:
            found += [Source(bench, row) for row in csv.DictReader(file)]
    return found


def without_fold(sources: Sequence[Source], fold: str) -> list[Source]:
    """Also without the other benchmark's copies of that fold's shapes."""
    left_out = {(each.is_asset, each.work) for each in sources if each.row["fold"] == fold}
    return [each for each in sources if each.row["fold"] != fold and (not each.is_asset, each.work) not in left_out]


def fused_copy(shapes: Path, work: Path) -> Path:
    if not (work / "fused/pairs.csv").exists():
        print("Fusing the shapes into single skins", flush=True)
        subprocess.run([sys.executable, shapes / "fuse.py", work / "fused", "--bench", shapes], check=True)
    return work / "fused"


def study(sources: Sequence[Source], work: Path) -> Iterator[tuple[Source, list[Studied]]]:
    """Each source's copies. They are kept in `work`; delete its examples/ after changing a cue."""
    fused = fused_copy(next(each.bench for each in sources if not each.is_asset), work)
    (work / "examples").mkdir(exist_ok=True)
    paths = {each.name: [work / f"examples/{each.name}_{n}.npz" for n in range(len(ASSET_COPIES))] for each in sources}
    tasks = [(each, n, fused, path) for each in sources for n, path in enumerate(paths[each.name]) if not path.exists()]
    if tasks:
        with multiprocessing.get_context("spawn").Pool() as pool:
            by_copy = sorted(tasks, key=lambda task: task[1])
            list(tqdm(pool.imap_unordered(_study_copy, by_copy), "Analysing", len(tasks), mininterval=30))
    for source in sources:
        yield source, [Studied(*read_message(path)) for path in paths[source.name]]


def tipped(degrees: float, random: np.random.Generator) -> Floats:
    """(3, 3): a turn about a level axis."""
    heading = random.uniform(0, 2 * np.pi)
    return Rotation.from_rotvec(np.radians(degrees) * np.array([np.cos(heading), np.sin(heading), 0])).as_matrix()


def _study_copy(task: tuple[Source, int, Path, Path]) -> None:
    from softness.scene.io.mesh_files import read_mesh_file

    source, number, fused, out = task
    copy = (ASSET_COPIES if source.is_asset else SHAPE_COPIES)[number]
    source = replace(source, bench=fused) if copy.fused else source
    surface = read_mesh_file(source.path, None, copy.cues).upright.surface
    random = np.random.default_rng([number, *source.name.encode()])
    posed = replace(surface, vertices=surface.vertices @ _pose(copy.pose, random).T)
    things = analyse(posed, count=_PROBES, seed=number).things
    graded = KDTree(_graded_surface(source).face_centres)
    grades = np.load(source.bench / "grades" / f"{source.name}.npy")
    at_probes = [grades[graded.query(surface.face_centres[thing.probes.faces])[1]] for thing in things]
    write_message(
        unfinished := out.with_suffix(".part.npz"), ([*map(_halved, things)], at_probes, copy.cues, surface.invariants)
    )
    unfinished.replace(out)


def _pose(pose: str, random: np.random.Generator) -> Floats:
    if pose == "tipped":
        return tipped(random.uniform(50, 90), random)
    if pose == "tumbled":
        on_a_side = Rotation.from_euler(random.choice(["x", "y"]), random.choice([90, 180, 270]), degrees=True)
        return (on_a_side if random.random() < 0.5 else Rotation.random(random_state=random)).as_matrix()
    if pose == "stretched":
        stretch = np.diag(np.exp(random.uniform(-0.2, 0.2, 3)) * [-1, 1, 1])
        return tipped(random.choice([0, random.uniform(10, 35)]), random) @ stretch
    return np.eye(3)


def _graded_surface(source: Source) -> Surface:
    """With its faces in the order of the grades, which Blender's importers do not keep."""
    parts: Any = trimesh.load_scene(source.path, process=False, skip_materials=True).geometry.values()
    whole = Surface.joined([Surface(np.array(part.vertices), np.array(part.faces)) for part in parts])
    return Surface(whole.vertices[:, [0, 2, 1]] * [1, -1, 1], whole.triangles) if source.is_asset else whole


def _halved(thing: Thing) -> Thing:
    assert thing.looks
    looks = replace(thing.looks, tokens=thing.looks.tokens.astype(np.float16))
    return replace(thing, form=thing.form.astype(np.float16), looks=looks)
