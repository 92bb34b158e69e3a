"""The felt command."""

from argparse import Namespace
from dataclasses import fields

from ..core.felt.folder import check_folder, write_export
from ..core.felt.settings import FeltSettings
from ..core.labels.label import label_set
from ..scene.felt.orders import order_for
from .inputs import with_labels
from .running import run_task, warn


def felt(options: Namespace) -> None:
    settings = FeltSettings(**{field.name: getattr(options, field.name) for field in fields(FeltSettings)})
    ((file, labels),) = with_labels([options.input], options, every_file=True)
    folder = options.out, file.shape, options.replace, "add --replace"
    check_folder(*folder)
    given = label_set(file.upright, labels)
    order, warnings = order_for(file.group, file.upright, file.turn, given, options.model, file.mm_per_unit, settings)
    files, (outcome, *notes) = run_task("felt", order=order)
    write_export(files, check_folder(*folder))
    print(f"Wrote {outcome} to {options.out}")
    for note in (*warnings, *notes):
        warn(note)
