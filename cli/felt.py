"""The felt command."""

from argparse import Namespace

from ..core.felt.settings import FeltSettings
from ..core.labels.label import label_set
from .inputs import cache_for, with_labels
from .running import run_task, warn


def felt(options: Namespace) -> None:
    width, height = options.sheet
    settings = FeltSettings(
        options.thickness, options.length, width, height, options.kerf, options.classes, options.scale
    )
    ((file, labels),) = with_labels([options.input], options, every_file=True)
    outcome, *notes = run_task(
        "felt",
        shape=file.upright,
        labels=label_set(file.upright, labels),
        model=options.model,
        mm_per_unit=file.mm_per_unit,
        settings=settings,
        directory=options.out,
        cache=cache_for(labels),
    )
    print(outcome)
    for note in notes:
        warn(note)
