"""A layered picture, as the layered formats store it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import Pixels


@dataclass(frozen=True)
class ColorLayer:
    """One opaque color. `mask` says where, within a box, and is called when the layer is saved."""

    name: str
    color: tuple[int, int, int]
    top: int
    left: int
    mask: Callable[[], NDArray[np.bool_]]


@dataclass(frozen=True)
class PixelLayer:
    """8-bit pixels with alpha, as large as the picture."""

    name: str
    pixels: Pixels
    top: int = 0
    left: int = 0


Layer = ColorLayer | PixelLayer


@dataclass(frozen=True)
class Stack:
    """`layers` run from bottom to top, and `merged` is the 8-bit RGB or RGBA sum of them."""

    layers: Sequence[Layer]
    merged: Pixels
