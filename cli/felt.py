"""The felt command."""

from argparse import Namespace

from ..core.felt.folder import felt_set
from ..core.felt.jobs import felt_files
from ..core.felt.settings import FeltSettings
from ..core.labels.label import label_set
from ..scene.felt.orders import order_for
from ..scene.jobs.job import Job
from .inputs import with_labels
from .options import destination, read_settings
from .running import wait_for, warn


def felt(options: Namespace) -> None:
    """`softness felt`: write one input's cut files, plan and guide."""
    settings = read_settings(FeltSettings, options)
    to = destination(options, options.out)
    to.check(felt_set(to.folder, options.input.stem))
    ((file, labels),) = with_labels([options.input], options, every_file=True)
    given = label_set(file.upright, labels)
    order, warnings = order_for(file.group, file.upright, given, options.model, file.mm_per_unit, settings)
    files, outcome, notes = wait_for(Job(felt_files, order))
    to.write(felt_set(to.folder, options.input.stem).holding(files))
    print(f"Wrote {outcome} to {options.out}")
    for note in (*warnings, *notes):
        warn(note)
