"""From Lab to sRGB, giving up chroma but never lightness."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from retint.color.lab import ENDLESS, RGB_FROM_XYZ, Floats, clip, encode, expand, scaled
from retint.color.pixels import Pixels

F = np.float32
# Linear RGB minus luminance, from X and Z minus luminance.
(_RED_X, _RED_Z), (_GREEN_X, _GREEN_Z), (_BLUE_X, _BLUE_Z) = RGB_FROM_XYZ[:, [0, 2]]
_TINY = F(1e-9)


def linear_rgb(lightness: Floats, a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
    """A color outside the gamut moves toward the gray of equal luminance until it fits.

    This is plain arithmetic, so that it serves both whole planes and the loop in `fused`.
    """
    root = scaled(lightness, F(1 / 116), F(16 / 116))
    luminance = expand(root)
    x, z = expand(scaled(a, F(1 / 500), root)), expand(scaled(b, F(-1 / 200), root))
    x -= luminance
    z -= luminance
    red, green = scaled(x, _RED_X, z * _RED_Z), scaled(x, _GREEN_X, z * _GREEN_Z)
    blue = scaled(x, _BLUE_X, z * _BLUE_Z)
    # These carry no luminance, so the largest is never negative, nor the smallest positive.
    above = np.maximum(np.maximum(red, green), blue)
    below = np.minimum(np.minimum(red, green), blue)
    above /= clip(F(1) - luminance, _TINY, ENDLESS)
    below /= -clip(luminance, _TINY, ENDLESS)
    share = F(1) / clip(np.maximum(above, below), F(1), ENDLESS)
    red = scaled(red, share, luminance)
    green = scaled(green, share, luminance)
    return red, green, scaled(blue, share, luminance)


def table_place(linear: Floats, last: F) -> Floats:
    """Where `encoding_table` has the value."""
    return clip(np.rint(linear * last), F(0), last)


@cache
def encoding_table(dtype: np.dtype[np.unsignedinteger]) -> Pixels:
    """sRGB samples for evenly spaced linear light, at many places for even the darkest sample."""
    linear = np.linspace(0, 1, 1 << 16 if dtype == np.uint8 else 1 << 21, dtype=F)
    return np.asarray((np.iinfo(dtype).max * encode(linear)).round(), dtype)


def render(lightness: Floats, a: Floats, b: Floats, dtype: DTypeLike) -> Pixels:
    """Turn three planes (H, W) into sRGB (H, W, 3) of that type."""
    kind: np.dtype[Any] = np.dtype(dtype)
    return np.asarray(cv2.merge([_encoded(plane, kind) for plane in linear_rgb(lightness, a, b)]))


def lab_to_rgb(lab: ArrayLike, dtype: DTypeLike = np.float32) -> Pixels:
    """Convert (..., 3) Lab to sRGB."""
    colors = np.asarray(lab, np.float32)
    lightness, a, b = np.ascontiguousarray(colors.reshape(1, -1, 3).transpose(2, 0, 1))
    return render(lightness, a, b, dtype).reshape(colors.shape)


def _encoded(linear: Floats, dtype: np.dtype[Any]) -> Pixels:
    if dtype.kind == "f":
        return encode(linear).clip(0, 1).astype(dtype, copy=False)
    table = encoding_table(dtype)
    if dtype == np.uint8:
        # `table_place` in one pass.
        return cv2.LUT(cv2.addWeighted(linear, 65535, linear, 0, 0, dtype=cv2.CV_16U), table)
    return table.take(table_place(linear, F(len(table) - 1)).astype(np.intp))
