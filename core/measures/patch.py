"""The paper's non-linear measure: a network on depth patches, averaged over the views that see a point.

torch trains it (patch_training.py). Scoring is numpy, so that painting works without torch.
"""

from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..arrays import Floats
from ..geometry.surface import Surface
from ..jobs.progress import Progress
from ..labels.pairs import Pairs
from .depth_patches import CHANNELS, DepthPatches, as_images, is_stand_in
from .measure import Scores
from .pointwise import Describer, Descriptors, PointwiseMeasure

# Two 3 x 3 convolutions with stride 2 take the 15 x 15 patches to 7 x 7 and 3 x 3.
WIDTHS = FIRST, SECOND, HIDDEN = 24, 48, 96
_CHUNK = 2048


class PatchMeasure(PointwiseMeasure):
    kind = "patch"
    weight_shapes = {
        "first.weight": (FIRST, CHANNELS, 3, 3),
        "first.bias": (FIRST,),
        "second.weight": (SECOND, FIRST, 3, 3),
        "second.bias": (SECOND,),
        "hidden.weight": (HIDDEN, SECOND * 3 * 3),
        "hidden.bias": (HIDDEN,),
        "out.weight": (1, HIDDEN),
    }

    @staticmethod
    def describer(surface: Surface) -> Describer:
        return DepthPatches(surface)

    @classmethod
    def fit_points(cls, descriptors: Descriptors, pairs: Pairs, progress: Progress) -> Self:
        from .patch_training import fit_network

        return cls(fit_network(descriptors, pairs, WIDTHS, progress))

    def score(self, descriptors: Descriptors) -> Scores:
        rows = descriptors.rows
        by_view = np.concatenate([self.forward(rows[start : start + _CHUNK]) for start in range(0, len(rows), _CHUNK)])
        values = descriptors.mean_by_point(by_view)
        # Confidence is how well the views agree, against the loss's margin of 1. One imagined view
        # that is a margin off keeps a point with a single view from counting as certain.
        squares = descriptors.mean_by_point((by_view - np.repeat(values, descriptors.counts)) ** 2)
        variance = squares + 1 / descriptors.counts
        return Scores(values, ~is_stand_in(rows)[descriptors.starts] / (1 + 4 * variance))

    def forward(self, rows: np.ndarray) -> Floats:
        """The network's output for each row."""
        layer = self._convolve("second", self._convolve("first", as_images(rows)))
        layer = layer.transpose(0, 3, 1, 2).reshape(len(rows), -1)
        layer = np.maximum(layer @ self.weights["hidden.weight"].T + self.weights["hidden.bias"], 0)
        return layer @ self.weights["out.weight"][0]

    def _convolve(self, name: str, images: Floats) -> Floats:
        # With channels last, each row of a window is one run of memory.
        windows = sliding_window_view(images, (1, 3, 3, images.shape[3]))[:, ::2, ::2, 0, 0]
        kernel = self.weights[f"{name}.weight"].transpose(2, 3, 1, 0)
        return np.maximum(np.tensordot(windows, kernel, 3) + self.weights[f"{name}.bias"], 0)
