"""Converts between lightness and chroma and the pictures that other people's models use."""

import numpy as np

from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import Pixels, white
from retint.errors import UsageError

# Networks overshoot a little. Values further outside 0..1 than this are on another scale.
MOST_OVERSHOOT = 1.0


def chroma_of(result: Pixels, name: str) -> Floats:
    """Chroma from a model's result, which is chroma (h, w, 2) already or RGB (h, w, 3)."""
    if result.ndim != 3 or result.shape[2] not in (2, 3) or not result.size:
        raise UsageError(f"{name} must give chroma (h, w, 2) or RGB (h, w, 3), not {result.shape}")
    if result.shape[2] == 2:
        return result.astype(np.float32, copy=False)
    rgb = result.astype(np.float32) / white(result)
    if result.dtype.kind == "i" or not np.abs(rgb - 0.5).max() <= 0.5 + MOST_OVERSHOOT:
        raise UsageError(f"{name} must give RGB as uint8, uint16, or finite floats from 0 to 1")
    return rgb_to_lab(rgb.clip(0, 1))[..., 1:]
