"""sRGB and CIELAB (D65), in float32.

RGB runs from 0 to 1, lightness from 0 to 100, and chroma is the pair (a*, b*).
"""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

# Always float32, which NumPy's type stubs lose track of in arithmetic.
Floats = NDArray[np.floating[Any]]

_XYZ_FROM_RGB = np.array(
    [
        [0.4124564, 0.3575761, 0.1804375],
        [0.2126729, 0.7151522, 0.0721750],
        [0.0193339, 0.1191920, 0.9503041],
    ]
)
# Rows sum to one, so that XYZ is relative to white and gray has exactly no chroma.
XYZ_FROM_RGB = (_XYZ_FROM_RGB / _XYZ_FROM_RGB.sum(axis=1, keepdims=True)).astype(np.float32)
RGB_FROM_XYZ = np.linalg.inv(XYZ_FROM_RGB)
_LAB_FROM_ROOTS = np.array([[0, 116, 0, -16], [500, -500, 0, 0], [0, 200, -200, 0]], np.float32)
# This many at a time stay in the processor's cache.
_CACHED_COLORS = 16384
KNEE = 6 / 29
# Typed, or a compiled loop would work in double precision.
_KNEE, _TOE_SLOPE, ENDLESS = np.array([KNEE, 3 * KNEE**2, np.inf], np.float32)


def scaled(values: Floats, factor: Any, offset: Any) -> Floats:
    """`values * factor + offset`, with one array less to make."""
    result: Floats = values * factor
    result += offset
    return result


def clip(values: Floats, low: np.float32, high: np.float32) -> Floats:
    """A function, so that `fused` can give it a meaning for single numbers."""
    return values.clip(low, high)


def linearize(encoded: ArrayLike) -> Floats:
    """Undo the sRGB transfer curve."""
    value = np.asarray(encoded, np.float32)
    curved = ((value + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(value > 0.04045, curved, value / 12.92))


def encode(linear: ArrayLike) -> Floats:
    """Apply the sRGB transfer curve, clipping to 0..1."""
    value = np.asarray(linear, np.float32).clip(0, 1)
    curved = 1.055 * value ** (1 / 2.4) - 0.055
    return np.asarray(np.where(value > 0.0031308, curved, 12.92 * value))


def compress(linear: Floats) -> Floats:
    """CIELAB's cube root, with its linear toe."""
    upper = linear.clip(KNEE**3, np.inf)
    # np.cbrt is four times slower on processors without AVX-512.
    return np.asarray(np.exp(np.log(upper) / 3) + (linear - upper) * (1 / (3 * KNEE**2)))


def expand(compressed: Floats) -> Floats:
    """The inverse of `compress`, written without branches because every output pixel passes."""
    upper = clip(compressed, _KNEE, ENDLESS)
    toe = compressed - upper
    toe *= _TOE_SLOPE
    cube = upper * upper
    cube *= upper
    toe += cube
    return toe


def luminance_to_lightness(luminance: Floats) -> Floats:
    return 116 * compress(luminance) - 16


def lightness_to_luminance(lightness: Floats) -> Floats:
    return expand((lightness + 16) / 116)


def gray_of(lightness: Floats) -> Floats:
    """The sRGB gray, in 0..1, of that lightness."""
    return encode(lightness_to_luminance(lightness))


def rgb_to_lab(rgb: ArrayLike) -> Floats:
    """Convert (..., 3) sRGB, as uint8, uint16 or floats in 0..1, to Lab."""
    colors = np.reshape(rgb, (-1, 3))
    lab = np.empty(colors.shape, np.float32)
    for start in range(0, len(colors), _CACHED_COLORS):
        some = slice(start, start + _CACHED_COLORS)
        lab[some] = mix(compress(mix(linear_light(colors[some]), XYZ_FROM_RGB)), _LAB_FROM_ROOTS)
    return lab.reshape(np.shape(rgb))


def mix(colors: Floats, matrix: Floats) -> Floats:
    """`colors @ matrix.T`, plus any fourth column. Several times faster than BLAS."""
    mixed = cv2.transform(colors.reshape(1, -1, 3), matrix) if colors.size else colors
    return np.asarray(mixed, np.float32).reshape(*colors.shape[:-1], len(matrix))


def linear_light(pixels: ArrayLike) -> Floats:
    """Linear values of sRGB or gray pixels given as uint8, uint16 or floats in 0..1."""
    values = np.asarray(pixels)
    if values.dtype.kind == "f":
        return linearize(values)
    if not values.size:
        return values.astype(np.float32)
    linear = cv2.LUT(values.reshape(1, -1), _linear_table(values.dtype))
    return np.asarray(linear, np.float32).reshape(values.shape)


@cache
def _linear_table(dtype: np.dtype[np.unsignedinteger]) -> Floats:
    return linearize(np.linspace(0, 1, np.iinfo(dtype).max + 1))
