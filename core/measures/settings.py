"""What the user chooses for a training."""

from ..settings import Setting
from .kinds import KINDS

MEASURE = Setting(
    "field", "Measure", "The kind of measure to train", choices={name: kind.summary for name, kind in KINDS.items()}
)
FROM_SCRATCH = Setting(False, "From Scratch", "Start Field from random weights, or Personal without its earlier labels")
