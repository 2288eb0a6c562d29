"""Numba, with the settings that all of Retint's file and line-art loops share."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba
import numpy as np

from retint.color.pixels import Pixels

P = ParamSpec("P")
R = TypeVar("R")


def compiled(loop: Callable[P, R]) -> Callable[P, R]:
    """Compile on first use, keep the code on disk, and let other threads run meanwhile."""
    return cast(Callable[P, R], numba.njit(cache=True, nogil=True, error_model="numpy")(loop))


def writable(pixels: Pixels) -> Pixels:
    """Numba would compile a loop again for arrays that are read-only or strided."""
    return np.require(pixels, requirements=["C", "W"])
