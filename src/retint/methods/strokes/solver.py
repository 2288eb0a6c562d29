"""Solves "each pixel is the weighted mean of its neighbors" exactly, by multifrontal elimination.

Edges make this system nearly singular, which stalls iterative solvers. Here, as in Grassmann,
Taksar and Heyman (1985), a pivot is the sum of its row's other weights. Nothing is subtracted, so
single precision stays accurate however faint the link between a region and its strokes.

A front's row holds a pixel's held values times their weight, that weight, then its other weights.
"""

import numpy as np

from retint.color.lab import Floats
from retint.compiled import vectorized
from retint.methods.strokes.dissection import (
    FIRST,
    FRONT,
    KEPT,
    RING,
    SECOND,
    SIZE,
    STRIDE,
    Integers,
    list_front,
    plan,
)
from retint.methods.strokes.lanes import FLOAT_LANES, add_product, add_product_by_four
from retint.parallel import spread

# Every entry starts at this, so that no pivot is zero and no product is a slow subnormal.
FAINTEST = 1e-17
BLOCK = 16


def solve(weights: Floats, held: Floats, hold: Floats) -> Floats:
    """Return x (H, W, C) where `x = hold · held + (1 − hold) · the neighbors' weighted mean`.

    `weights` (3, 3, H, W) are each pixel's for its window, and sum to 1; the center's and those
    outside the picture are 0. `hold` (H, W) runs from 0, for a free pixel, to 1 for a fixed one.
    """
    height, width, channels = held.shape
    area, header = height * width, channels + 1
    links = np.empty((area, 9), np.float32)
    np.multiply(weights.reshape(9, area).T, 1 - hold.reshape(area, 1), out=links)
    links[:, 4] = hold.ravel()
    values = np.array(held, np.float32, order="C").reshape(area, channels)

    boxes = np.empty((area, SECOND + 1), np.int64)
    count, front_floats, kept_floats = plan(height, width, header, boxes)
    work, kept = _aligned(front_floats), _aligned(kept_floats)
    work[0] = 1
    middle = int(boxes[0, SECOND]) or 1
    halves = (1, middle), (middle, count)
    shared = boxes, height, width, values, kept
    spread(lambda half: _eliminate(half[0], half[1], *shared, links, work), halves)
    _eliminate(0, 1, *shared, links, work)
    _substitute(0, 1, *shared)
    spread(lambda half: _substitute(half[0], half[1], *shared), halves)
    return values.reshape(held.shape)


