"""Marks the skin in training pictures, from what the skin head sees and from their true color."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from retint.methods.builtin.heads import OTHER, Heads, people_logits, skin_logits

# A square of the ab plane, in bins of this side.
BINS, BIN_SIDE, LEAST_AB = 40, 3.0, -36.0
# The skin of the other pictures counts as this many of a picture's own cells.
BORROWED_CELLS = 15
# The most that color can say against skin and for it, in log odds.
AGAINST, FOR = 1.5, 4.0


def skin_and_people(tokens: Tensor, heads: Heads) -> tuple[Tensor, Tensor]:
    """The probabilities (N, 1, H, W) of skin and of any part of a person, in square pictures."""
    count, side = len(tokens), math.isqrt(tokens.shape[1] - 1)
    features = tokens[:, 1:].reshape(count * side, side, -1)
    weights = {name: torch.as_tensor(part).to(tokens) for name, part in heads.load().items()}
    skin = skin_logits(features, weights).sigmoid().unflatten(0, (count, 1, -1))
    people = 1 - people_logits(features, weights).softmax(-1)[..., OTHER]
    people = functional.interpolate(
        people.view(count, 1, side, -1), skin.shape[2:], mode="bilinear"
    )
    return skin, people


def likely_skin(seen: Tensor, truth: Tensor) -> Tensor:
    """Update the head's probabilities (N, 1, H, W) by Bayes's rule, with the true chroma.

    The head doubts small faces and shadowed limbs, but they share the color of the skin that it is
    sure of in the same picture.
    """
    a, b = ((truth - LEAST_AB) / BIN_SIDE).round().clamp(0, BINS - 1).long().flatten(2).unbind(1)
    bins = a * BINS + b
    own = _histogram(bins, seen.square())
    borrowed = BORROWED_CELLS * _shares(_shares(own, BORROWED_CELLS).sum(0, keepdim=True))
    skin, rest = _shares(own + borrowed), _shares(_histogram(bins, 1 - seen))
    evidence = ((skin + 1e-4) / (rest + 1e-4)).log().gather(1, bins).view_as(seen)
    evidence = torch.minimum(evidence, FOR * _could_be_skin(truth)).clamp(min=-AGAINST)
    nearby = functional.avg_pool2d(seen, 3, 1, 1, count_include_pad=False)
    return (((seen + nearby) / 2).logit(1e-4) + evidence).sigmoid()


def _could_be_skin(chroma: Tensor) -> Tensor:
    """A warm hue, and not the fringe of something redder, which passes through skin's colors."""
    a, b = chroma.chunk(2, dim=1)
    fringe = functional.max_pool2d(a, 3, 1, 1) > a + 8
    return (a > 2) & (a < 35) & (b > 0) & (b < 3 * a) & ~fringe


def _histogram(bins: Tensor, weights: Tensor) -> Tensor:
    """Each picture's `weights` summed by bin and smoothed: (N, BINS²)."""
    counts = torch.zeros(len(bins), BINS * BINS).scatter_add(1, bins, weights.flatten(1))
    ticks = torch.arange(BINS)
    blur = (-((ticks[:, None] - ticks) ** 2) / 2).softmax(1)
    return (blur @ counts.view(-1, BINS, BINS) @ blur.T).flatten(1)


def _shares(counts: Tensor, unseen: float = 1e-6) -> Tensor:
    return counts / (counts.sum(1, keepdim=True) + unseen)
