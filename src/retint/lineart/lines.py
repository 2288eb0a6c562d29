"""Finds the lines of a drawing, whether inked, penciled or scanned."""

from dataclasses import dataclass

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Pixels
from retint.lineart.grid import Bytes, Mask, page_size, square

# Shares of the page's size. Dark areas wider than a line are regions, with edges of their own.
WIDEST_LINE = 0.025
LARGEST_SPECK = 0.006
# Contrasts with the surroundings, as shares of their brightness.
FAINTEST_LINE = 0.04
FAINTEST_DRAWING = 0.08
# A line of this strength, of 255, closes a region.
FIRM = 64
_EDGE_GAIN = 4.0


@dataclass(frozen=True)
class Lines:
    """`strength` is 0 on paper and 255 on a full line. `walls` are the marks that are no specks."""

    strength: Bytes
    walls: Mask

    @property
    def is_blank(self) -> bool:
        """Nothing but a little dust."""
        return not self.walls.any() and bool((self.strength >= FIRM).mean() < 0.001)


def find_lines(gray: Bytes) -> Lines:
    """The page's own firm lines set the scale, so that pencil holds a fill as well as ink does."""
    contrast = _contrast(gray)
    marks = contrast[contrast > FAINTEST_DRAWING]
    full = max(2 * FAINTEST_DRAWING, float(np.percentile(marks, 75))) if len(marks) else 1
    strength = np.asarray(cv2.convertScaleAbs(contrast, alpha=255 / min(full, 0.7)), np.uint8)
    return Lines(strength, _without_specks(strength))


def _contrast(gray: Bytes) -> Floats:
    """How much darker than its surroundings each pixel is, beyond the paper's grain.

    The Laplacian of Gaussian (as a difference of Gaussians) finds faint lines and the edges of
    shading. It would hollow out a thick line, which the top-hat keeps whole.
    """
    tone = gray.astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(tone, (0, 0), sigma) for sigma in (0.8, 1.6))
    widest = square(max(15, WIDEST_LINE * page_size(gray.shape)))
    around = cv2.morphologyEx(cv2.convertScaleAbs(fine), cv2.MORPH_CLOSE, widest)
    grain = _grain(cv2.absdiff(tone, fine))
    # Paper darkens no neighbor, so the edge term may not exceed the step that is really there.
    step = cv2.dilate(gray, square(5)) - tone
    edges = np.minimum(_EDGE_GAIN * (coarse - fine), step)
    depth = np.maximum(around - tone, edges) - 3 * grain
    brightness = np.maximum(np.maximum(around, coarse), 64)
    return np.asarray(np.maximum(depth / brightness - FAINTEST_LINE, 0), np.float32)


def _grain(detail: Pixels) -> float:
    """The noise's standard deviation, from the page's quietest quarter."""
    roughness = cv2.blur(detail, (7, 7))[::5, ::5]
    return min(12.0, 1.6 * float(np.percentile(roughness, 25)))


def _without_specks(strength: Bytes) -> Mask:
    """Dust, the dots of a screentone and smudges with no firm pixel bound nothing."""
    count, marks, boxes, _ = cv2.connectedComponentsWithStats((strength > 0).view(np.uint8))
    firm = np.zeros(count, bool)
    firm[marks[strength >= FIRM].astype(int)] = True
    lengths = boxes[:, [cv2.CC_STAT_WIDTH, cv2.CC_STAT_HEIGHT]].max(axis=1)
    kept = firm & (lengths > max(4, LARGEST_SPECK * page_size(strength.shape)))
    return np.asarray(kept.take(np.asarray(marks, np.int32)))
