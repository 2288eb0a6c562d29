"""Keeps the look of a hue when a color is given another lightness.

CIELAB's hue angle does not: navy's, on a light coat, is purple. Oklab's (Ottosson 2020) does.
"""

import numpy as np

from retint.color.gamut import linear_rgb
from retint.color.lab import Floats, mix

_CONES_FROM_RGB = np.array(
    [
        [0.4122214708, 0.5363325363, 0.0514459929],
        [0.2119034982, 0.6806995451, 0.1073969566],
        [0.0883024619, 0.2817188376, 0.6299787005],
    ],
    np.float32,
)
_OPPONENTS_FROM_ROOTS = np.array(
    [[1.9779984951, -2.4285922050, 0.4505937099], [0.0259040371, 0.7827717662, -0.8086757660]],
    np.float32,
)
# Nearer to black or white, sRGB leaves too little color to judge a hue by.
_DARKEST, _LIGHTEST = 20, 80
_TURNS = np.radians(np.arange(-30, 31, dtype=np.float32))
# Where the gamut makes several turns look alike, the least wins.
_COST_OF_TURNING = 0.05


def seen_hue(lightness: Floats, a: Floats, b: Floats) -> Floats:
    """The Oklab hue, in radians, of a Lab color as Retint renders it."""
    linear = np.stack(linear_rgb(lightness, a, b), axis=-1)
    opponents = mix(np.cbrt(mix(linear, _CONES_FROM_RGB)), _OPPONENTS_FROM_ROOTS)
    return np.asarray(np.arctan2(opponents[..., 1], opponents[..., 0]))


def turn_for(lab: Floats, lightness: Floats) -> Floats:
    """The angles (N,) by which to turn colors (N, 3), so that each keeps its hue at `lightness`."""
    own = lab[:, 0]
    there = lightness.clip(np.minimum(own, _DARKEST), np.maximum(own, _LIGHTEST))
    a, b = np.moveaxis(turned(lab[:, None, 1:], _TURNS), -1, 0)
    miss = seen_hue(np.broadcast_to(there[:, None], a.shape), a, b) - seen_hue(*lab.T)[:, None]
    cost = np.abs((miss + np.pi) % (2 * np.pi) - np.pi) + _COST_OF_TURNING * np.abs(_TURNS)
    return np.asarray(_TURNS[cost.argmin(axis=1)])


def turned(chroma: Floats, angle: Floats) -> Floats:
    """Chroma (..., 2) of the same strength, turned by `angle` radians."""
    a, b, cos, sin = chroma[..., 0], chroma[..., 1], np.cos(angle), np.sin(angle)
    return np.stack([a * cos - b * sin, a * sin + b * cos], axis=-1)
