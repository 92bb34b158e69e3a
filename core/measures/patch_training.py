"""Training the patch network with torch."""

import numpy as np
import torch
from torch import nn

from ..arrays import Floats, Ints
from ..jobs.progress import Progress
from ..labels.pairs import Pairs
from .depth_patches import CHANNELS, as_images
from .pointwise import Descriptors
from .rank_svm import residuals

_PAIRS_A_STEP = 64
_VIEWS_A_POINT = 3
_EPOCHS, _FEWEST_STEPS, _MOST_STEPS = 24, 250, 8000
_LEARNING_RATE = 2e-3
# C times the number of pairs. The loss divided by this is the mean over pairs plus a weight decay.
_STRENGTH = 1000


class PatchNetwork(nn.Module):
    """Two convolutions and a hidden layer of those widths: (R, SIDE, SIDE, CHANNELS) images in, (R,) scores out."""

    def __init__(self, first: int, second: int, hidden: int) -> None:
        super().__init__()
        self.first = nn.Conv2d(CHANNELS, first, 3, stride=2)
        self.second = nn.Conv2d(first, second, 3, stride=2)
        self.hidden = nn.Linear(second * 3 * 3, hidden)
        self.out = nn.Linear(hidden, 1, bias=False)  # A bias would cancel in every gap.

    def forward(self, images: torch.Tensor) -> torch.Tensor:
        layer = self.second(self.first(images.permute(0, 3, 1, 2)).relu()).relu()
        return self.out(self.hidden(layer.flatten(1)).relu())[:, 0]

    def arrays(self) -> dict[str, Floats]:
        """The weights, as a PatchMeasure takes them."""
        return {name: tensor.numpy() for name, tensor in self.state_dict().items()}


def fit_network(
    descriptors: Descriptors, pairs: Pairs, widths: tuple[int, int, int], progress: Progress
) -> dict[str, Floats]:
    """The weights of a PatchNetwork that is trained from scratch on the pairs."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    network = PatchNetwork(*widths)
    steps = int(np.clip(_EPOCHS * len(pairs) / _PAIRS_A_STEP, _FEWEST_STEPS, _MOST_STEPS))
    optimiser = torch.optim.Adam(network.parameters(), weight_decay=1 / _STRENGTH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _LEARNING_RATE, total_steps=steps)
    for step in range(steps):
        batch = pairs[random.integers(len(pairs), size=_PAIRS_A_STEP)]
        images = as_images(descriptors.rows[_some_views(descriptors, batch.points.ravel(), random)])
        mirrored = random.random(len(images)) < 0.5
        images[mirrored] = images[mirrored, :, ::-1]
        softer, harder = network(torch.from_numpy(images)).reshape(-1, 2, _VIEWS_A_POINT).mean(dim=2).T
        loss = residuals(softer - harder, torch.from_numpy(batch.same)).square().mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        progress.report(step / steps)
    return network.arrays()


def _some_views(descriptors: Descriptors, points: Ints, random: np.random.Generator) -> Ints:
    """For each point, rows spread evenly over its views. Their mean estimates the mean of all."""
    along = (random.random((len(points), 1)) + np.arange(_VIEWS_A_POINT)) / _VIEWS_A_POINT
    return (descriptors.starts[points, None] + (along * descriptors.counts[points, None]).astype(int)).ravel()