def _aligned(count: int) -> Floats:
    floats = np.empty(count + FLOAT_LANES, np.float32)
    return floats[-floats.ctypes.data // 4 % FLOAT_LANES :]


@vectorized
def _eliminate(
    start: int,
    stop: int,
    boxes: Integers,
    height: int,
    width: int,
    values: Floats,
    kept: Floats,
    links: Floats,
    work: Floats,
) -> None:
    """Express the pivots of each of those boxes by its ring, halves before wholes."""
    header = values.shape[1] + 1
    pixels = np.empty(header + 5 * (height + width) + 16, np.int64)
    inner = np.empty(len(pixels), np.int64)
    slots = np.zeros(height * width, np.int32)
    for index in range(stop - 1, start - 1, -1):
        box = boxes[index]
        front, stride, ring, size = box[FRONT], box[STRIDE], box[RING], box[SIZE]
        list_front(box, height, width, header, pixels)
        for slot in range(header, size):
            slots[pixels[slot]] = slot
        for place in _span(front + header * stride, front + size * stride):
            work[place] = FAINTEST
        _add_pixels(work, box, pixels, slots, width, links, values)
        for half in (box[FIRST], box[SECOND]):
            if half:
                list_front(boxes[half], height, width, header, inner)
                for slot in range(boxes[half, RING]):
                    inner[slot] = slot if slot < header else slots[inner[slot]]
                _add_half(work, box, boxes[half], inner, header)
        for end in range(size, ring, -BLOCK):
            _eliminate_block(work, front, stride, header, max(end - BLOCK, ring), end)
        source, target = np.uintp(front + ring * stride), np.uintp(box[KEPT])
        for place in _span(0, (size - ring) * stride):
            kept[target + place] = work[source + place]


@vectorized
def _span(start: int, stop: int) -> range:
    # Unsigned indexes cannot count from the end, which lets loops over them be vectorized.
    return range(np.uintp(start), np.uintp(stop))


@vectorized
def _add_pixels(
    work: Floats,
    box: Integers,
    pixels: Integers,
    slots: Integers,
    width: int,
    links: Floats,
    values: Floats,
) -> None:
    """Enter the links from and to the pivots that no smaller box has taken."""
    front, stride, channels = box[FRONT], box[STRIDE], values.shape[1]
    for slot in range(box[RING], box[SIZE]):
        pixel, row = pixels[slot], front + slot * stride
        for channel in range(channels):
            work[row + channel] = links[pixel, 4] * values[pixel, channel]
        work[row + channels] += links[pixel, 4]
        for link in range(9):
            # Past the left or right border this is some other pixel, linked with weight 0.
            neighbor = pixel + (link // 3 - 1) * width + link % 3 - 1
            if link == 4 or not 0 <= neighbor < len(slots):
                continue
            other = slots[neighbor]
            if channels < other < box[SIZE] and pixels[other] == neighbor:
                work[row + other] += links[pixel, link]
                if other < box[RING]:
                    work[front + other * stride + slot] += links[neighbor, 8 - link]


@vectorized
def _add_half(work: Floats, box: Integers, half: Integers, slots: Integers, header: int) -> None:
    """Add what is left of a half's front, whose rows and columns go to `slots`."""
    front, stride, count = box[FRONT], box[STRIDE], half[RING]
    half_front, half_stride = half[FRONT], half[STRIDE]
    # A band of rows at a time stays in the cache while its runs of columns are added.
    for band in range(header, count, 32):
        start = 0
        while start < count:
            run = 1
            while (
                run < min(FLOAT_LANES, count - start) and slots[start + run] == slots[start] + run
            ):
                run += 1
            target, source = front + slots[start], half_front + start
            for row in range(band, min(band + 32, count)):
                add_product(
                    work, target + slots[row] * stride, 0, source + row * half_stride, 1, 0, run
                )
            start += run


@vectorized
def _eliminate_block(
    work: Floats, front: int, stride: int, header: int, start: int, end: int
) -> None:
    """Express rows `start` to `end` by the columns before them, and put that in the rows above."""
    block = front + start * stride
    for pivot in range(end - 1, start - 1, -1):
        row = front + pivot * stride
        total = np.float32(0)
        for place in _span(row + header - 1, row + pivot):
            total += work[place]
        scale = np.float32(1) / total
        for place in _span(row, row + pivot):
            work[place] *= scale
        _add_rows(work, block, pivot - start, stride, pivot, row, 1)
    for done in range(1, end - start):
        _add_rows(work, block + done * stride, 1, stride, start, block, done)
    _add_rows(work, front + header * stride, start - header, stride, start, block, end - start)


@vectorized
def _add_rows(
    work: Floats, first: int, rows: int, stride: int, width: int, source: int, count: int
) -> None:
    """To `width` columns of `rows` rows add `count` source rows, times the next columns."""
    rest = first + rows // 4 * 4 * stride
    for row in range(first, rest, 4 * stride):
        for x in range(0, width, FLOAT_LANES):
            add_product_by_four(work, row + x, row + width, source + x, count, stride, width - x)
    for row in range(rest, first + rows * stride, stride):
        for x in range(0, width, FLOAT_LANES):
            add_product(work, row + x, row + width, source + x, count, stride, width - x)


@vectorized
def _substitute(
    start: int, stop: int, boxes: Integers, height: int, width: int, values: Floats, kept: Floats
) -> None:
    """Find the pivots of each of those boxes from its ring, wholes before halves."""
    channels = values.shape[1]
    header = channels + 1
    pixels = np.empty(header + 5 * (height + width) + 16, np.int64)
    known = np.empty(len(pixels), np.float32)
    for index in range(start, stop):
        box = boxes[index]
        ring, size = box[RING], box[SIZE]
        list_front(box, height, width, header, pixels)
        for channel in range(channels):
            for slot in range(header, ring):
                known[slot] = values[pixels[slot], channel]
            for slot in range(ring, size):
                row = np.uintp(box[KEPT] + (slot - ring) * box[STRIDE])
                total = kept[row + np.uintp(channel)]
                for other in _span(
                    header, max(ring, size - (size - 1 - slot) // BLOCK * BLOCK - BLOCK)
                ):
                    total += kept[row + other] * known[other]
                known[slot] = values[pixels[slot], channel] = total
