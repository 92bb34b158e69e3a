"""The six distances, and the light that shapes are seen in."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    label: str
    description: str
    from_pictures: bool


METRICS = {
    "ssim": Metric("SSIM", "One minus the structural similarity of pictures from 8 sides", True),
    "imn": Metric("Picture Mean", "The mean difference in brightness of pictures from 8 sides, from 0 to 1", True),
    "irms": Metric("Picture RMS", "The root mean square difference in brightness of those pictures", True),
    "mmn": Metric("Surface Mean", "The mean distance from one surface to the other", False),
    "mrms": Metric("Surface RMS", "The root mean square distance from one surface to the other", False),
    "mhaus": Metric("Hausdorff", "The greatest distance from one surface to the other", False),
}

PIXELS = 400
# Phong's terms, for a light at the camera and a black background.
AMBIENT, DIFFUSE, SPECULAR, SHININESS = 0.15, 0.65, 0.2, 20
