"""The working grid: a page in square blocks, so that large pages cost little more than small."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import Pixels, Shape

Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Labels = NDArray[np.int32]

MOST_BLOCKS = 2_500_000
# Labels from 1 up are colors.
PAPER = 0
UNKNOWN = -1


def block_side(shape: Shape) -> int:
    return math.ceil(math.sqrt(shape[0] * shape[1] / MOST_BLOCKS))


def page_size(shape: Shape) -> float:
    """The length that gaps and line widths are shares of: the width, or more on a tall page."""
    return max(float(shape[1]), math.sqrt(shape[0] * shape[1]))


def darkest(gray: Bytes, side: int) -> Bytes:
    """Each block's darkest pixel, so that no thin line is lost."""
    eroded = cv2.erode(gray, np.ones((side, side), np.uint8), anchor=(0, 0))
    return np.ascontiguousarray(eroded[::side, ::side], np.uint8)


def averaged(pixels: Pixels, side: int) -> Pixels:
    """Each block's mean."""
    if side == 1:
        return pixels
    below, right = (-length % side for length in pixels.shape[:2])
    whole = cv2.copyMakeBorder(pixels, 0, below, 0, right, cv2.BORDER_REPLICATE)
    means = cv2.resize(whole, None, fx=1 / side, fy=1 / side, interpolation=cv2.INTER_AREA)
    return means.reshape(*means.shape[:2], *pixels.shape[2:])


def enlarged(blocks: Pixels, side: int, shape: Shape) -> Pixels:
    """A new array, in which each pixel has its block's value."""
    return blocks.repeat(side, 1)[:, : shape[1]].repeat(side, 0)[: shape[0]]


def grown(mask: Mask, radius: int) -> Mask:
    return cv2.dilate(mask.view(np.uint8), square(2 * radius + 1)).view(bool)


def parts(mask: Mask, connectivity: int = 8) -> tuple[int, Labels]:
    """Number the connected parts of `mask` from 1. The count includes the 0 around them."""
    count, numbers = cv2.connectedComponents(mask.view(np.uint8), connectivity=connectivity)
    return count, np.asarray(numbers, np.int32)


def large_parts(mask: Mask, area: float) -> Mask:
    """The connected parts of `mask` that are larger than `area`."""
    _, part = parts(mask)
    return np.asarray(mask & (np.bincount(part.ravel()) > area).take(part))


def square(side: float) -> Bytes:
    """A structuring element with a center."""
    return np.ones((int(side) | 1,) * 2, np.uint8)


def rim(array: Pixels) -> Pixels:
    """The values along the page's edge."""
    return np.concatenate([array[0], array[-1], array[:, 0], array[:, -1]])


def borders(labels: Labels) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The flat indices of each pair of neighbors that differ."""
    width, flat = labels.shape[1], labels.ravel()
    left, upper = np.flatnonzero(flat[:-1] != flat[1:]), np.flatnonzero(labels[:-1] != labels[1:])
    left = left[left % width != width - 1]
    return np.concatenate([left, upper]), np.concatenate([left + 1, upper + width])
