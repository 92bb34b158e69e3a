"""A personal measure: a field, and one artist's linear head on it that holds on any shape.

It remembers what it needs of each label, so labels from further files can be added at any time.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import ClassVar, Self

import numpy as np

from ..arrays import Floats
from ..geometry.surface import Surface
from ..jobs.progress import SILENT, Progress
from ..labels.pairs import Pairs
from .field import network, version_1
from .field.measure import FieldMeasure
from .field.network import TOP_GRADE
from .kinds import BUNDLED
from .model_file import read_model
from .probed import Analysed, Probed, ProbedMeasure, ProbeScores
from .rank_svm import RankSVM
from .score_range import within_0_and_1

# How freely the field's own score, and then its embeddings, may be reweighted.
_SCORE_SPREAD, _EMBEDDING_SPREAD = 0.3, 3.0
_C = 1.0


def _weight_shapes(field: type[ProbedMeasure], embeddings: int) -> dict[str, tuple[int, ...]]:
    return {
        **field.weight_shapes,
        "taste": (1 + embeddings,),
        # For each remembered label: the columns at its softer and harder end, whether they are the same, and its id.
        "label_ends": (-1, 2, 1 + embeddings),
        "label_facts": (-1, 2),
    }


class PersonalMeasure(ProbedMeasure):
    kind, version = "personal", FieldMeasure.version
    field_class: ClassVar[type[ProbedMeasure]] = FieldMeasure
    weight_shapes = _weight_shapes(FieldMeasure, network.GRADERS * network.WIDTH)

    @classmethod
    def analyse(cls, surface: Surface, progress: Progress = SILENT) -> Analysed:
        return cls.field_class.analyse(surface, progress)

    @property
    def remembered_pairs(self) -> int:
        return len(self.weights["label_facts"])

    def at_probes(self, analysis: Analysed) -> ProbeScores:
        plain = self.field_class(self.weights).at_probes(analysis)
        if not self.remembered_pairs:
            return plain
        scores = plain.values
        # Pairs say nothing of the level, so the labelled points keep theirs on average.
        columns = _columns(plain) - self.weights["label_ends"].mean(axis=(0, 1))
        change = analysis.cloud.smoothed((columns @ self.weights["taste"])[None], 1.0)[0] / TOP_GRADE
        return replace(plain, values=within_0_and_1(scores + change, scores + change))

    def without(self, ids: Collection[int]) -> Self:
        """The measure as if it had never learned the labels of those ids."""
        kept = ~np.isin(self.weights["label_facts"][:, 1], list(ids))
        return self._of_labels(self, self.weights["label_ends"][kept], self.weights["label_facts"][kept])

    @classmethod
    def fit(
        cls, examples: Sequence[Probed], pairs: Pairs, progress: Progress, start: ProbedMeasure | None = None
    ) -> Self:
        earlier = (start or read_model(BUNDLED)[0]).weights
        field = cls.field_class({name: earlier[name] for name in cls.field_class.weight_shapes})
        at_points = []
        for example, _ in progress.each(examples):
            columns = _columns(field.at_probes(example.analysis))
            at_points.append(np.einsum("nk,nkc->nc", example.weights, columns[example.nearest]))
        ends = np.concatenate(at_points)[pairs.points].astype(np.float32)
        facts = np.column_stack([pairs.same, pairs.ids]).astype(float)

        if "label_facts" in earlier:
            # A label that is there already, by its id or its two points, gives way to the new answer.
            new_points = {frozenset(end.tobytes() for end in pair) for pair in ends}
            kept = np.array(
                [frozenset(end.tobytes() for end in pair) not in new_points for pair in earlier["label_ends"]], bool
            )
            kept &= ~np.isin(earlier["label_facts"][:, 1], pairs.ids[pairs.ids > 0])
            ends = np.concatenate([earlier["label_ends"][kept], ends])
            facts = np.concatenate([earlier["label_facts"][kept], facts])
        return cls._of_labels(field, ends, facts)

    @classmethod
    def _of_labels(cls, field: ProbedMeasure, ends: Floats, facts: Floats) -> Self:
        differences = (ends[:, 0] - ends[:, 1]).astype(float)
        spreads = np.r_[_SCORE_SPREAD, np.full(ends.shape[2] - 1, _EMBEDDING_SPREAD)]
        taste = spreads * RankSVM(differences * spreads, facts[:, 0] > 0, _C, differences[:, 0]).minimise()
        return cls({**field.weights, "taste": taste, "label_ends": ends, "label_facts": facts})


class PersonalMeasure1(PersonalMeasure):
    """One of Softness 0.1.0, on that version's field."""

    version, field_class = 1, version_1.FieldMeasure1
    weight_shapes = _weight_shapes(field_class, version_1.MEMBERS * version_1.WIDTH)


def _columns(scores: ProbeScores) -> Floats:
    return np.column_stack([TOP_GRADE * scores.values, scores.embeddings()])
