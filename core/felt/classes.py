"""The maker's limits and treatments, for another number of classes."""

from collections.abc import Sequence

import numpy as np


def for_class_count(limits: Sequence[float], treatments: Sequence[str], count: int) -> tuple[list[float], list[str]]:
    """The limits and treatments for `count` classes, such that each softness keeps its treatment if it can.

    Either may be empty, and then stays so.
    """
    had = len(limits) + 1 if limits else len(treatments)
    if len(treatments) not in (0, had):
        return for_class_count(limits, (), count)[0], for_class_count((), treatments, count)[1]
    if not had:
        return [], []
    bounds, names = [0.0, *(limits or np.arange(1, had) / had), 1.0], list(treatments)
    while len(bounds) <= count:
        widest = int(np.diff(bounds).argmax())
        bounds.insert(widest + 1, round((bounds[widest] + bounds[widest + 1]) / 2, 3))
        names[widest:widest] = names[widest : widest + 1]
    while len(bounds) > count + 1:
        widths = np.diff(bounds)
        # A class that is treated as the next one goes first. The hardest and the softest stay.
        twins = [index for index in range(1, len(names)) if names[index - 1] == names[index]]
        going = twins[0] if twins else 1 + int(widths[1:-1].argmin())
        joins_harder = twins or widths[going - 1] <= widths[going + 1]
        del bounds[going if joins_harder else going + 1]
        del names[going : going + 1]
    return [float(bound) for bound in bounds[1:-1]] if limits else [], names
