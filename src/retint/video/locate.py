"""Finds the frame that a hand-colored picture was made from."""

from collections.abc import Sequence

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Shape, resize

# The correlation of detail above which a picture is a frame, though repainted or trimmed.
SAME_FRAME = 0.7


class Locator:
    """Is shown each frame's luma, of that `shape`, and keeps the best match for each picture."""

    def __init__(self, pictures: Sequence[Floats], shape: Shape) -> None:
        self.shape = shape
        self._details = np.array([_detail(resize(luma, shape)) for luma in pictures])
        self._scores = np.full(len(pictures), SAME_FRAME)
        self._numbers = np.full(len(pictures), -1)

    def add(self, number: int, luma: Floats) -> None:
        if len(self._numbers):
            scores = self._details @ _detail(luma)
            self._numbers[scores > self._scores] = number
            self._scores = np.maximum(self._scores, scores)

    def found(self) -> list[int]:
        """Each picture's frame, or -1."""
        return list(self._numbers.tolist())


def _detail(luma: Floats) -> Floats:
    """A unit vector of local contrast. Paint changes the tones, and bars must not dominate."""
    detail = cv2.GaussianBlur(luma, (0, 0), 0.8) - cv2.GaussianBlur(luma, (0, 0), 4)
    strength = np.sqrt(cv2.GaussianBlur(detail * detail, (0, 0), 4) + 4)
    vector = (detail / strength).ravel()
    return np.asarray(vector / (np.linalg.norm(vector) + 1e-3))
