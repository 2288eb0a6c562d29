"""Finds the frame that a hand-colored picture was made from, and lays the one on the other."""

from collections.abc import Sequence

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Shape, fitted, resize
from retint.video.motion import FLOW_PIXELS, Flow, Step, fetch, look

# Correlations of detail: enough to try aligning, enough after that, and enough to need none.
CANDIDATE, SAME_FRAME, EXACT = 0.4, 0.7, 0.9
# Local mean squares of the difference in detail, at which trust starts to fall and is gone.
AGREEING, DIFFERENT = 0.5, 1.0


class Locator:
    """Is shown each frame's luma, of that `shape`, and keeps the best match for each picture."""

    def __init__(self, pictures: Sequence[Floats], shape: Shape) -> None:
        self.shape = shape
        self._pictures = [resize(luma, shape) for luma in pictures]
        self._details = np.array([_vector(picture) for picture in self._pictures])
        self._scores = np.full(len(pictures), CANDIDATE)
        self._best: dict[int, tuple[int, Floats]] = {}

    def add(self, number: int, luma: Floats) -> None:
        if self._pictures:
            scores = self._details @ _vector(luma)
            for index in np.flatnonzero(scores > self._scores).tolist():
                self._scores[index], self._best[index] = scores[index], (number, luma)

    def found(self) -> list[int]:
        """Each picture's frame, or -1."""
        numbers = [-1] * len(self._pictures)
        for index, (number, luma) in self._best.items():
            if self._scores[index] > EXACT or _alignment(self._pictures[index], luma):
                numbers[index] = number
        return numbers


def laid(tint: Floats, painted: Floats, frame: Floats) -> tuple[Floats, Floats | None]:
    """The `tint` of a picture with the luma `painted`, moved onto the luma `frame`.

    A copy that was trimmed, scaled or taken a moment later is aligned, and comes with a map of
    where the two agree. An exact one is not, nor one that is painted over beyond recognition.
    """
    small = fitted(frame.shape, min(FLOW_PIXELS, frame.size))
    painted, luma = resize(painted, small), resize(frame, small)
    step = None if _vector(painted) @ _vector(luma) > EXACT else _alignment(painted, luma)
    if step is None:
        return tint, None
    unlike = _around(np.square(_detail(fetch(painted, step.places(small))) - _detail(luma)))
    trust = ((DIFFERENT - unlike) / (DIFFERENT - AGREEING)).clip(0, 1)
    return fetch(tint, step.places(frame.shape)), resize(trust, frame.shape)


def _alignment(picture: Floats, frame: Floats) -> Step | None:
    flow = Flow()(look(frame), look(picture))
    step = Step(flow, np.zeros_like(frame))
    moved = fetch(picture, step.places(frame.shape))
    return step if _vector(moved) @ _vector(frame) > SAME_FRAME else None


def _detail(luma: Floats) -> Floats:
    """Local contrast, of even strength. Paint changes the tones, and bars must not dominate."""
    detail = cv2.GaussianBlur(luma, (0, 0), 0.8) - _around(luma)
    return np.asarray(detail / np.sqrt(_around(detail * detail) + 4))


def _vector(luma: Floats) -> Floats:
    vector = _detail(luma).ravel()
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-3))


def _around(values: Floats) -> Floats:
    return np.asarray(cv2.GaussianBlur(values, (0, 0), 4))
