"""Where the skin is in an original: from the skin head, or from the user's masks."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.color.pixels import Shape, has_alpha, resize, same_aspect, without_alpha
from retint.errors import InputError
from retint.media.files import file_digest
from retint.media.read import read_pixels
from retint.methods.builtin.heads import HEADS

Mask = NDArray[np.bool_]
# Well above a half, because a pixel of hair or background costs more than one of skin left out.
SURE = 0.8
SMALLEST_SHARE = 0.001


@cache
def head_digest() -> str:
    return file_digest(HEADS.skin_file)


def found_mask(skin: Floats, shape: Shape) -> Mask:
    """Where a scene's probability of `skin` is high; none at all if there is only a speck."""
    mask = resize(skin, shape) > SURE
    return np.asarray(mask & (mask.mean() >= SMALLEST_SHARE))


def stored_mask(path: Path, shape: Shape) -> Mask:
    """Skin is what is opaque on a transparent layer, and otherwise what is bright."""
    pixels = read_pixels(path)
    if not same_aspect(pixels.shape, shape):
        raise InputError(f"its mask is {pixels.shape[1]} × {pixels.shape[0]}, another shape")
    layered = has_alpha(pixels) and pixels[..., -1].min() < pixels[..., -1].max()
    values = pixels[..., -1] if layered else without_alpha(pixels).max(axis=2)
    return np.asarray(resize(values.astype(np.float32), shape) > values.max() / 2)
