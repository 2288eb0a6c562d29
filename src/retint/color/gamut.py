"""From Lab to sRGB, giving up chroma but never lightness."""

from functools import cache

import cv2
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from retint.color.lab import RGB_FROM_XYZ, Floats, encode, expand
from retint.color.pixels import Pixels

# Linear RGB minus luminance, from X and Z minus luminance.
_OFFSETS = RGB_FROM_XYZ[:, [0, 2]].tolist()
_TINY = np.float32(1e-9)


def render(lightness: Floats, a: Floats, b: Floats, dtype: DTypeLike) -> Pixels:
    """Turn three planes (H, W) into sRGB (H, W, 3) of that type.

    A color outside the gamut moves toward the gray of equal luminance until it fits.
    """
    root = (lightness + 16) * np.float32(1 / 116)
    luminance = expand(root)
    x = expand(a * (1 / 500) + root) - luminance
    z = expand(b * (-1 / 200) + root) - luminance
    red, green, blue = (cv2.addWeighted(x, of_x, z, of_z, 0) for of_x, of_z in _OFFSETS)
    # The offsets carry no luminance, so the largest is never negative, nor the smallest positive.
    above = np.maximum(np.maximum(red, green), blue) / (np.abs(1 - luminance) + _TINY)
    below = np.minimum(np.minimum(red, green), blue) / (-_TINY - np.abs(luminance))
    excess = np.maximum(np.maximum(above, below), 1)
    linear = [offset / excess + luminance for offset in (red, green, blue)]
    if dtype == np.uint8:
        steps = cv2.merge([cv2.multiply(plane, 65535.0, dtype=cv2.CV_16U) for plane in linear])
        return np.asarray(cv2.LUT(steps, _byte_table()))
    encoded = encode(np.stack(linear, axis=-1))
    return (encoded * 65535 + 0.5 if dtype == np.uint16 else encoded.clip(0, 1)).astype(dtype)


def lab_to_rgb(lab: ArrayLike, dtype: DTypeLike = np.float32) -> Pixels:
    """Convert (..., 3) Lab to sRGB."""
    colors = np.asarray(lab, np.float32)
    lightness, a, b = np.ascontiguousarray(colors.reshape(1, -1, 3).transpose(2, 0, 1))
    return render(lightness, a, b, dtype).reshape(colors.shape)


@cache
def _byte_table() -> NDArray[np.uint8]:
    return (255 * encode(np.linspace(0, 1, 65536))).round().astype(np.uint8)
