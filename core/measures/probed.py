"""Measures that score a shape's probes, and blend those over its surface."""

import os
import threading
from abc import abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from ..arrays import Floats, Ints, fitted
from ..fingerprint import checksum
from ..geometry.surface import Surface
from ..jobs.messages import read_message, write_message
from ..jobs.progress import SILENT, Progress
from .cloud import Cloud
from .measure import Measure, Scores

_MOST_CACHED = 128


class Analysed(Protocol):
    @property
    def cloud(self) -> Cloud: ...


@dataclass(frozen=True, eq=False)
class Probed:
    """A shape's analysis, and how to blend its probes at each labelled point."""

    analysis: Any
    nearest: Ints  # (N, K): the probes around each labelled point
    weights: Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class ProbeScores(Scores):
    """Each probe's score, confidence and deciding cue, and what else the same pass through the networks gave."""

    # (probe, K): the networks' last hidden layer. Like places on any shape get like rows.
    embeddings: Callable[[], Floats]


class ProbedMeasure(Measure[Probed]):
    """Its analysis of a shape holds no weights, so it is cached, and serves every measure of its version."""

    @classmethod
    @abstractmethod
    def analyse(cls, surface: Surface, progress: Progress = SILENT) -> Analysed:
        """The slow part of measuring."""

    @abstractmethod
    def at_probes(self, analysis: Any) -> ProbeScores:
        """Run the networks."""

    @property
    def absolute(self) -> bool:
        return bool(self.weights["absolute"][0])

    def sample(
        self, surface: Surface, others: Floats, progress: Progress = SILENT, cache: Path | None = None
    ) -> Scores:
        analysis = self.analysis_of(surface, progress.part(0, 0.8), cache)
        return self.blended(self.at_probes(analysis), analysis.cloud, others)

    def blended(self, scores: Scores, cloud: Cloud, others: Floats) -> Scores:
        """What `sample` gives, from the scores at the surface's probes."""
        cues = np.zeros((len(scores.values), 0)) if scores.cues is None else np.eye(scores.cues.max() + 1)[scores.cues]
        at_probes = np.column_stack([scores.values, scores.confidence, cues])
        blended = np.concatenate([cloud.to_probed_vertices @ at_probes, cloud.to_positions(others) @ at_probes])
        # A dense mesh's own vertices come last, as each only takes after one of the coarser copy.
        count = len(cloud.surface.vertices)
        rows = np.r_[np.arange(count) if cloud.merged is None else cloud.merged, count : len(blended)]
        values = blended[:, 0].clip(0, 1) if self.absolute else blended[:, 0]
        deciding = blended[:, 2:].argmax(axis=1).astype(np.int8)[rows] if cues.shape[1] else None
        return Scores(values[rows], blended[:, 1].clip(0, 1)[rows], deciding)

    @classmethod
    def analysis_of(cls, surface: Surface, progress: Progress, cache: Path | None) -> Analysed:
        """From the `cache` folder if it is there. The latest are kept, by the surface's digest."""
        if cache is None:
            return cls.analyse(surface, progress)
        # The digest alone is of single precision, in which a small edit far from the origin is none.
        offset = surface.vertices[:1]
        facts = (
            Surface(fitted(surface.vertices, offset.sum(axis=0), 1), surface.triangles).digest,
            offset.tolist(),
            cls.version,
        )
        name = checksum(repr((facts, surface.appearance and surface.appearance.digest)).encode())
        return _cached(cache / f"{name}.npz", lambda: cls.analyse(surface, progress))

    @classmethod
    def examine(cls, surface: Surface, positions: Floats) -> Probed:
        analysis = cls.analyse(surface)
        return Probed(analysis, *analysis.cloud.around(positions))

    def score_example(self, example: Probed) -> Floats:
        return (self.at_probes(example.analysis).values[example.nearest] * example.weights).sum(axis=1)


def _cached(path: Path, make: Callable[[], Analysed]) -> Analysed:
    with suppress(FileNotFoundError):
        return read_message(path)
    analysis = make()
    with suppress(OSError):  # A full disk is no reason not to paint.
        path.parent.mkdir(exist_ok=True)
        write_message(unfinished := path.with_stem(f"{os.getpid()} {threading.get_ident()}"), analysis)
        unfinished.replace(path)
        for old in sorted(path.parent.glob("*.npz"), key=lambda each: -each.stat().st_mtime)[_MOST_CACHED:]:
            old.unlink()
    return analysis
