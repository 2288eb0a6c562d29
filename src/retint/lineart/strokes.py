"""Reads a layer of strokes onto the working grid."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import Pixels, has_alpha, to_bytes
from retint.compiled import writable
from retint.errors import InputError
from retint.guidance.painted import paint_on_copy
from retint.lineart.grid import Bytes, Labels, Mask, page_size, parts, square
from retint.lineart.loops import join, most_opaque
from retint.lineart.palette import choose_colors

# In levels of 255: the faintest paint, and how far stored colors stray from the chosen one.
_FAINTEST = 8
_ROUNDING = 3
_FLATTENED_NOISE = 16
# Less than photographs ask of paint, since a stroke must stay in one piece to be judged as one.
_PURITY = 0.8
# As a share of the page's size.
_WIDEST_BRUSH = 0.05
# A stroke of fewer blocks may be a slip of the pen.
SPECK = 20


@dataclass(frozen=True, eq=False)
class Strokes:
    """The painted blocks, as flat indices `at`. A stroke is a connected patch of one color.

    `label` is each block's place in `colors` from 1, `stroke` its stroke from 0, and `outline`
    the number of its sides that face out of that stroke. `layer` is the RGBA source.
    """

    colors: Bytes
    at: NDArray[np.intp]
    label: Labels
    stroke: Labels
    outline: NDArray[np.intp]
    layer: Bytes


def read_strokes(layer: Pixels, side: int, drawing: Pixels) -> Strokes:
    """`side` is the layer's pixels a block. The `drawing` may be larger than the layer."""
    layer = to_bytes(layer)
    flattened = not has_alpha(layer) or layer[..., -1].min() == 255
    if flattened:
        layer = _lifted(layer, drawing)
    elif layer.shape[2] == 2:
        layer = layer[..., [0, 0, 0, 1]]
    blocks = most_opaque(writable(layer), side)
    alpha = np.ascontiguousarray(blocks[..., 3])
    blob, painted = _brush_cores(alpha)
    at = np.flatnonzero(painted)
    if not len(at):
        raise InputError("no strokes were found: the layer is empty")

    codes = blocks.view("<u4").ravel()[at] & 0xFFFFFF
    beside = _neighbors(at, alpha.shape)
    level = ((beside < 0) | (codes[beside] == codes)).all(axis=0)
    tolerance = _FLATTENED_NOISE if flattened else _ROUNDING
    opaque = alpha.take(at) == 255
    colors, label = choose_colors(codes, blob.take(at), level, opaque, tolerance)

    links = _links(label, beside, reach=int(_WIDEST_BRUSH * page_size(alpha.shape)))
    pure = label > 0
    stroke = np.unique(join(len(at), links)[pure], return_inverse=True)[1].astype(np.int32)
    outline = ((beside[::2] < 0) | (label[beside[::2]] != label)).sum(axis=0)
    return Strokes(colors, at[pure], label[pure], stroke, outline[pure], layer)


def _links(label: Labels, beside: Labels, reach: int) -> Labels:
    """Pairs of blocks of one stroke, which goes on beneath any other that crosses it."""
    links = []
    for step in beside[:4]:
        start = end = np.flatnonzero(label).astype(np.int32)
        for _ in range(1 + reach):
            end = step[end]
            start, end = start[end >= 0], end[end >= 0]
            same = label[start] == label[end]
            links.append(np.stack([start[same], end[same]], axis=1))
            start, end = start[~same], end[~same]
    return np.concatenate(links)


def _lifted(copy: Bytes, drawing: Pixels) -> Bytes:
    """The paint on a copy of the drawing or on a plain sheet, as a transparent layer."""
    colors, painted = paint_on_copy(copy, drawing, _PURITY)
    # Each speck that was left would become a color of its own.
    strokes = cv2.morphologyEx(painted.view(np.uint8), cv2.MORPH_OPEN, square(3))
    return np.dstack([colors, strokes * np.uint8(255)])


def _brush_cores(alpha: Bytes) -> tuple[Labels, Mask]:
    """The blobs of paint, and their pixels but the soft fringe, where colors are imprecise."""
    faintest = min(_FAINTEST, int(alpha.max()) // 2)
    count, blob = parts(alpha > faintest)
    at = np.flatnonzero(blob)
    peak = np.zeros(count, np.uint8)
    np.maximum.at(peak, blob.take(at), alpha.take(at))
    core = np.zeros(alpha.shape, bool)
    core.flat[at] = alpha.take(at) > np.maximum(peak[blob.take(at)] // 3, peak.max() // 8)
    return blob, core


def _neighbors(at: NDArray[np.intp], shape: tuple[int, ...]) -> Labels:
    """For each place, where in `at` its eight neighbors are (8, N), clockwise from the right."""
    height, width = shape
    number = np.full((height + 2) * (width + 2), -1, np.int32)
    framed = at + 2 * (at // width) + width + 3
    number[framed] = np.arange(len(at))
    steps = np.array([1, width + 3, width + 2, width + 1])
    return np.asarray(number[framed + np.concatenate([steps, -steps])[:, None]])
