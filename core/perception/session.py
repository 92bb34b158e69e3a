"""One participant working through a study."""

import time
from pathlib import Path

import numpy as np

from ..errors import SoftnessError
from .answers import Choice, participant_called, record
from .study import Trial, read_study


class StudySession:
    """One participant's way through a study's trials, from the first that they have not answered."""

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self.study = folder, read_study(folder)
        self.participant = participant_called(name, folder, self.study)
        self._begin_next()

    @property
    def finished(self) -> bool:
        return len(self.participant.choices) == len(self.study.trials)

    @property
    def trial(self) -> Trial:
        return self.study.trials[self._index]

    @property
    def title(self) -> str:
        alike = [index for index, trial in enumerate(self.study.trials) if trial.practice == self.trial.practice]
        return f"{'Practice' if self.trial.practice else 'Trial'} {alike.index(self._index) + 1} of {len(alike)}"

    @property
    def level(self) -> int:
        """The level that the slider stands at."""
        return self._from_left[int(np.searchsorted(self._borders[1:-1], self.slider))]

    def slide_to(self, slider: float) -> None:
        """Move the slider, which goes from 0 on the left to 1."""
        self.slider, self.touched = float(np.clip(slider, 0, 1)), True

    def step(self, towards_right: int) -> None:
        """Move the slider by that many levels."""
        place = int(np.clip(self._from_left.index(self.level) + towards_right, 0, len(self._from_left) - 1))
        self.slide_to(self._borders[place : place + 2].mean())

    def accept(self) -> None:
        """Save the slider's level as the answer, and go on to the next trial."""
        if not self.touched:
            raise SoftnessError("Move the slider first")
        choice = Choice(self.level, time.monotonic() - self._since)
        self.participant = record(self._folder, self.study, self.participant, self._index, choice)
        if not self.finished:
            self._begin_next()

    def _begin_next(self) -> None:
        self._index = min(set(range(len(self.study.trials))) - set(self.participant.choices))
        self._from_left = self.trial.choices[:: 1 if self.trial.left < self.trial.right else -1]
        # The slider starts anywhere and its scale is bent, so that neither its middle nor its start is a hint.
        random = np.random.default_rng([self._index, *self.participant.session.encode()])
        even = np.linspace(0, 1, len(self._from_left) + 1)
        self._borders = even + random.uniform(-0.7, 0.7) * even * (1 - even)
        self.slider, self.touched, self._since = float(random.uniform()), False, time.monotonic()
