"""What the user chooses for a survey."""

from ..settings import Setting
from . import survey

BATCHES = Setting(2, "Batches", f"Of {survey.BATCH} pictures each", (1, 40))
BASE_URL = Setting("", "Pictures at", "The https:// address to which you upload the survey's pictures")
MOST_WRONG = Setting(
    survey.MOST_WRONG,
    "Controls Allowed Wrong",
    "A batch with more of its five controls wrong is rejected. Import and Tally save it in the survey",
    (0, survey.CONTROLS),
)
