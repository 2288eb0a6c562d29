"""Finds the black bars that frame a whole film."""

from typing import NamedTuple

import cv2
import numpy as np

from retint.color.pixels import Pixels
from retint.media.video_signal import Signal

# Transfers of old film often leave the bars a little above black.
BAR_LUMA = 22
# Bars come in pairs. Dark scenery that is wider on one side by this share of the frame is no bar.
LOPSIDED = 0.04
BANDS = 16


class Bars(NamedTuple):
    """Widths in pixels of the stored frame."""

    top: int = 0
    bottom: int = 0
    left: int = 0
    right: int = 0


class BarFinder:
    """Is shown luma planes, and remembers which rows and columns were ever lit."""

    def __init__(self, signal: Signal, width: int, height: int) -> None:
        self._limit = signal.black + BAR_LUMA * signal.luma_step
        self._rows, self._columns = np.zeros(height, bool), np.zeros(width, bool)

    def add(self, samples: Pixels) -> None:
        for lit, lines in ((self._columns, samples), (self._rows, samples.T)):
            if not (lit[0] and lit[-1]):
                # Averaged in bands, so that grain and dust do not count as picture.
                some = np.ascontiguousarray(lines[:: max(1, len(lines) // (8 * BANDS))])
                bands = cv2.resize(some, (len(lit), BANDS), interpolation=cv2.INTER_AREA)
                lit |= bands.max(axis=0) > self._limit

    def bars(self) -> Bars:
        return Bars(*_pair(self._rows), *_pair(self._columns))


def _pair(lit: Pixels) -> tuple[int, int]:
    before, after, slack = int(lit.argmax()), int(lit[::-1].argmax()), int(LOPSIDED * len(lit))
    before, after = min(before, after + slack), min(after, before + slack)
    if before + after > 0.75 * len(lit):
        return 0, 0
    # Even, because two pixels may share their color.
    return before + before % 2, after + after % 2
