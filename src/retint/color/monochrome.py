"""Tells gray, sepia and toned pictures from those with real color."""

import math

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import Pixels, fitted, reduce, resize

SAMPLED_PIXELS = 210 * 210
# Noise and JPEG's color fringes average out over blocks of this side.
BLOCK = 3
# Mounts, scanner beds and stamps lie at the edges, and need not share the print's tone.
MARGIN = 0.06
# The smallest share of the picture whose color counts.
OBJECT_SHARE = 0.004
# Limits in ab units. Stains stray further from a strong tone than from a faint one.
STRAY, STRAY_PER_TONE, MOST_STRAY = 3.5, 0.22, 9.0
STRONGEST_TONE, OTHER_HUE = 55.0, 14.0


def is_monochrome(pixels: Pixels) -> bool:
    """A toned print has one hue, whose strength follows the lightness and fades only gradually."""
    if pixels.shape[2] < 3:
        return True
    top, left = (int(side * MARGIN) for side in pixels.shape[:2])
    inner = pixels[top : -top or None, left : -left or None]
    # Picked, not averaged: the mean of a dark and a light pixel does not lie on the tone.
    rows, columns = (
        np.linspace(0, side - 1, min(side, wanted)).astype(int)
        for side, wanted in zip(inner.shape, fitted(inner.shape, SAMPLED_PIXELS), strict=False)
    )
    sample = reduce(inner[rows[:, None], columns], math.inf)
    if (sample[..., 1:] == sample[..., :1]).all():
        return True
    lab = rgb_to_lab(sample)
    chroma = _by_block(lab[..., 1:])
    turned = chroma * np.exp(-1j * np.angle(chroma.sum()))
    strength, other_hue = np.quantile(
        [np.abs(chroma), np.hypot(turned.imag, turned.real.clip(max=0))], 1 - OBJECT_SHARE, axis=1
    )
    if strength < STRAY:
        return True
    if strength > STRONGEST_TONE or other_hue > OTHER_HUE:
        return False
    limit = min(MOST_STRAY, STRAY + STRAY_PER_TONE * np.abs(chroma).mean())
    return bool(np.quantile(np.abs(_by_block(lab[..., 1:] - _tone(lab))), 1 - OBJECT_SHARE) < limit)


def _by_block(chroma: Floats) -> NDArray[np.complexfloating]:
    blocks = resize(np.ascontiguousarray(chroma), [-(-side // BLOCK) for side in chroma.shape[:2]])
    return np.asarray(blocks[..., 0] + 1j * blocks[..., 1]).ravel()


def _tone(lab: Floats) -> Floats:
    """The smooth function of lightness and place that best gives the chroma."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, n, dtype="f") for n in lab.shape[:2]), indexing="ij")
    lightness = lab[..., 0] / 100
    levels = [(1 - np.abs(12 * lightness - knot)).clip(0) for knot in range(13)]
    fading = [x, y, x * y, x * x, y * y, x * x * y, x * y * y, x * x * y * y]
    basis = np.reshape([*levels, *fading, *(lightness * term for term in fading)], (-1, x.size))
    # Fitted on a part of the pixels, and without BLAS, whose threads stall on a busy machine.
    step = 7 if x.size > 10_000 else 1
    some, chroma = basis[:, ::step].copy(), lab[..., 1:].reshape(-1, 2)[::step]
    normal = np.einsum("in,jn->ij", some, some) + 0.01 * np.eye(len(basis))
    weights = np.linalg.solve(normal, np.einsum("in,nc->ic", some, chroma)).astype(np.float32)
    return np.stack([np.einsum("i,in->n", w, basis).reshape(x.shape) for w in weights.T], axis=-1)
