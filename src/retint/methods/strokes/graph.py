"""The graph of 3 × 3 neighbors that the methods share, and spreading values over it."""

import cv2
import numpy as np
from numpy.typing import ArrayLike

from retint.color.lab import Floats
from retint.color.pixels import Pixels, resize
from retint.guidance.marks import NO_MARKS, Marks


def windows(plane: Pixels, outside: float) -> Pixels:
    """A view (3, 3, H, W) of each pixel's window, with `outside` beyond the border."""
    padded = np.pad(plane, 1, constant_values=outside)
    return np.lib.stride_tricks.sliding_window_view(padded, plane.shape)


def differences(lightness: Floats) -> Floats:
    """The distances (3, 3, H, W) to the neighbors' lightness; huge for the center and outside."""
    distances = np.subtract(windows(lightness, 1e9), lightness, order="C")
    distances[1, 1] = 1e9
    return np.asarray(np.abs(distances, out=distances))


def local_variance(plane: Floats, side: int = 3) -> Floats:
    """The variance in the part of each pixel's window that lies in the picture."""
    exact = plane.astype(np.float64)
    count, total, squares = (
        cv2.boxFilter(power, -1, (side, side), normalize=False, borderType=cv2.BORDER_CONSTANT)
        for power in (np.ones_like(exact), exact, exact * exact)
    )
    return np.asarray((squares / count - np.square(total / count)).clip(0), np.float32)


def normalized(weights: Floats) -> Floats:
    weights /= weights.sum(axis=(0, 1)) + np.float32(1e-30)
    return weights


def affinities(lightness: Floats) -> Floats:
    """Levin's weights (3, 3, H, W), with the constants of the authors' program."""
    squares = differences(lightness)
    squares *= squares
    # The likest neighbor keeps a weight of at least 0.01, and flat areas a variance above 0.
    floor = np.maximum(squares.min(axis=(0, 1)) / np.float32(np.log(100)), 0.02)
    squares /= -np.maximum(0.6 * local_variance(lightness), floor)
    return normalized(np.exp(squares, out=squares))


def spread(weights: Floats, held: Floats, hold: ArrayLike) -> Floats:
    """`solver.solve`, which brings in Numba only now."""
    from retint.methods.strokes.solver import solve

    return solve(weights, held, np.asarray(hold, np.float32))


def settle(weights: Floats, guess: Floats, hold: Floats, marks: Marks = NO_MARKS) -> Floats:
    """Smooth a `guess` at the chroma along the picture's edges, with `marks` fixed.

    The guess and its `hold` may be of any size. A hold of 1/n² averages over about n pixels.
    """
    shape = weights.shape[2:]
    chroma, marked = marks.raster(shape)
    firmness = resize(hold, shape)
    held = resize(guess * hold[..., None], shape) / (firmness[..., None] + np.float32(1e-20))
    held[marked] = chroma[marked]
    return spread(weights, held, np.maximum(firmness, marked))
