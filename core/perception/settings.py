"""What the user chooses for a comparison, LODs, a palette and a study."""

from dataclasses import dataclass

from ..settings import SEED, Setting
from .metrics import METRICS

METRIC = Setting(
    "ssim",
    "Metric",
    "How distance is measured",
    choices={name: metric.description for name, metric in METRICS.items()},
    choice_labels={name: metric.label for name, metric in METRICS.items()},
)
PLACING = Setting(
    "automatic",
    "Placing",
    "Where the two shapes are when they are compared",
    choices={
        "automatic": "Where they stand if they overlap. Shapes that stand side by side are brought together",
        "unmoved": "Where they stand",
        "centred": "With the middles of their bounding boxes together",
    },
)
LODS = Setting(3, "LODs", "How many to make", (1, 12))
LIGHTEST_LOD = Setting(5.0, "Lightest", "The last one's share of the vertices", (0.01, 90), "percent")
LOD_DISTANCE = Setting[float | None](
    None,
    "Distance",
    "From 0 to 1 for pictures, and in the mesh's units for surfaces. Compare shows what is usual",
    (0, 1e12),
    suggested=0.02,
)
LEVELS = Setting(80, "Levels", "Simplifications of each shape", (8, 200))


@dataclass(frozen=True)
class StudyDesign:
    levels: int = LEVELS.as_field()
    trials: int = Setting(15, "Trials", "For each shape", (1, 500)).as_field()
    practice: int = Setting(2, "Practice", "For each shape; not scored", (0, 20)).as_field()
    seed: int = SEED.as_field()
