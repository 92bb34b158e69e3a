"""Drawing a survey's questions, and dealing them into batches."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice

import numpy as np

from ..errors import SoftnessError, count_of
from ..labels.pairs import Answer, LabelSet
from .in_person import PAIRS_A_SHAPE
from .survey import BATCH, CONTROLS, QUALIFYING, Question, Survey, SurveyedShape, id_for
from .visibility import DIRECTIONS, Sight, Spotter

_FEWEST_A_SHAPE = 3 * PAIRS_A_SHAPE


@dataclass(frozen=True, eq=False)
class _Known:
    """One of the artist's labels, with its softer end as A."""

    shape: int
    sights: list[Sight]
    same: bool


def design(
    shapes: list[SurveyedShape], spotters: Sequence[Spotter], labels: Sequence[LabelSet], batches: int, seed: int
) -> Survey:
    """The same shapes, labels and seed give the same survey."""
    random, questions = np.random.default_rng(seed), list[Question]()
    known = _known(spotters, labels, random)
    if len(shapes) > (open_count := batches * (BATCH - CONTROLS)):
        raise SoftnessError(f"{len(shapes)} shapes need {-(-len(shapes) // (BATCH - CONTROLS))} batches or more")
    survey_id = id_for([shape.surface for shape in shapes], labels, batches, seed)

    def ask(shape: int, sight: Sight, expected: str = "") -> str:
        # The letter keeps a spreadsheet from taking the id for a number.
        name = "q" + hashlib.sha256(f"{survey_id} {len(questions)} {sight.points.tolist()}".encode()).hexdigest()[:10]
        questions.append(Question(name, shape, sight.points.tolist(), DIRECTIONS[sight.view].tolist(), expected))
        return name

    def check(label: _Known, turn: int, swapped: bool) -> str:
        sight = label.sights[turn % min(len(label.sights), 3)]
        return ask(label.shape, sight.swapped() if swapped else sight, "same" if label.same else "ab"[swapped])

    def checks(chosen: Sequence[_Known], turn: int) -> list[str]:
        """A and B are right equally often, so that one key cannot pass."""
        start = random.integers(2)
        ordered_first = sorted(chosen, key=lambda label: label.same)
        return random.permutation(
            [check(label, turn, bool((start + at) % 2)) for at, label in enumerate(ordered_first)]
        ).tolist()

    pools = []
    for index, (shape, spotter) in enumerate(zip(shapes, spotters, strict=True)):
        wanted = max(-(-open_count // len(shapes)), _FEWEST_A_SHAPE)
        if len(sights := spotter.random_pairs(wanted, random)) < wanted:
            raise SoftnessError(f"Too little of {shape.name} can be seen to ask about")
        pools.append([ask(index, sight) for sight in sights])
    # Shapes take turns, so each batch has an equal share of each.
    dealt = iter(
        name for row in zip(*(pools[index] for index in random.permutation(len(pools))), strict=False) for name in row
    )

    qualifying = checks(known[:QUALIFYING], 1)
    controls: Iterator[_Known] = cycle(known[QUALIFYING:] if len(known) >= QUALIFYING + CONTROLS else known)
    made = [
        random.permutation([*islice(dealt, BATCH - CONTROLS), *checks(list(islice(controls, CONTROLS)), turn)]).tolist()
        for turn in range(batches)
    ]
    return Survey(survey_id, shapes, questions, qualifying, made)


def _known(spotters: Sequence[Spotter], labels: Sequence[LabelSet], random: np.random.Generator) -> list[_Known]:
    ordered, same = list[_Known](), list[_Known]()
    for shape, (spotter, given) in enumerate(zip(spotters, labels, strict=True)):
        ends = np.where((given.answers == Answer.B)[:, None, None], given.ends[:, ::-1], given.ends)
        for sights, answer in zip(spotter.known_pairs(ends) if len(ends) else [], given.answers, strict=True):
            if sights:
                (same if answer == Answer.SAME else ordered).append(_Known(shape, sights, answer == Answer.SAME))
    # People disagree most about what is the same, so those labels only fill up, and never so far that one key passes.
    known = [ordered[index] for index in random.permutation(len(ordered))] + same[
        : min(2, max(0, CONTROLS - len(ordered)))
    ]
    if len(known) < CONTROLS:
        raise SoftnessError(
            f"A survey needs {CONTROLS} of your own labels as controls: at least 3 that say A or B, and each with"
            f" both ends in view at once. The shapes have {count_of(len(known), 'such label')}"
        )
    return known
