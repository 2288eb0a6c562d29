"""Finds a film's cuts, and the frames at which its picture has changed enough to be looked at."""

from array import array
from collections import deque

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from retint.color.lab import Floats
from retint.video.bars import BAR_LUMA
from retint.video.motion import Flow, difference, look

THUMBNAIL_PIXELS = 4000
# Differences between frames, as `motion.difference` gives them.
LEAST_CUT, NEW_KEY = 0.2, 0.15
# A cut differs this many times more than is usual on the busier side of it.
CUT_RATIO, NEIGHBORS = 2.0, 4
# A flash or a blotch lasts no more frames than this, and then the picture is back.
LONGEST_FLASH = 3
KEY_SECONDS = 0.15, 0.5


class Changes:
    """Is shown each frame's thumbnail in turn, and keeps one number of each."""

    def __init__(self, rate: float) -> None:
        self.keys: list[int] = []
        self._gaps = [max(2, round(seconds * min(rate, 60))) for seconds in KEY_SECONDS]
        self._flow = Flow(refined=False)
        self._recent: deque[Floats] = deque(maxlen=LONGEST_FLASH + 1)
        self._differences = array("f")
        self._flashes: set[int] = set()
        self._key: Floats | None = None

    def add(self, luma: Floats) -> bool:
        """Say whether this frame shows something new."""
        number, now = len(self._differences), look(_without_bars(luma))
        change = difference(self._flow, now, self._recent[-1]) if number else 0.0
        if change > LEAST_CUT:
            for back in range(2, len(self._recent) + 1):
                if difference(self._flow, now, self._recent[-back]) < change / CUT_RATIO:
                    self._flashes.update(range(number - back + 1, number + 1))
                    break
        self._differences.append(change)
        self._recent.append(now)
        if is_key := self._is_key(number, now):
            self.keys.append(number)
            self._key = now
        return is_key or change > LEAST_CUT

    def cuts(self) -> list[int]:
        """The number of the first frame of each shot but the first."""
        changes = np.array(self._differences)
        runs = np.sort(sliding_window_view(np.pad(changes, NEIGHBORS), NEIGHBORS), axis=1)
        # The second largest, so that neither repeated frames nor another cut set the level.
        usual = np.maximum(runs[: len(changes), -2], runs[NEIGHBORS + 1 :, -2])
        found = np.flatnonzero((changes > LEAST_CUT) & (changes > CUT_RATIO * usual))
        return [number for number in found.tolist() if number not in self._flashes]

    def _is_key(self, number: int, now: Floats) -> bool:
        if self._key is None or number - self.keys[-1] >= self._gaps[1]:
            return True
        due = number - self.keys[-1] >= self._gaps[0]
        return due and difference(self._flow, now, self._key) > NEW_KEY


def _without_bars(luma: Floats) -> Floats:
    """Bars would take up the contrast, and make all shots look alike."""
    limit = min(BAR_LUMA, float(luma.mean()) / 3)
    lit = np.outer(luma.max(axis=1) > limit, luma.max(axis=0) > limit)
    return np.where(lit, luma, luma[lit].mean()) if lit.any() else luma
