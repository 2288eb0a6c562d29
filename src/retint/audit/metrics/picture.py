"""A picture with the quantities that several metrics share, each computed once."""

from dataclasses import dataclass

import cv2
import numpy as np

from retint.color.lab import Floats, rgb_to_lab
from retint.color.pixels import Pixels

CHROMA_BIN = 8
_AXIS = np.arange(-128, 128, dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Picture:
    """8-bit `rgb`, its `lab`, its `values` as floats, and their local means for SSIM.

    `chroma_bins` (32, 32, 3) holds each bin's share of the pixels, and their mean a* and b*.
    """

    rgb: Pixels
    lab: Floats
    values: Floats
    local_mean: Floats
    chroma_bins: Floats

    @classmethod
    def of(cls, rgb: Pixels) -> Picture:
        lab, values = rgb_to_lab(rgb), rgb.astype(np.float32)
        return cls(rgb, lab, values, ssim_window(values), _chroma_bins(lab))


def ssim_window(values: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (11, 11), 1.5))


def _chroma_bins(lab: Floats) -> Floats:
    # Shifted by half a bin, so that gray lies in the middle of one and not on a corner of four.
    offset = CHROMA_BIN // 2
    fine = cv2.calcHist([lab], [1, 2], None, [256, 256], [-128.5 - offset, 127.5 - offset] * 2)
    side = 256 // CHROMA_BIN
    by_a = fine.reshape(side, CHROMA_BIN, 256)
    axis = _AXIS - offset
    rows = by_a.sum(axis=1)
    sums = np.stack([rows, (axis.reshape(side, 1, -1) @ by_a)[:, 0], rows * axis])
    count, a, b = sums.reshape(3, side, side, CHROMA_BIN).sum(axis=3)
    return np.dstack([count / count.sum(), a / count.clip(1), b / count.clip(1)])
