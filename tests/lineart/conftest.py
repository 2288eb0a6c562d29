import cv2
import numpy as np
import pytest


class Studio:
    """A 400 × 300 page and a stroke layer, to draw on."""

    def __init__(self, scale=1):
        self.scale = scale
        self.drawing = np.full((300 * scale, 400 * scale), 255, np.uint8)
        self.strokes = np.zeros((*self.drawing.shape, 4), np.uint8)

    def _at(self, point):
        return point[0] * self.scale, point[1] * self.scale

    def line(self, start, end, width=2):
        cv2.line(self.drawing, self._at(start), self._at(end), 0, width, cv2.LINE_AA)

    def ring(self, center, radius, gap=0, width=2):
        """`gap` pixels are left open on the right."""
        center, radius = self._at(center), radius * self.scale
        cv2.circle(self.drawing, center, radius, 0, width, cv2.LINE_AA)
        if gap:
            cv2.circle(self.drawing, (center[0] + radius, center[1]), gap // 2, 255, -1)

    def stroke(self, start, end, color, width=6):
        cv2.line(self.strokes, self._at(start), self._at(end), (*color, 255), width * self.scale)


@pytest.fixture
def page():
    return Studio()


@pytest.fixture
def large_page():
    """4.3 megapixels, which is more than the working grid holds."""
    return Studio(6)


@pytest.fixture
def rings(page):
    """A red ring with a gap and a blue one, on bare paper."""
    page.ring((110, 150), 70, gap=8)
    page.ring((290, 150), 70)
    page.stroke((90, 150), (130, 150), (220, 40, 40))
    page.stroke((270, 150), (310, 150), (40, 80, 220))
    return page
