"""Optical flow between two frames, and how far it can be believed."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Pixels, Shape, resize

FLOW_PIXELS = 12_000
# The deviation of a look, and the deviation of luma below which a frame is only grain.
CONTRAST, FLAT = 48.0, 10.0


def look(luma: Floats) -> Floats:
    """Luma around zero, without the flicker of exposure and with less grain."""
    smooth = cv2.GaussianBlur(luma, (3, 3), 0)
    mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(smooth))
    return np.asarray((smooth - mean) * np.float32(CONTRAST / np.hypot(deviation, FLAT)))


class Flow:
    """Dense inverse search (Kroeger et al. 2016). It serves one thread."""

    def __init__(self, *, refined: bool = True) -> None:
        self._search = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._search.setFinestScale(0)
        self._search.setVariationalRefinementIterations(2 if refined else 0)
        if refined:
            self._search.setGradientDescentIterations(10)

    def __call__(self, here: Floats, there: Floats) -> Floats:
        """For each pixel of the look `here`, the offset (H, W, 2) to its place in `there`."""
        return np.asarray(self._search.calc(_bytes(here), _bytes(there), None))  # type: ignore[call-overload]


@dataclass(frozen=True, eq=False)
class Step:
    """Where each pixel of a frame lies in another, and by how many pixels the way back misses.

    A miss means that the pixel is hidden in the other frame, or that the flow is wrong.
    """

    flow: Floats
    miss: Floats

    def places(self, shape: Shape) -> Floats:
        """The map for `fetch`, on a grid of that shape."""
        rows, columns = self.miss.shape
        scale = np.diag(np.array([shape[1] / columns, shape[0] / rows], np.float32))
        return np.asarray(resize(cv2.transform(self.flow, scale), shape) + grid(*shape[:2]))


def steps(flow: Flow, first: Floats, second: Floats) -> tuple[Step, Step]:
    """The step that brings values from `first` to `second`, and the one that brings them back."""
    onward, back = flow(second, first), flow(first, second)
    return _checked(onward, back), _checked(back, onward)


def fetch(values: Floats, places: Floats) -> Floats:
    return np.asarray(cv2.remap(values, places, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))


def difference(flow: Flow, here: Floats, there: Floats) -> float:
    """What motion cannot explain between two looks, as a share of their contrast."""
    moved = fetch(there, flow(here, there) + grid(*here.shape))
    return float(cv2.mean(cv2.absdiff(here, moved))[0]) / CONTRAST


@cache
def grid(rows: int, columns: int) -> Floats:
    return np.dstack(np.meshgrid(np.arange(columns), np.arange(rows))).astype(np.float32)


def _checked(flow: Floats, reverse: Floats) -> Step:
    rows, columns, _ = flow.shape
    places = flow + grid(rows, columns)
    outside = places - np.minimum(np.maximum(places, 0), grid(rows, columns)[-1, -1])
    misses = (cv2.magnitude(*cv2.split(part)) for part in (flow + fetch(reverse, places), outside))
    return Step(flow, np.add(*misses))


def _bytes(values: Floats) -> Pixels:
    return cv2.addWeighted(values, 1, values, 0, 128, dtype=cv2.CV_8U)
