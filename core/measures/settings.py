"""What the user chooses for measuring and for training."""

from ..geometry.appearance import FORM, LOOKS, MATERIALS, NAMES
from ..settings import Setting
from .kinds import KINDS

MEASURE = Setting(
    "field", "Measure", "The kind of measure to train", choices={name: kind.summary for name, kind in KINDS.items()}
)
FROM_SCRATCH = Setting(False, "From Scratch", "Start Field from random weights, or Personal without its earlier labels")

# By cue: whether the bundled measure, and those that are trained from it, go by it.
USE_CUE = {
    FORM: Setting(True, "Form", "Go by the geometry"),
    MATERIALS: Setting(True, "Materials", "Go by colours, textures, roughness, metal, transmission, alpha and sheen"),
    NAMES: Setting(True, "Names", "Go by the names of objects, materials and images"),
    LOOKS: Setting(True, "Looks", "Go by pictures of the shape, which tell a teddy bear from a statue"),
}
