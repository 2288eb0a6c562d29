"""The losses: what a network's raw output means, and how it is judged.

`colors` and `truth` are (N, channels, H, W) in a color space's unit cube.
"""

from collections.abc import Callable
from functools import partial

import torch
from scipy.ndimage import gaussian_filter
from torch import Tensor, nn
from torch.nn import functional

from retint.train.recipe import Loss

# Errors are counted in this share of the cube's side, ten ab units, so the losses are of one size.
ERROR_UNIT = 1 / 22


class Objective(nn.Module):
    """`channels` is the width of the raw output that it reads."""

    channels: int

    def calibrate(self, truth: Tensor) -> None:
        """Learn whatever is needed of the data's colors before training."""

    def colors(self, raw: Tensor) -> Tensor:
        return raw.sigmoid()

    def loss(self, raw: Tensor, gray: Tensor, truth: Tensor) -> Tensor:
        raise NotImplementedError


class Regression(Objective):
    def __init__(self, channels: int, distance: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.channels = channels
        self.distance = distance

    def loss(self, raw: Tensor, gray: Tensor, truth: Tensor) -> Tensor:
        return self.distance(self.colors(raw) / ERROR_UNIT, truth / ERROR_UNIT)


class Classification(Objective):
    """Zhang, Isola and Efros 2016: quantized colors, rare ones weighted up, annealed mean."""

    TEMPERATURE = 0.38
    centers: Tensor
    weights: Tensor

    def __init__(self, channels: int) -> None:
        super().__init__()
        # The paper's bins are ten ab units wide; RGB gets about as many bins.
        self.side = 22 if channels == 2 else 8
        self.channels = self.side**channels
        ticks = (torch.arange(self.side) + 0.5) / self.side
        self.register_buffer("centers", torch.cartesian_prod(*[ticks] * channels))
        self.register_buffer("weights", torch.ones(self.channels))

    def calibrate(self, truth: Tensor) -> None:
        counts = torch.bincount(self._bins(truth).flatten(), minlength=self.channels).double()
        grid = counts.cpu().reshape([self.side] * truth.shape[1]).numpy()
        prior = torch.from_numpy(gaussian_filter(grid, 0.5)).flatten() / grid.sum()
        weights = 1 / (prior + 1 / (prior > 0).sum())
        self.weights.copy_(weights / (weights * prior).sum())

    def colors(self, raw: Tensor) -> Tensor:
        odds = (raw.permute(0, 2, 3, 1) / self.TEMPERATURE).softmax(-1)
        return (odds @ self.centers).permute(0, 3, 1, 2)

    def loss(self, raw: Tensor, gray: Tensor, truth: Tensor) -> Tensor:
        """Cross entropy against soft labels, which the bins around each color share."""
        cells = truth.permute(0, 2, 3, 1).flatten(0, 2)
        corners = torch.cartesian_prod(*[torch.tensor([-0.5, 0.5])] * truth.shape[1]).to(cells)
        near = self._bins((cells[:, None] + corners / self.side).mT)
        distances = ((self.centers[near] - cells[:, None]) * self.side).square().sum(-1)
        log_odds = raw.permute(0, 2, 3, 1).flatten(0, 2).log_softmax(-1).gather(1, near)
        entropy = -((-2 * distances).softmax(-1) * log_odds).sum(-1)
        return (self.weights[self._bins(cells)] * entropy).mean()

    def _bins(self, colors: Tensor) -> Tensor:
        """The bin of each color, whose channels lie along axis 1."""
        bins = torch.zeros_like(colors[:, 0], dtype=torch.long)
        for channel in colors.unbind(1):
            bins = bins * self.side + (channel * self.side).long().clamp(0, self.side - 1)
        return bins


class Adversarial(Regression):
    """Isola et al. 2017 (pix2pix): L1, and a critic that judges patches.

    The loss is the sum of the two players' losses, each reaching only its own weights.
    """

    # The paper's 100 × L1 on -1..1, restated in this module's units.
    CRITIC_WEIGHT = 1 / (200 * ERROR_UNIT)

    def __init__(self, channels: int) -> None:
        super().__init__(channels, functional.l1_loss)
        self.critic = nn.Sequential(
            nn.Conv2d(1 + channels, 32, 4, 2, 1),
            nn.LeakyReLU(0.2),
            nn.Conv2d(32, 64, 4, 2, 1),
            nn.GroupNorm(1, 64),
            nn.LeakyReLU(0.2),
            nn.Conv2d(64, 1, 4, 1, 1),
        )

    def loss(self, raw: Tensor, gray: Tensor, truth: Tensor) -> Tensor:
        fake, real = (4 * torch.cat([gray, c], dim=1) - 2 for c in (self.colors(raw), truth))
        caught = functional.softplus(self.critic(fake.detach())).mean()
        critic = (caught + functional.softplus(-self.critic(real)).mean()) / 2
        frozen = {name: weight.detach() for name, weight in self.critic.named_parameters()}
        fooling = functional.softplus(-torch.func.functional_call(self.critic, frozen, fake)).mean()
        return super().loss(raw, gray, truth) + self.CRITIC_WEIGHT * (fooling + critic)


OBJECTIVES: dict[Loss, Callable[[int], Objective]] = {
    Loss.MSE: partial(Regression, distance=functional.mse_loss),
    Loss.L1: partial(Regression, distance=functional.l1_loss),
    Loss.HUBER: partial(Regression, distance=functional.huber_loss),
    Loss.CLASSIFICATION: Classification,
    Loss.GAN: Adversarial,
}
