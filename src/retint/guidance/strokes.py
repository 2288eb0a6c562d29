"""Finds the marks in a layer of strokes."""

import numpy as np

from retint.color.lab import rgb_to_lab
from retint.color.pixels import Pixels, as_rgb, has_alpha
from retint.errors import InputError
from retint.guidance.marks import Marks

# A brush's faint fringe often lies beyond the object, and its stored color is imprecise.
FAINTEST_PAINT = 0.25


def find_strokes(layer: Pixels, picture: Pixels) -> Marks:
    """Marks for the paint on a transparent `layer` with the aspect of `picture`."""
    (rows, columns), (height, width) = layer.shape[:2], picture.shape[:2]
    if abs(rows * width - columns * height) > max(width, height, columns, rows):
        raise InputError(
            f"the strokes ({columns} × {rows}) have another aspect ratio than the picture "
            f"({width} × {height})"
        )
    if not has_alpha(layer) or layer[..., -1].min() == layer[..., -1].max() != 0:
        raise InputError("the strokes must be on a transparent layer")
    y, x = np.nonzero(layer[..., -1] > FAINTEST_PAINT * layer[..., -1].max())
    if not len(x):
        raise InputError("no strokes were found: the layer is empty")
    xy = (np.stack([x, y], axis=1) + 0.5) / (columns, rows)
    return Marks.at(xy, rgb_to_lab(as_rgb(layer)[y, x]))
