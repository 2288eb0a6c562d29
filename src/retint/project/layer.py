"""Draws a project's strokes as the transparent layer that the commands take."""

from collections.abc import Sequence

import cv2
import numpy as np

from retint.color.pixels import Pixels, Shape
from retint.project.model import Stroke

_FRACTION_BITS = 4


def draw_layer(
    strokes: Sequence[Stroke], picture: Shape, layer: Shape, opacity: int = 255
) -> Pixels | None:
    """RGBA of the shape `layer`, or None if no paint is left. Edges are hard, so no colors mix."""
    if not strokes:
        return None
    pixels = np.zeros((layer[0], layer[1], 4), np.uint8)
    scale = np.divide(layer[1::-1], picture[1::-1])
    for stroke in strokes:
        places = np.reshape(stroke.path, (-1, 2)) * scale - 0.5
        # The repeated point makes a dot of a stroke that has only one.
        line = (np.vstack([places[:1], places]) * 2**_FRACTION_BITS).round().astype(np.int32)
        paint = (*stroke.color, opacity) if stroke.color else (0, 0, 0, 0)
        width = int(np.clip(round(stroke.width * scale.mean()), 1, 30_000))
        cv2.polylines(pixels, [line], False, paint, width, shift=_FRACTION_BITS)
    return pixels if pixels.any() else None
