"""Finds the marks in a layer of strokes, or in a painted copy of the picture."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import rgb_to_lab
from retint.color.pixels import Pixels, as_rgb, has_alpha, resize, to_bytes
from retint.errors import InputError
from retint.guidance.marks import Marks
from retint.guidance.painted import brush_reach, local_peak, paint_on_copy

# Paint counts where it has half the layer's greatest opacity, or is the middle of a fainter stroke.
# A brush's fringe often lies beyond the object, and its stored color is imprecise.
SOLID, MIDDLE, FAINTEST = 0.5, 0.95, 0.05
UNCOVERED = 0.1
MOST_MARKS = 1_000_000


def find_strokes(layer: Pixels, picture: Pixels) -> Marks:
    """Marks for the paint in `layer`, which has the aspect of `picture` at any scale.

    It is a transparent layer, a copy of the picture with strokes on it, or strokes on plain paper.
    """
    (rows, columns), (height, width) = layer.shape[:2], picture.shape[:2]
    if abs(rows * width - columns * height) > max(width, height, columns, rows):
        raise InputError(
            f"the strokes ({columns} × {rows}) have another aspect ratio than the picture "
            f"({width} × {height})"
        )
    layer, painted = _paint(layer, picture)
    if not painted.any():
        raise InputError("no strokes were found: nothing is painted in the strokes file")
    y, x = _thinned(painted)
    xy = (np.stack([x, y], axis=1) + 0.5) / painted.shape[::-1]
    return Marks.at(xy, rgb_to_lab(as_rgb(layer)[y, x]))


def _paint(layer: Pixels, picture: Pixels) -> tuple[Pixels, NDArray[np.bool_]]:
    """Pixels that hold the paint's colors, and where the paint is."""
    if not has_alpha(layer):
        return paint_on_copy(layer, picture)
    alpha = np.ascontiguousarray(to_bytes(layer[..., -1]))
    own = resize(to_bytes(picture[..., -1]), alpha.shape) if has_alpha(picture) else alpha | 255
    # A copy covers what the picture covers, but for perhaps an erased corner.
    if cv2.mean(cv2.subtract(own, alpha))[0] < UNCOVERED * cv2.mean(own)[0]:
        try:
            colors, painted = paint_on_copy(layer, picture)
            return colors, painted & (resize(alpha, painted.shape) > 127)
        except InputError:
            if alpha.min() == 255:
                raise
    return layer, _paint_on_layer(alpha)


def _paint_on_layer(alpha: Pixels) -> NDArray[np.bool_]:
    strongest = int(alpha.max())
    peak = local_peak(alpha, brush_reach(alpha.shape))
    middle = (alpha >= cv2.convertScaleAbs(peak, alpha=MIDDLE)) & (
        alpha > int(FAINTEST * strongest)
    )
    return np.asarray(middle | (alpha > int(SOLID * strongest)))


def _thinned(painted: NDArray[np.bool_]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The painted rows and columns; if too many, one in each block, so that no stroke is lost."""
    step = math.ceil(math.sqrt(np.count_nonzero(painted) / MOST_MARKS))
    width = painted.shape[1]
    if step == 1:
        return np.divmod(np.flatnonzero(painted), width)
    taken = np.zeros([math.ceil(side / step) for side in painted.shape], bool)
    rows, columns = [], []
    for top, left in np.ndindex(step, step):
        part = painted[top::step, left::step]
        y, x = np.nonzero(part & ~taken[: len(part), : part.shape[1]])
        taken[y, x] = True
        rows.append(y * step + top)
        columns.append(x * step + left)
    return np.concatenate(rows), np.concatenate(columns)
