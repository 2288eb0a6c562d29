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
    root = lightness * (1 / 116)
    root += 16 / 116
    luminance = expand(root)
    x, z = (
        expand(plane * scale + root) - luminance for plane, scale in ((a, 1 / 500), (b, -1 / 200))
    )
    # Written in place and without BLAS, whose threads cost more than they save on a strip.
    offsets = np.empty((3, *root.shape), np.float32)
    for offset, (of_x, of_z) in zip(offsets, _OFFSETS, strict=True):
        cv2.addWeighted(x, of_x, z, of_z, 0, offset)
    # The offsets carry no luminance, so the largest is never negative, nor the smallest positive.
    above = offsets.max(axis=0) / (np.abs(1 - luminance) + _TINY)
    below = offsets.min(axis=0) / (-_TINY - np.abs(luminance))
    offsets /= np.maximum(above, below, out=above).clip(1, np.inf, out=above)
    if dtype == np.uint8:
        steps = (cv2.addWeighted(o, 65535, luminance, 65535, 0, dtype=cv2.CV_16U) for o in offsets)
        return np.asarray(cv2.merge([cv2.LUT(plane, _byte_table()) for plane in steps]))
    encoded = encode(offsets + luminance)
    scaled = encoded * 65535 + 0.5 if dtype == np.uint16 else encoded.clip(0, 1)
    return np.asarray(cv2.merge(list(scaled.astype(dtype))))


def lab_to_rgb(lab: ArrayLike, dtype: DTypeLike = np.float32) -> Pixels:
    """Convert (..., 3) Lab to sRGB."""
    colors = np.asarray(lab, np.float32)
    lightness, a, b = np.ascontiguousarray(colors.reshape(1, -1, 3).transpose(2, 0, 1))
    return render(lightness, a, b, dtype).reshape(colors.shape)


@cache
def _byte_table() -> NDArray[np.uint8]:
    return (255 * encode(np.linspace(0, 1, 65536))).round().astype(np.uint8)
