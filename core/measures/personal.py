"""A personal measure: a field, and one artist's linear head on it that holds on any shape.

It remembers what it needs of each label, so labels from further files can be added at any time.
"""

from collections.abc import Collection, Sequence
from typing import Self

import numpy as np

from ..arrays import Floats
from ..jobs.progress import Progress
from ..labels.pairs import Pairs
from .field.analysis import Analysis
from .field.measure import FieldExample, FieldMeasure
from .field.network import MEMBERS, TOP_GRADE, WIDTH
from .kinds import BUNDLED
from .model_file import read_model
from .rank_svm import RankSVM
from .score_range import within_0_and_1

_COLUMNS = 1 + MEMBERS * WIDTH
# How freely the field's own score, and then its embeddings, may be reweighted.
_SPREADS = np.r_[0.3, np.full(_COLUMNS - 1, 3.0)]
_C = 1.0


class PersonalMeasure(FieldMeasure):
    kind = "personal"
    weight_shapes = {
        **FieldMeasure.weight_shapes,
        "taste": (_COLUMNS,),
        # For each remembered label: the columns at its softer and harder end, whether they are the same, and its id.
        "label_ends": (-1, 2, _COLUMNS),
        "label_facts": (-1, 2),
    }

    @property
    def remembered_pairs(self) -> int:
        return len(self.weights["label_facts"])

    def at_probes(self, analysis: Analysis) -> tuple[Floats, Floats]:
        scores, confidence = super().at_probes(analysis)
        if not self.remembered_pairs:
            return scores, confidence
        # Pairs say nothing of the level, so the labelled points keep theirs on average.
        columns = _columns(self, analysis, scores) - self.weights["label_ends"].mean(axis=(0, 1))
        change = analysis.cloud.smoothed((columns @ self.weights["taste"])[None], 1.0)[0] / TOP_GRADE
        return within_0_and_1(scores + change, scores + change), confidence

    def without(self, ids: Collection[int]) -> Self:
        """The measure as if it had never learned the labels of those ids."""
        kept = ~np.isin(self.weights["label_facts"][:, 1], list(ids))
        return self._of_labels(self, self.weights["label_ends"][kept], self.weights["label_facts"][kept])

    @classmethod
    def fit(
        cls, examples: Sequence[FieldExample], pairs: Pairs, progress: Progress, start: FieldMeasure | None = None
    ) -> Self:
        earlier = (start or read_model(BUNDLED)[0]).weights
        field = FieldMeasure({name: earlier[name] for name in FieldMeasure.weight_shapes})
        at_points = []
        for example, _ in progress.each(examples):
            columns = _columns(field, example.analysis, field.at_probes(example.analysis)[0])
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
    def _of_labels(cls, field: FieldMeasure, ends: Floats, facts: Floats) -> Self:
        differences = (ends[:, 0] - ends[:, 1]).astype(float)
        taste = _SPREADS * RankSVM(differences * _SPREADS, facts[:, 0] > 0, _C, differences[:, 0]).minimise()
        return cls({**field.weights, "taste": taste, "label_ends": ends, "label_facts": facts})


def _columns(field: FieldMeasure, analysis: Analysis, scores: Floats) -> Floats:
    return np.column_stack([TOP_GRADE * scores, field.embeddings(analysis)])
