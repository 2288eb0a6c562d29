"""Narrows a detector's box to the object in it, with the built-in encoder's features."""

from dataclasses import dataclass

import cv2
import numpy as np

from retint.color.enlarge import enlarge
from retint.color.lab import Floats
from retint.color.pixels import Shape, resize
from retint.guidance.swatches import Box, box_slices
from retint.methods.builtin.heads import CLOTHES
from retint.methods.builtin.method import BUILTIN

# The surroundings seen on each side, as a share of the box.
MARGIN = 0.25
TOKENS = 400
# How sharply a patch prefers the patches most like it.
SHARPNESS = 12.0
ROUNDS = 4
# The share of a typical patch's votes that makes a patch belong, and the band of doubt around it.
MAJORITIES, DOUBT = (0.55, 0.45, 0.35, 0.25), 0.5
LEAST_SPAN, MOST_FILL = 0.85, 0.78


@dataclass(frozen=True)
class Thing:
    """An object's box, and the boxes of other things that lie on it. Of a `person`, the clothes."""

    box: Box
    covers: tuple[Box, ...] = ()
    person: bool = False


def outline(lightness: Floats, thing: Thing) -> Floats:
    """How surely each pixel (H, W) belongs to the thing, from 0 to 1.

    The encoder looks again at the box and its surroundings alone, so a small object is seen in as
    much detail as a large one.
    """
    left, top, right, bottom = thing.box
    wider, taller = MARGIN * (right - left), MARGIN * (bottom - top)
    view = box_slices((left - wider, top - taller, right + wider, bottom + taller), lightness.shape)
    look = BUILTIN.observer.look(lightness[view], TOKENS)
    rows, columns, _ = look.features.shape
    features = look.features.reshape(rows * columns, -1)
    inside = box_mask(thing.box, lightness.shape)
    prior = _central(thing.box, lightness.shape)
    for cover in thing.covers:
        prior *= 1 - _central(cover, lightness.shape)
    belief = _vote(features, *(resize(m[view], (rows, columns)) for m in (prior, inside)))
    if thing.person:
        belief *= (1.5 * look.people[..., CLOTHES]).clip(max=1)
    coarse = cv2.resize(belief, None, fx=2, fy=2)
    sureness = np.zeros_like(inside)
    sureness[view] = enlarge(np.dstack([coarse, coarse]), lightness[view], detail=0)[..., 0]
    return np.asarray(sureness.clip(0, 1) * inside)


def box_mask(box: Box, shape: Shape) -> Floats:
    mask = np.zeros(shape[:2], np.float32)
    mask[box_slices(box, shape)] = 1
    return mask


def _vote(features: Floats, prior: Floats, inside: Floats) -> Floats:
    """Each patch takes the opinion of those like it, and those outside the box always say no."""
    features = features - features.mean(axis=0)
    features /= np.linalg.norm(features, axis=1, keepdims=True) + 1e-6
    weights = np.exp(SHARPNESS * (features @ features.T))
    np.fill_diagonal(weights, 0)
    weights /= weights.sum(axis=1, keepdims=True)
    boxed = inside >= inside.max() / 2

    def decide(majority: float) -> Floats:
        belief = prior
        for _ in range(ROUNDS):
            votes = (weights @ (inside * belief).ravel()).reshape(prior.shape)
            votes /= np.quantile(votes[boxed], 0.8) + 1e-6
            decided: Floats = (0.5 + (votes - majority) / DOUBT).clip(0, 1)
            belief = decided * (1 + prior) / 2
        return decided

    # A detector's box is tight, so an outline that falls short of its sides is only a part of the
    # thing. The bar is then lowered, unless that lets in the whole box.
    best, *looser = map(decide, MAJORITIES)
    for wider in looser:
        taken = boxed & (best > 0.6)
        spans = (taken.any(axis).sum() / boxed.any(axis).sum() for axis in (0, 1))
        if min(spans) >= LEAST_SPAN or wider[boxed].mean() > MOST_FILL:
            break
        best = wider
    return best


def _central(box: Box, shape: Shape) -> Floats:
    """Objects hold the middle of their boxes more often than the corners."""
    prior = np.zeros(shape, np.float32)
    window = prior[box_slices(box, shape)]
    y, x = (np.linspace(-1, 1, side + 2)[1:-1] for side in window.shape)
    window[:] = 1 - (y[:, None] ** 2 + x**2) / 2
    return prior
