"""Which way a thing faces. It is probed and pictured in its own frame, so turning it about Z changes nothing."""

import numpy as np

from ...arrays import Floats
from ...geometry.surface import Surface

# Below this difference between its two second moments, as a share of their sum, a footprint has no long axis.
_ROUND = 0.02
# Oblique, because most things are symmetric about one of their axes.
_AHEAD = np.exp(0.7j)


def own_frame(surface: Surface) -> Floats:
    """(3, 3): the rows are its short axis, its long axis and Z."""
    shares, flat = surface.face_areas / surface.face_areas.sum(), surface.vertices[:, :2] @ [1, 1j]
    corners = flat[surface.triangles.T]
    corners -= shares @ corners.mean(axis=0)
    centres, heights = corners.mean(axis=0), surface.face_centres[:, 2]
    # Exact for triangles, and so the same after subdividing them.
    points = np.r_[corners, [3 * centres]]
    oblong, spread = (points**2 @ shares).sum(), (np.abs(points) ** 2 @ shares).sum()
    size = np.sqrt(spread / 12)
    # Towards its taller and more outlying end. Where it has none, the first triangle decides.
    lean = (
        shares * (heights - shares @ heights + np.abs(centres)) @ centres / size + 1e-3 * centres[np.argmax(shares > 0)]
    )
    if np.abs(oblong) > _ROUND * spread:
        axes = np.sqrt(-oblong) * np.array([1, -1])
    else:  # Its furthest corners are as a square's are, half a right angle from its axes.
        radii = np.abs(corners) * (shares > 0)
        axes = corners[radii >= 0.999 * radii.max()] * np.exp(0.25j * np.pi)
    heading = np.angle(axes[np.argmax((axes * _AHEAD * np.conj(lean)).real)])
    return np.array([[np.cos(heading), np.sin(heading), 0], [-np.sin(heading), np.cos(heading), 0], [0, 0, 1]])
