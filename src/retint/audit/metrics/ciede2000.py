"""The CIEDE2000 color difference (Sharma, Wu and Dalal 2005), without trigonometry.

Hues are unit vectors, so that the loop compiles to vector instructions.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from retint.color.lab import Floats
from retint.compiled import inlined, vectorized

F = np.float32
_TINY = F(1e-12)
_COS_30, _COS_6, _COS_63, _COS_275 = np.cos(np.radians([30, 6, 63, 275])).astype(F)
_SIN_30, _SIN_6, _SIN_63, _SIN_275 = np.sin(np.radians([30, 6, 63, 275])).astype(F)
_PER_BLUE_WIDTH = F(1 / math.radians(25) ** 2)


def ciede2000(one: ArrayLike, other: ArrayLike) -> Floats:
    """The differences (...) between Lab colors (..., 3), which broadcast."""
    shape = np.broadcast_shapes(np.shape(one), np.shape(other))
    differences = np.empty(shape[:-1], F)
    flat = (np.ascontiguousarray(np.broadcast_to(lab, shape), F).ravel() for lab in (one, other))
    first, second = (np.lib.stride_tricks.as_strided(a, writeable=False) for a in flat)
    _fill(first, second, differences.ravel())
    return differences


@inlined
def _vividness(chroma: F) -> F:
    share = chroma * F(1 / 25)
    cube = share * share * share
    seventh = cube * cube * share
    return F(np.sqrt(seventh / (seventh + F(1))))


@inlined
def _hue_weight(c: F, s: F) -> F:
    """T, from the cosine and sine of the mean hue."""
    c2, s2 = c * c - s * s, F(2) * c * s
    c3, s3 = c2 * c - s2 * s, s2 * c + c2 * s
    c4, s4 = c2 * c2 - s2 * s2, F(2) * c2 * s2
    return F(
        F(1)
        - F(0.17) * (c * _COS_30 + s * _SIN_30)
        + F(0.24) * c2
        + F(0.32) * (c3 * _COS_6 - s3 * _SIN_6)
        - F(0.20) * (c4 * _COS_63 + s4 * _SIN_63)
    )


@inlined
def _blue_rotation(c: F, s: F) -> F:
    """sin(60° · exp(−((h − 275°) / 25°)²)), by the series of arccos², exp and sin."""
    u = F(1) - (c * _COS_275 + s * _SIN_275)
    squared = u * (F(2) + u * (F(1 / 3) + u * (F(4 / 45) + u * (F(1 / 35) + u * F(16 / 1575)))))
    z = squared * _PER_BLUE_WIDTH * F(1 / 8)
    root = F(1) / (F(1) + z * (F(1) + z * (F(1 / 2) + z * (F(1 / 6) + z * F(1 / 24)))))
    fourth = root * root * root * root
    x = F(math.pi / 3) * fourth * fourth
    return F(x * (F(1) - x * x * (F(1 / 6) - x * x * (F(1 / 120) - x * x * F(1 / 5040)))))


@vectorized
def _fill(one: Floats, other: Floats, differences: Floats) -> None:
    for i in range(len(differences)):
        l1, a1, b1 = one[3 * i], one[3 * i + 1], one[3 * i + 2]
        l2, a2, b2 = other[3 * i], other[3 * i + 1], other[3 * i + 2]
        plain = F(0.5) * (np.sqrt(a1 * a1 + b1 * b1) + np.sqrt(a2 * a2 + b2 * b2))
        stretch = F(1.5) - F(0.5) * _vividness(plain)
        a1, a2 = a1 * stretch, a2 * stretch
        c1, c2 = np.sqrt(a1 * a1 + b1 * b1 + _TINY), np.sqrt(a2 * a2 + b2 * b2 + _TINY)
        x1, y1, x2, y2 = a1 / c1, b1 / c1, a2 / c2, b2 / c2
        x, y, dx, dy = x1 + x2, y1 + y2, x2 - x1, y2 - y1
        length = np.sqrt(x * x + y * y + _TINY)
        x, y = x / length, y / length
        turn = np.sqrt(c1 * c2 * (dx * dx + dy * dy))
        turn = turn if x1 * y2 >= y1 * x2 else -turn
        mean_chroma, off_middle = F(0.5) * (c1 + c2), F(0.5) * (l1 + l2) - F(50)
        off_middle *= off_middle
        light = (l2 - l1) / (F(1) + F(0.015) * off_middle / np.sqrt(F(20) + off_middle))
        chroma = (c2 - c1) / (F(1) + F(0.045) * mean_chroma)
        hue = turn / (F(1) + F(0.015) * mean_chroma * _hue_weight(x, y))
        rotation = F(-2) * _vividness(mean_chroma) * _blue_rotation(x, y)
        differences[i] = np.sqrt(light * light + chroma * chroma + hue * (hue + rotation * chroma))
