"""Enlarges chroma along a picture's edges (after He and Sun's fast guided filter, 2015)."""

from itertools import pairwise

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Shape, resize

STRIP_PIXELS, STRIP_ROWS = 65536, 64
# Lightness that varies less than this within a window, in L*², is grain and not an edge.
EDGE_VARIANCE = 9.0
_WINDOW = np.ones((3, 3), np.uint8)


class Enlarger:
    """Chroma (h, w, 2) as a locally linear function of lightness, to be read at any size.

    `guide` is the picture's lightness, at any size.
    """

    def __init__(self, chroma: Floats, guide: Floats) -> None:
        light = resize(guide, chroma.shape)
        mean_light = _blur(light)
        variance = (_blur(light * light) - mean_light**2).clip(0) + EDGE_VARIANCE
        # A window across an edge is right on both sides, so it outweighs the flat ones near it.
        weight = np.sqrt(variance)
        total = _blur(weight)
        # A line is not followed beyond the lightness that it was fitted to.
        maps = [cv2.erode(light, _WINDOW), cv2.dilate(light, _WINDOW)]
        for plane in np.ascontiguousarray(np.moveaxis(chroma, -1, 0)):
            mean = _blur(plane)
            slope = (_blur(light * plane) - mean_light * mean) / variance
            maps += [_blur(weight * term) / total for term in (slope, mean - slope * mean_light)]
        self._maps = np.stack(maps, dtype=np.float32)

    def rows(self, lightness: Floats, top: int, height: int) -> tuple[Floats, Floats]:
        """The a* and b* for a strip of `lightness` that starts at row `top` of `height`."""
        count, width = lightness.shape
        maps, rows, columns = self._maps.shape
        source = ((np.arange(top, top + count) + 0.5) * rows / height - 0.5).clip(0, rows - 1)
        first, last = int(source[0]), int(source[-1])
        needed = self._maps[:, first : last + 2]
        wide = cv2.resize(needed.reshape(-1, columns), (width, maps * needed.shape[1]))
        wide = wide.reshape(maps, -1, 1, width)
        between = np.empty((maps, count, width), np.float32)
        starts = np.searchsorted(source, np.arange(first, last + 2)).tolist()
        shares = (source % 1).astype(np.float32)[:, None]
        for row, (start, stop) in enumerate(pairwise(starts)):
            above, below = wide[:, row], wide[:, min(row + 1, wide.shape[1] - 1)]
            np.multiply(below - above, shares[start:stop], out=between[:, start:stop])
            between[:, start:stop] += above
        low, high, a, a_base, b, b_base = between
        light = np.minimum(np.maximum(lightness, low, out=low), high, out=high)
        for slope, base in ((a, a_base), (b, b_base)):
            slope *= light
            slope += base
        return a, b


def strips(shape: Shape) -> list[slice]:
    """Bands of rows small enough for the processor's cache, and large enough for NumPy."""
    step = min(max(1, STRIP_PIXELS // shape[1]), STRIP_ROWS)
    return [slice(top, top + step) for top in range(0, shape[0], step)]


def enlarge(chroma: Floats, lightness: Floats) -> Floats:
    """Chroma (H, W, 2) for the whole of `lightness`."""
    enlarger = Enlarger(chroma, lightness)
    bands = (enlarger.rows(lightness[s], s.start, len(lightness)) for s in strips(lightness.shape))
    return np.concatenate([np.stack(band, axis=-1) for band in bands])


def _blur(plane: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(plane, (3, 3), 0))
