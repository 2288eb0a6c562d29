"""Enlarges chroma along a picture's edges (after He and Sun's fast guided filter, 2015)."""

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize

# Lightness that varies less than this within a window, in L*², is grain and not an edge.
EDGE_VARIANCE = 16.0


class Enlarger:
    """Chroma (h, w, 2) as a locally linear function of lightness, to be read at any size.

    `guide` is the picture's lightness, at any size no smaller than the chroma.
    """

    def __init__(self, chroma: Floats, guide: Floats) -> None:
        planes = np.moveaxis(chroma, -1, 0)
        light = resize(guide, chroma.shape)
        mean_light = _blur(light)
        variance = _blur(light * light) - mean_light**2
        lines = []
        for plane in np.ascontiguousarray(planes):
            mean = _blur(plane)
            slope = (_blur(light * plane) - mean_light * mean) / (variance + EDGE_VARIANCE)
            lines += [_blur(slope), _blur(mean - slope * mean_light)]
        self._lines = np.stack(lines)

    def rows(self, lightness: Floats, top: int, height: int) -> tuple[Floats, Floats]:
        """The a* and b* for a strip of `lightness` that starts at row `top` of `height`."""
        count, width = lightness.shape
        last = self._lines.shape[1] - 1
        source = ((np.arange(top, top + count) + 0.5) * (last + 1) / height - 0.5).clip(0, last)
        upper = source.astype(int)
        needed = self._lines[:, upper[0] : upper[-1] + 2]
        wide = cv2.resize(needed.reshape(-1, needed.shape[2]), (width, 4 * needed.shape[1]))
        wide = wide.reshape(4, -1, width)
        lines = np.diff(wide, axis=1, append=wide[:, -1:]).take(upper - upper[0], axis=1)
        lines *= (source - upper).astype(np.float32)[:, None]
        lines += wide.take(upper - upper[0], axis=1)
        return lines[0] * lightness + lines[1], lines[2] * lightness + lines[3]


def enlarge(chroma: Floats, lightness: Floats) -> Floats:
    """Chroma (H, W, 2) for the whole of `lightness`."""
    return np.stack(Enlarger(chroma, lightness).rows(lightness, 0, len(lightness)), axis=-1)


def _blur(plane: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(plane, (3, 3), 0))
