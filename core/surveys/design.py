"""Drawing a survey's questions, and dealing them into batches."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from ..errors import SoftnessError, count_of
from ..labels.pairs import Answer, LabelSet
from .in_person import PAIRS_A_SHAPE
from .survey import BATCH, CONTROLS, QUALIFYING, Question, Survey, SurveyedShape, id_for
from .visibility import DIRECTIONS, PairFinder, VisiblePair

_FEWEST_A_SHAPE = 3 * PAIRS_A_SHAPE


@dataclass(frozen=True, eq=False)
class _Known:
    """One of the artist's labels, with its softer end as A."""

    shape: int
    pair_views: list[VisiblePair]
    same: bool


def design(
    shapes: list[SurveyedShape], finders: Sequence[PairFinder], labels: Sequence[LabelSet], batches: int, seed: int
) -> Survey:
    """A survey of random pairs in batches, with the labels as controls. The same input and seed give the same one."""
    random, questions = np.random.default_rng(seed), list[Question]()
    known = _known(finders, labels, random)
    open_count = batches * (BATCH - CONTROLS)
    if len(shapes) > open_count:
        raise SoftnessError(f"{len(shapes)} shapes need {math.ceil(len(shapes) / (BATCH - CONTROLS))} batches or more")
    survey_id = id_for([shape.surface for shape in shapes], labels, batches, seed)

    def ask(shape: int, pair_view: VisiblePair, expected: str = "") -> str:
        # The letter keeps a spreadsheet from taking the id for a number.
        name = (
            "q" + hashlib.sha256(f"{survey_id} {len(questions)} {pair_view.points.tolist()}".encode()).hexdigest()[:10]
        )
        questions.append(
            Question(name, shape, pair_view.points.tolist(), DIRECTIONS[pair_view.view].tolist(), expected)
        )
        return name

    def check(label: _Known, turn: int, swapped: bool) -> str:
        pair_view = label.pair_views[turn % min(len(label.pair_views), 3)]
        return ask(label.shape, pair_view.swapped() if swapped else pair_view, "same" if label.same else "ab"[swapped])

    def checks(chosen: Sequence[_Known], turn: int) -> list[str]:
        """A and B are right equally often, so that one key cannot pass."""
        start = random.integers(2)
        ordered_first = sorted(chosen, key=lambda label: label.same)
        return random.permutation(
            [check(label, turn, bool((start + at) % 2)) for at, label in enumerate(ordered_first)]
        ).tolist()

    pools = []
    for index, (shape, finder) in enumerate(zip(shapes, finders, strict=True)):
        wanted = max(math.ceil(open_count / len(shapes)), _FEWEST_A_SHAPE)
        if len(pair_views := finder.random_pairs(wanted, random)) < wanted:
            raise SoftnessError(f"Too little of {shape.name} can be seen to ask about")
        pools.append([ask(index, pair_view) for pair_view in pair_views])
    # Shapes take turns, so each batch has an equal share of each.
    shuffled_pools = [pools[index] for index in random.permutation(len(pools))]
    dealt = (name for row in zip(*shuffled_pools, strict=False) for name in row)

    qualifying = checks(known[:QUALIFYING], 1)
    controls: Iterator[_Known] = cycle(known[QUALIFYING:] if len(known) >= QUALIFYING + CONTROLS else known)
    made = []
    for turn in range(batches):
        batch = [*islice(dealt, BATCH - CONTROLS), *checks(list(islice(controls, CONTROLS)), turn)]
        made.append(random.permutation(batch).tolist())
    return Survey(survey_id, shapes, questions, qualifying, made)


def _known(finders: Sequence[PairFinder], labels: Sequence[LabelSet], random: np.random.Generator) -> list[_Known]:
    ordered, same = list[_Known](), list[_Known]()
    for shape, (finder, given) in enumerate(zip(finders, labels, strict=True)):
        ends = np.where((given.answers == Answer.B)[:, None, None], given.ends[:, ::-1], given.ends)
        for pair_views, answer in zip(finder.known_pairs(ends) if len(ends) else [], given.answers, strict=True):
            if pair_views:
                (same if answer == Answer.SAME else ordered).append(_Known(shape, pair_views, answer == Answer.SAME))
    # People disagree most about what is the same, so those labels only fill up, and never so far that one key passes.
    missing = max(0, CONTROLS - len(ordered))
    known = [ordered[index] for index in random.permutation(len(ordered))] + same[: min(2, missing)]
    if len(known) < CONTROLS:
        raise SoftnessError(
            f"A survey needs {CONTROLS} of your own labels as controls: at least 3 that say A or B, and each with"
            f" both ends in view at once. The shapes have {count_of(len(known), 'such label')}"
        )
    return known
