"""Marks: colored points, the one form that hints and strokes take for every method."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from retint.color.hue import turn_for, turned
from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import Pixels, Shape, lightness_of
from retint.errors import InputError
from retint.guidance.colors import Hint

# Colors within a cube of this side, in Lab, count as one paint.
PAINT_BIN = 8


@dataclass(frozen=True, eq=False)
class Marks:
    """N points, independent of the picture's size.

    `xy` (N, 2) are shares of the width and height, `lab` (N, 3) the colors, and `trust` (N,) is 1
    for a color that a person chose and less for one that was inferred.
    """

    xy: Floats
    lab: Floats
    trust: Floats

    @classmethod
    def at(cls, xy: ArrayLike, lab: ArrayLike, trust: ArrayLike = 1.0) -> Marks:
        places = np.asarray(xy, np.float32).reshape(-1, 2)
        colors = np.asarray(lab, np.float32).reshape(-1, 3)
        return cls(places, colors, np.broadcast_to(np.asarray(trust, np.float32), len(places)))

    @classmethod
    def from_hints(cls, hints: Sequence[Hint], shape: Shape) -> Marks:
        height, width = shape[:2]
        for hint in hints:
            if not (0 <= hint.x < width and 0 <= hint.y < height):
                raise InputError(
                    f"the hint at {hint.x:g},{hint.y:g} is outside the picture ({width} × {height})"
                )
        xy = [((int(hint.x) + 0.5) / width, (int(hint.y) + 0.5) / height) for hint in hints]
        colors = np.array([hint.color for hint in hints], np.uint8).reshape(-1, 3)
        return cls.at(xy, rgb_to_lab(colors))

    def __len__(self) -> int:
        return len(self.xy)

    def __add__(self, other: Marks) -> Marks:
        pairs = ((self.xy, other.xy), (self.lab, other.lab), (self.trust, other.trust))
        return Marks(*map(np.concatenate, pairs))

    def __getitem__(self, chosen: NDArray[np.bool_ | np.intp]) -> Marks:
        return Marks(self.xy[chosen], self.lab[chosen], self.trust[chosen])

    def cells(self, shape: Shape) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The row and the column of each mark on a grid of that shape."""
        size = np.array([shape[1], shape[0]])
        columns, rows = (self.xy * size).astype(np.intp).clip(0, size - 1).T
        return rows, columns

    def lit_by(self, picture: Pixels, *, singly: bool = False) -> Marks:
        """The marks, turned to look like their own hue at the picture's lightness under them.

        Unless `singly`, all marks of one paint turn alike, so that a stroke stays one color.
        """
        if not len(self):
            return self
        under = lightness_of(picture[self.cells(picture.shape)][None])[0]
        bins = np.round(self.lab / PAINT_BIN) @ np.array([1 << 12, 1 << 6, 1], np.float32)
        paints = np.arange(len(self)) if singly else np.unique(bins, return_inverse=True)[1]
        turns = turn_for(group_means(self.lab, paints), group_means(under[:, None], paints)[:, 0])
        chroma = turned(self.lab[:, 1:], turns[paints])
        return Marks(self.xy, np.column_stack([self.lab[:, 0], chroma]), self.trust)

    def raster(self, shape: Shape) -> tuple[Floats, NDArray[np.bool_]]:
        """Chroma (H, W, 2) and where it is marked. Of marks that share a cell, the last wins."""
        chroma, marked = np.zeros((*shape[:2], 2), np.float32), np.zeros(shape[:2], bool)
        cells = self.cells(shape)
        chroma[cells], marked[cells] = self.lab[:, 1:], True
        return chroma, marked


NO_MARKS = Marks.at([], [])


def group_means(values: Floats, groups: NDArray[np.intp]) -> Floats:
    """The mean (G, C) of each group's rows of `values` (N, C). No group may be empty."""
    sums = np.stack([np.bincount(groups, column) for column in values.T], axis=1)
    return np.asarray(sums / np.bincount(groups)[:, None], np.float32)
