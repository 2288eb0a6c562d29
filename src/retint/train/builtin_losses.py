"""What the built-in design learns beside its mean color: boldness, odds and following hints."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from retint.methods.builtin.spread import spread

MOST_HINTS = 120
SCORED_CELLS = 512
STROKE_SHARE = 0.25


def log_error(chroma: Tensor, truth: Tensor) -> Tensor:
    """Mean over pictures of the log squared error: each counts in decibels, dull or vivid."""
    return ((chroma - truth).square().flatten(1).mean(1) + 2).log().mean()


def colorfulness(chroma: Tensor) -> Tensor:
    """Hasler and Süsstrunk's measure of each picture, on opponent axes linearized about gray."""
    a, b = chroma.flatten(2).unbind(1)
    opponents = torch.stack([2.3 * a + 0.7 * b, 0.6 * a + 2.0 * b], dim=1).abs()
    measure: Tensor = (opponents.var(2).sum(1) + 1).sqrt() + 0.3 * opponents.mean(2).norm(dim=1)
    return measure


def boldness_loss(bold: Tensor, truth: Tensor) -> Tensor:
    """Stay near the truth, but be as saturated as it is, cell by cell and as a whole.

    Where several hues are plausible this commits to the likeliest; where one is, as on skin, it
    leaves the mean alone.
    """
    strength, true_strength = ((c.square().sum(1) + 1).sqrt() for c in (bold, truth))
    dullness = (colorfulness(truth) - colorfulness(bold)).relu().mean()
    return log_error(bold, truth) + functional.l1_loss(strength, true_strength) / 15 + dullness / 25


def mixture_loss(mixture: Tensor, truth: Tensor) -> Tensor:
    """Negative log likelihood of the true chroma."""
    log_weights, a, b, deviations = mixture.chunk(4, dim=1)
    true_a, true_b = functional.avg_pool2d(truth, 2).chunk(2, dim=1)
    distances = ((a - true_a).square() + (b - true_b).square()) / (2 * deviations.square())
    return -(log_weights - distances - 2 * deviations.log()).logsumexp(1).mean()


def hint_loss(mean: Tensor, descriptors: Tensor, truth: Tensor, hints: int) -> Tensor:
    """The error left after `hints` true-color points, scattered or strung into strokes."""
    count = len(mean)
    places = torch.cat([_hint_places(count, hints), torch.rand(count, SCORED_CELLS, 2) * 2 - 1], 1)
    maps = torch.cat([truth - mean, descriptors], dim=1)
    sampled = functional.grid_sample(maps, places[:, None], "bilinear", "border", False)
    hinted, cells = sampled[:, :, 0].mT.tensor_split([hints], dim=1)
    light, change, _ = spread(
        cells[..., 2:],
        hinted[..., 2:],
        hinted[..., :2],
        torch.ones(count, hints, 1),
        torch.eye(hints),
        torch.linalg.solve,
        torch.cat,
    )
    return log_error(light + change, cells[..., :2])


def random_hint_count() -> int:
    return int(math.exp(torch.rand(()).item() * math.log(MOST_HINTS)))


def _hint_places(count: int, hints: int) -> Tensor:
    """Places (count, hints, 2) in -1..1, Gaussian about the center."""
    points = 0.55 * torch.randn(count, hints, 2)
    stroke, step = torch.arange(hints) // 5, torch.arange(hints)[:, None] % 5
    strokes = points[:, stroke] + 0.03 * step * torch.randn(count, hints, 2)[:, stroke]
    return torch.where(torch.rand(count, 1, 1) < STROKE_SHARE, strokes, points).clamp(-1, 1)
