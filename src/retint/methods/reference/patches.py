"""What the reference methods compare: neighborhoods, at a like scale and exposure."""

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.color.pixels import Shape, fitted, resize


def like_sized(reference: Floats, shape: Shape) -> Floats:
    """The reference with about the area of a picture of that shape, so that textures compare."""
    return resize(reference, fitted(reference.shape, shape[0] * shape[1]))


def remapped(source: Floats, source_part: Floats, target_part: Floats) -> Floats:
    """Hertzmann's luminance remapping: the line that gives one part the other's mean and spread."""
    gain = (target_part.std() + 1e-3) / (source_part.std() + 1e-3)
    return np.asarray((source - source_part.mean()) * gain + target_part.mean(), np.float32)


def patches(lightness: Floats, side: int) -> Floats:
    """A view (H, W, side, side) of each pixel's neighborhood."""
    padded = np.pad(lightness, side // 2, mode="symmetric")
    return np.lib.stride_tricks.sliding_window_view(padded, (side, side))


def jittered(shape: Shape, count: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Rows and columns of about `count` pixels, one at random in each cell of a grid."""
    grid = np.minimum(fitted(shape, count), count)
    places = np.indices(tuple(grid)).reshape(2, -1).T + np.random.default_rng(0).random(
        (grid.prod(), 2)
    )
    rows, columns = (places / grid * shape[:2]).astype(np.intp).T
    return rows, columns
