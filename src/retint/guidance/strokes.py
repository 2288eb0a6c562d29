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
    if _is_layer(layer, picture):
        painted, lack = _paint_on_layer(to_bytes(layer[..., -1])), "the layer is empty"
    else:
        (layer, painted), lack = paint_on_copy(layer, picture), "nothing is painted on this copy"
    if not painted.any():
        raise InputError(f"no strokes were found: {lack}")
    y, x = _thinned(painted)
    xy = (np.stack([x, y], axis=1) + 0.5) / painted.shape[::-1]
    return Marks.at(xy, rgb_to_lab(as_rgb(layer)[y, x]))


def _is_layer(layer: Pixels, picture: Pixels) -> bool:
    """Whether there is transparency that a copy of the picture would not have."""
    if not has_alpha(layer):
        return False
    alpha = to_bytes(layer[..., -1])
    if not has_alpha(picture):
        return bool(alpha.min() < 250)
    own = to_bytes(picture[..., -1])
    return not alpha.any() or bool(
        np.mean(cv2.subtract(resize(own, alpha.shape), alpha), dtype=np.float32) > 0.1 * own.mean()
    )


def _paint_on_layer(alpha: NDArray[np.uint8]) -> NDArray[np.bool_]:
    alpha = np.ascontiguousarray(alpha)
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
