"""Plans nested dissection (George 1973): a grid is cut in two by a line, and so is each half.

A box's front is its pivots, which are the line or all of a smallest box, and the ring of pixels
around the box. It is a dense matrix with a row and a column for each of those pixels.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from retint.compiled import vectorized
from retint.methods.strokes.lanes import FLOAT_LANES

Integers = NDArray[np.integer[Any]]

LARGEST_LEAF = 4
# A box's record. Its front starts at FRONT of the workspace, and its solved pivots at KEPT.
TOP, LEFT, BOTTOM, RIGHT, RING, SIZE, STRIDE, FRONT, KEPT, FIRST, SECOND = range(11)


@vectorized
def cut(top: int, left: int, bottom: int, right: int) -> tuple[int, int, int, int]:
    """The box of a box's pivots."""
    height, width = bottom - top, right - left
    if max(height, width) <= LARGEST_LEAF:
        return top, left, bottom, right
    if height >= width:
        return top + height // 2, left, top + height // 2 + 1, right
    return top, left + width // 2, bottom, left + width // 2 + 1


@vectorized
def plan(height: int, width: int, header: int, boxes: Integers) -> tuple[int, int, int]:
    """Fill `boxes`, each before its halves. Return their count and the floats for FRONT and KEPT.

    The first `header` rows and columns of a front belong to no pixel, and RING and SIZE count them.
    """
    waiting = [(0, 0, height, width, -1)]
    count, kept = 0, 0
    while waiting:
        top, left, bottom, right, parent = waiting.pop()
        box = boxes[count]
        box[TOP], box[LEFT], box[BOTTOM], box[RIGHT] = top, left, bottom, right
        rows = min(bottom + 1, height) - max(top - 1, 0)
        columns = min(right + 1, width) - max(left - 1, 0)
        cut_top, cut_left, cut_bottom, cut_right = cut(top, left, bottom, right)
        pivots = (cut_bottom - cut_top) * (cut_right - cut_left)
        box[RING] = header + rows * columns - (bottom - top) * (right - left)
        box[SIZE] = box[RING] + pivots
        box[STRIDE] = -(-box[SIZE] // FLOAT_LANES) * FLOAT_LANES
        box[FIRST], box[SECOND], box[KEPT] = 0, 0, kept
        kept += pivots * box[STRIDE]
        if parent >= 0:
            boxes[parent, SECOND if boxes[parent, FIRST] else FIRST] = count
        if cut_top > top:
            waiting.append((top, left, cut_top, right, count))
            waiting.append((cut_bottom, left, bottom, right, count))
        elif cut_left > left:
            waiting.append((top, left, bottom, cut_left, count))
            waiting.append((top, cut_right, bottom, right, count))
        count += 1
    return count, _stack_fronts(boxes[:count]), kept


@vectorized
def _stack_fronts(boxes: Integers) -> int:
    """Place the fronts so that none in use is overwritten when boxes are taken last to first."""
    extent = FLOAT_LANES
    for index in range(len(boxes)):
        box = boxes[index]
        # The grid's two halves share no memory, so they can be worked on at once.
        if index in (0, boxes[0, FIRST], boxes[0, SECOND]):
            box[FRONT] = extent
        end = box[FRONT] + box[SIZE] * box[STRIDE]
        extent = max(extent, end + FLOAT_LANES)
        if box[FIRST]:
            second = boxes[box[SECOND]]
            second[FRONT] = end
            boxes[box[FIRST], FRONT] = end + second[SIZE] * second[STRIDE]
    return extent


@vectorized
def list_front(box: Integers, height: int, width: int, header: int, pixels: Integers) -> None:
    """Write the flat index of the front's pixels from `pixels[header]` on: ring, then pivots."""
    top, left, bottom, right = box[TOP], box[LEFT], box[BOTTOM], box[RIGHT]
    count = header
    for y in (top - 1, bottom):
        if 0 <= y < height:
            for x in range(max(left - 1, 0), min(right + 1, width)):
                pixels[count] = y * width + x
                count += 1
    for x in (left - 1, right):
        if 0 <= x < width:
            for y in range(top, bottom):
                pixels[count] = y * width + x
                count += 1
    top, left, bottom, right = cut(top, left, bottom, right)
    for y in range(top, bottom):
        for x in range(left, right):
            pixels[count] = y * width + x
            count += 1
