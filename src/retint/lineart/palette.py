"""Tells the colors that an artist chose from those that a soft brush mixed."""

import numpy as np
from numpy.typing import NDArray

from retint.errors import InputError
from retint.lineart.grid import Bytes, Labels, Mask

MOST_COLORS = 255
_MOST_CANDIDATES = 2000
_SMALLEST_PATCH = 12


def choose_colors(
    codes: NDArray[np.uint32], blob: Labels, level: Mask, opaque: Mask, tolerance: int
) -> tuple[Bytes, Labels]:
    """The palette (K, 3), and each painted pixel's place in it from 1, or 0 for a mixture.

    `codes` are the pixels' packed colors and `blob` their patches of paint. `level` marks those
    with no other color beside them. Colors within `tolerance` levels of each other are one.
    """
    distinct, color, count = np.unique(codes, return_inverse=True, return_counts=True)
    rgb = (distinct[:, None] >> np.array([0, 8, 16]) & 255).astype(np.float32)
    level_count, solid_count = (np.bincount(color, kind) for kind in (level, level & opaque))
    commonest = _commonest(blob, color, len(distinct))
    candidate = commonest | ((level_count >= _SMALLEST_PATCH) & (level_count > count / 5))
    # A solid patch, or a patch of paint all to itself, is no accident.
    certain = commonest | ((solid_count >= _SMALLEST_PATCH) & (solid_count > count / 2))

    chosen: list[int] = []
    ranked = np.flatnonzero(candidate)[np.argsort(-count[candidate], kind="stable")]
    for each in ranked[:_MOST_CANDIDATES]:
        if (abs(rgb[chosen] - rgb[each]).max(axis=1) > tolerance).all():
            chosen.append(each)
    if len(chosen) <= 2 * MOST_COLORS:
        for each in reversed(chosen.copy()):
            others = [other for other in chosen if other != each]
            if not certain[each] and _is_mixture(rgb[each], rgb[others], 2 * tolerance):
                chosen = others
    if len(chosen) > MOST_COLORS:
        raise InputError(f"the strokes have over {MOST_COLORS} colors; is that the right layer?")

    place, nearest = np.zeros(len(distinct), np.int32), np.full(len(distinct), 3.0 * tolerance)
    for number, each in enumerate(chosen, 1):
        distance = abs(rgb - rgb[each]).max(axis=1)
        place[distance < nearest] = number
        nearest = np.minimum(nearest, distance)
    return rgb[chosen].astype(np.uint8), place[color]


def _commonest(blob: Labels, color: NDArray[np.intp], colors: int) -> Mask:
    """Which colors are the commonest of some blob."""
    keys, counts = np.unique(blob.astype(np.int64) * colors + color, return_counts=True)
    order = np.lexsort((counts, keys // colors))
    blobs, winners = np.divmod(keys[order], colors)
    return np.isin(np.arange(colors), winners[np.diff(blobs, append=-1) != 0])


def _is_mixture(color: NDArray[np.float32], others: NDArray[np.float32], tolerance: int) -> bool:
    """Whether `color` lies between two `others`, with room for a mix made in linear light."""
    start, span = others[:, None], others[None] - others[:, None]
    length = (span**2).sum(axis=2)
    share = (((color - start) * span).sum(axis=2) / np.maximum(length, 1)).clip(0, 1)
    miss = np.linalg.norm(start + share[..., None] * span - color, axis=2)
    return bool((miss < tolerance + 0.1 * np.sqrt(length) * share * (1 - share)).any())
