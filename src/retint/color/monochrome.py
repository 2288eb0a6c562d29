"""Tells gray, sepia and toned pictures from those with real color."""

import numpy as np
from numpy.polynomial.legendre import legvander2d

from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import Pixels, reduce

SAMPLED_PIXELS = 80 * 80
# Mounts, scanner beds and stamps lie at the edges, and need not share the print's tone.
MARGIN = 0.06
# The smallest share of the picture whose color counts.
OBJECT_SHARE = 0.004
# Limits in ab units. Stains stray further from a strong tone than from a faint one.
STRAY, STRAY_PER_TONE, MOST_STRAY = 4.0, 0.25, 9.0
STRONGEST_TONE, OTHER_HUE = 55.0, 14.0


def is_monochrome(pixels: Pixels) -> bool:
    """A toned print has one hue, whose strength follows the lightness and fades only gradually."""
    if pixels.shape[2] < 3:
        return True
    top, left = (int(side * MARGIN) for side in pixels.shape[:2])
    step = max(1, min(pixels.shape[:2]) // 320)
    inner = pixels[top : -top or None : step, left : -left or None : step]
    lab = rgb_to_lab(reduce(inner, SAMPLED_PIXELS))
    chroma = (lab[..., 1] + 1j * lab[..., 2]).ravel()
    turned = chroma * np.exp(-1j * np.angle(chroma.sum()))
    strength, other_hue = np.quantile(
        [np.abs(chroma), np.hypot(turned.imag, turned.real.clip(max=0))], 1 - OBJECT_SHARE, axis=1
    )
    if strength < STRAY:
        return True
    if strength > STRONGEST_TONE or other_hue > OTHER_HUE:
        return False
    limit = min(MOST_STRAY, STRAY + STRAY_PER_TONE * np.abs(chroma).mean())
    return bool(np.quantile(_stray(lab), 1 - OBJECT_SHARE) < limit)


def _stray(lab: Floats) -> Floats:
    """Each pixel's distance from the tone: the best smooth function of lightness and place."""
    y, x = np.meshgrid(*(np.linspace(-1, 1, side) for side in lab.shape[:2]), indexing="ij")
    lightness, chroma = lab[..., 0].reshape(-1, 1) / 100, lab[..., 1:].reshape(-1, 2)
    levels = (1 - 8 * np.abs(lightness - np.linspace(0, 1, 9))).clip(0)
    fading = legvander2d(x.ravel(), y.ravel(), [2, 2])[:, 1:]
    basis = np.hstack([levels, fading, fading * lightness])
    ridge = 1e-3 * np.eye(basis.shape[1])
    tone = basis @ np.linalg.solve(basis.T @ basis + ridge, basis.T @ chroma)
    return np.asarray(np.hypot(*(chroma - tone).T), np.float32)
