"""Pictures as arrays, and their lightness.

Pixels are (H, W, C) sRGB: gray (C = 1), gray and alpha (2), RGB (3) or RGB and alpha (4), as
uint8, uint16 or floats in 0..1.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.lab import XYZ_FROM_RGB, Floats, linear_light, luminance_to_lightness, mix

Pixels = NDArray[Any]
Shape = Sequence[int]

ASPECT_TOLERANCE = 0.03


def has_alpha(pixels: Pixels) -> bool:
    return pixels.shape[2] in (2, 4)


def without_alpha(pixels: Pixels) -> Pixels:
    return pixels[..., : pixels.shape[2] - has_alpha(pixels)]


def on_white(pixels: Pixels) -> Pixels:
    """Without alpha, and with transparent parts shown on white. The type stays."""
    if not has_alpha(pixels):
        return pixels
    colors, top = np.ascontiguousarray(without_alpha(pixels)), white(pixels)
    if pixels[..., -1].min() == top:
        return colors
    cover = cv2.merge([pixels[..., -1]] * colors.shape[2])
    return top - cv2.multiply(top - colors, cover, scale=1 / top).reshape(colors.shape)


def as_rgb(pixels: Pixels) -> Pixels:
    """A read-only (H, W, 3) view."""
    return np.broadcast_to(without_alpha(pixels), (*pixels.shape[:2], 3))


def white(pixels: Pixels) -> int:
    return 1 if pixels.dtype.kind == "f" else np.iinfo(pixels.dtype).max


def to_bytes(pixels: Pixels) -> NDArray[np.uint8]:
    if pixels.dtype == np.uint8:
        return pixels
    scaled = cv2.convertScaleAbs(pixels, alpha=255 / white(pixels))
    return np.asarray(scaled, np.uint8).reshape(pixels.shape)


def lightness_of(pixels: Pixels) -> Floats:
    """CIELAB lightness (H, W)."""
    colors = without_alpha(pixels)
    if colors.shape[2] == 3:
        return luminance_to_lightness(mix(linear_light(colors), XYZ_FROM_RGB[1:2])[..., 0])
    if colors.dtype.kind == "f":
        return luminance_to_lightness(linear_light(colors[..., 0]))
    return np.asarray(cv2.LUT(colors[..., 0], _gray_table(white(colors))), np.float32)


@cache
def _gray_table(top: int) -> Floats:
    return luminance_to_lightness(linear_light(np.linspace(0, 1, top + 1)))


def fitted(shape: Shape, area: float) -> tuple[int, int]:
    """The (rows, columns) with about that area and the aspect of `shape`."""
    scale = math.sqrt(area / (shape[0] * shape[1]))
    return max(1, round(shape[0] * scale)), max(1, round(shape[1] * scale))


def same_aspect(one: Shape, other: Shape) -> bool:
    return abs(one[0] * other[1] / (one[1] * other[0]) - 1) < ASPECT_TOLERANCE


def resize(array: Pixels, shape: Shape) -> Pixels:
    """Resample the first two axes: by area when shrinking, else linearly."""
    rows, columns = shape[:2]
    if array.shape[:2] == (rows, columns):
        return array
    # OpenCV averages areas only when both axes shrink.
    smaller = min(columns, array.shape[1]), min(rows, array.shape[0])
    resized = cv2.resize(array, smaller, interpolation=cv2.INTER_AREA)
    return cv2.resize(resized, (columns, rows)).reshape(rows, columns, *array.shape[2:])


def reduce(pixels: Pixels, area: float) -> Pixels:
    """The picture at no more than about `area` pixels, with transparent parts shown on white."""
    if pixels.shape[0] * pixels.shape[1] > area:
        shape = fitted(pixels.shape, area)
        # Exact halving is several times faster than a general reduction.
        while all(n % 2 == 0 and n >= 2 * m for n, m in zip(pixels.shape, shape, strict=False)):
            pixels = resize(pixels, (pixels.shape[0] // 2, pixels.shape[1] // 2))
        pixels = resize(pixels, shape)
    return on_white(pixels.astype(np.float32) / white(pixels)) if has_alpha(pixels) else pixels
