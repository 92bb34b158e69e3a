"""A rater who comes in person: random pairs on a few shapes, with controls among them."""

import hashlib
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ..errors import SoftnessError
from ..io.files import write_atomically
from ..io.manifest import locked
from .answers import IN_PERSON, RAW, RawAnswer, raw_bytes, read_raw
from .survey import CONTROLS, FORMAT, KEY, Question, Survey, read_survey

# The paper's: on each of five shapes, 15 pairs and a control. It rejects a rater who gets two controls wrong.
SHAPES_A_RATER, PAIRS_A_SHAPE, MOST_WRONG_IN_PERSON = 5, 15, 1


def questions_for(survey: Survey, session: str) -> list[Question]:
    """A rater's questions, shape by shape. The session's id is the seed, so they can be drawn again."""
    random = np.random.Generator(np.random.PCG64(list(session.encode())))

    def shuffled(questions: list[Question]) -> list[Question]:
        # Sorting by raw bits, as numpy promises those for good but not its permutations.
        return [questions[index] for index in np.argsort(random.bit_generator.random_raw(len(questions)))]

    checks = shuffled([survey.by_id[name] for batch in survey.batches for name in batch if survey.by_id[name].expected])
    # One label stands behind several controls.
    controls = list({frozenset(map(tuple, each.positions.tolist())): each for each in checks}.values())[:CONTROLS]
    pairs = shuffled([each for each in survey.questions if not each.expected])
    shapes = list(dict.fromkeys(each.shape for each in (*controls, *pairs)))[:SHAPES_A_RATER]
    asked = []
    for shape in shapes:
        own = [each for each in pairs if each.shape == shape][:PAIRS_A_SHAPE]
        asked += shuffled(own + [each for each in controls if each.shape == shape])
    return asked


class InPersonSession:
    """One rater's way through their questions. Each answer is saved as it is given."""

    def __init__(self, folder: Path, rater: str) -> None:
        self._folder, self.survey, self._rater = folder, read_survey(folder), " ".join(rater.split())
        if not self._rater:
            raise SoftnessError("Give the rater a name or a code")
        self._session = "p" + hashlib.sha256(self._rater.casefold().encode()).hexdigest()[:10]
        self.questions = questions_for(self.survey, self._session)
        answered = {each.picture for each in read_raw(folder, self.survey) if each.session == self._session}
        self.place = next(
            (at for at, each in enumerate(self.questions) if each.id not in answered), len(self.questions)
        )
        if self.finished:
            raise SoftnessError(f"{self._rater} has finished this survey. Give the next rater another name")

    @property
    def finished(self) -> bool:
        return self.place == len(self.questions)

    @property
    def question(self) -> Question:
        return self.questions[self.place]

    def answer(self, answer: str) -> None:
        """Save one of CHOICES as the answer, and go on to the next question."""
        now = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        given = RawAnswer(IN_PERSON, self._session, self._rater, self.question.id, answer, now)
        with locked(self._folder):
            FORMAT.check_id(self._folder / KEY, self.survey.id)
            earlier = read_raw(self._folder, self.survey)
            write_atomically({self._folder / RAW: raw_bytes(self._folder, [*earlier, given], len(earlier))})
        self.place += 1

    def back(self) -> None:
        """Go back one question, to answer it again."""
        self.place = max(self.place - 1, 0)
