"""Artists who answer by a rule, and how well a map agrees with them after each answer."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from softness.core.arrays import Bools, Floats, Ints
from softness.core.labels.pairs import Answer
from softness.core.measures.evaluation import accuracy_by_pair
from softness.core.teaching.posterior import BaseMap
from softness.core.teaching.questions import Questioner

# To the artist who feels for one spot, this little difference in softness is none.
_JUST_NOTICED = 0.05


@dataclass(frozen=True)
class Subject:
    """A shape of the benchmark, with the map of a measure that has not seen it."""

    base_map: BaseMap
    seen: Bools
    face_grades: Floats
    ordered: Ints  # (P, 2) vertices, the softer first


@dataclass(frozen=True)
class Artist:
    answer: Callable[[int, int], Answer | None]  # of two probes; None skips
    ordered: Ints  # the pairs of vertices that the map is scored on


def by_grades(subject: Subject, random: np.random.Generator, reverse: bool = False, slips: float = 0.0) -> Artist:
    """Skips where the grades cannot say. A slip is one of the two other answers."""
    low, high = subject.face_grades[subject.base_map.cloud.probes.faces].T

    def answer(a: int, b: int) -> Answer | None:
        if low[a] > high[b] or low[b] > high[a]:
            meant = Answer.A if (low[a] > high[b]) != reverse else Answer.B
        elif (low[a], high[a]) == (low[b], high[b]) and high[a] - low[a] < 4:
            meant = Answer.SAME
        else:
            return None
        return Answer((meant + random.integers(1, 3)) % 3) if random.random() < slips else meant

    return Artist(answer, subject.ordered[:, ::-1] if reverse else subject.ordered)


def by_distance(subject: Subject, random: np.random.Generator) -> Artist:
    """In the largest part, softness falls from 1 at a spot to 0 at the far end. All other parts are 0."""
    cloud = subject.base_map.cloud
    part = np.bincount(cloud.probes.parts, cloud.probes.shares).argmax()
    in_view = np.flatnonzero((cloud.probes.parts == part) & subject.seen.any(axis=1))
    spot, vertices = cloud.places[random.choice(in_view)], np.flatnonzero(cloud.vertex_parts == part)
    distances = np.linalg.norm(cloud.surface.vertices - spot, axis=1)
    reach = distances[vertices].max()
    at_probes = (cloud.probes.parts == part) * (1 - np.linalg.norm(cloud.places - spot, axis=1) / reach)

    def answer(a: int, b: int) -> Answer:
        gap = at_probes[a] - at_probes[b]
        return Answer.SAME if abs(gap) < _JUST_NOTICED else Answer.A if gap > 0 else Answer.B

    # Scored inside the part only, where the grades' easy contrast between parts is no help.
    pairs = vertices[KDTree(cloud.surface.vertices[vertices]).query(cloud.places[random.choice(in_view, (400, 2))])[1]]
    pairs = np.take_along_axis(pairs, np.argsort(distances[pairs], axis=1), axis=1)
    return Artist(answer, pairs[np.diff(distances[pairs])[:, 0] > _JUST_NOTICED * reach])


def session(subject: Subject, artist: Artist, answers: int, offered: bool) -> Floats:
    """The accuracy after 0, 1, ... questions. A skip uses one up. Vertices nearest to any asked point do not count."""
    base_map, questioner = subject.base_map, Questioner(subject.base_map, subject.seen)
    asked: list[int] = []
    answered: list[tuple[int, int, Answer]] = []
    gaps = []
    for _ in range(answers + 1):
        rows = np.array(answered, int).reshape(-1, 3)
        posterior = base_map.fit(base_map.cloud.places[rows[:, :2]], rows[:, 2])
        gaps.append(np.subtract(*posterior.at_vertices()[artist.ordered.T]))
        if len(gaps) <= answers and (question := questioner.best(posterior) if offered else questioner.any()):
            asked += [question.a, question.b]
            if (answer := artist.answer(question.a, question.b)) is not None:
                answered.append((question.a, question.b, answer))
            else:
                questioner.skip(question)
    vertices = base_map.cloud.surface.vertices
    nearest = vertices[KDTree(vertices).query(base_map.cloud.places[asked])[1]]
    untouched = (KDTree(nearest).query(vertices[artist.ordered])[0] > 0).all(axis=1)
    return (
        accuracy_by_pair(np.array(gaps)[:, untouched]).mean(axis=1) if untouched.any() else np.full(len(gaps), np.nan)
    )
