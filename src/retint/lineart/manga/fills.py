"""The fills that take the screentone out of the ink, to leave flat color or smooth shading."""

import cv2
import numpy as np

from retint.color.pixels import Pixels, resize, white
from retint.lineart.grid import PAPER, Bytes, Labels, Mask, grown, large_parts, page_size, square
from retint.lineart.manga.front import PLAIN
from retint.lineart.manga.patterns import Patterns

_OUTLINE = 14
_SOLID_INK = 64
_WIDEST_OUTLINE = 0.01


def descreen(
    ink: Pixels, labels: Labels, *, patterns: Patterns, scales: Labels, shading: bool
) -> Pixels:
    """A copy of `ink` in which filled patterns are gone, or have become their mean tone.

    `scales` are on the working grid; `ink` and `labels` may be larger.
    """
    cleared = np.zeros(scales.shape, bool)
    shade = np.zeros(scales.shape, np.uint8)
    for scale in np.unique(scales[scales != PLAIN]):
        here = scales == scale
        depth, period = patterns.outline_depth(scale), float(patterns.periods[scale])
        cleared |= here & ~_outlines(depth, period) & (patterns.tones[scale] > _SOLID_INK / 2)
        if shading:
            shade[here] = ~_mean_tone(
                patterns.tones[scale], here & cleared & (depth < _OUTLINE), period
            )[here]

    chosen = (resize(cleared.view(np.uint8) * np.uint8(255), labels.shape) > 127) & (
        labels != PAPER
    )
    result = ink.copy()
    # Plain gray is shading already, and goes only when color replaces the tone.
    if not shading:
        gray = resize(np.where(scales == PLAIN, _plain_gray(patterns.tones[0]), 0), labels.shape)
        toned = (gray > 0) & (labels != PAPER)
        under, alpha = (
            gray[toned] / np.float32(255),
            result[..., -1][toned] / np.float32(white(ink)),
        )
        result[..., -1][toned] = ((alpha - under) / (1 - under)).clip(0, 1) * white(ink)
    result[chosen] = 0
    result[..., -1][chosen] = resize(shade, labels.shape)[chosen] * ink.dtype.type(
        white(ink) // 255
    )
    return result


def _plain_gray(tone: Bytes) -> Bytes:
    """The darkness that is left when the lines are taken out, but none for solid ink."""
    between_lines = square(max(5, _WIDEST_OUTLINE * page_size(tone.shape)))
    base = cv2.morphologyEx(tone, cv2.MORPH_CLOSE, between_lines)
    darkness = np.interp(
        np.arange(256), [_SOLID_INK / 2, _SOLID_INK, 255], [0, 255 - _SOLID_INK, 0]
    )
    return np.asarray(cv2.LUT(base, darkness.astype(np.uint8)), np.uint8)


def _outlines(depth: Bytes, period: float) -> Mask:
    """Blurring widened each line; its true place is the deepest part."""
    crest = depth > np.maximum(_OUTLINE, 0.65 * cv2.dilate(depth, square(2 * period + 1)))
    # A pattern that the page's edge cuts off leaves a false line there.
    margin = int(period) + 1
    crest[:margin] = crest[-margin:] = crest[:, :margin] = crest[:, -margin:] = False
    return np.asarray(crest & large_parts(grown(crest, int(period / 2)), 6 * period**2))


def _mean_tone(tone: Bytes, counted: Mask, period: float) -> Bytes:
    """A local mean over the `counted` blocks alone, so that lines and neighbors cast no shadow."""
    weight = counted + np.float32(1e-3)
    total, weights = (cv2.GaussianBlur(each, (0, 0), period) for each in (tone * weight, weight))
    return np.asarray(cv2.convertScaleAbs(cv2.divide(total, weights)), np.uint8)
