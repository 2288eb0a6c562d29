"""The level-set fronts. They only ever advance, so fast marching solves them in one pass."""

import heapq
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.lineart.grid import UNKNOWN, Bytes, Labels, Mask
from retint.lineart.loops import STEPS
from retint.lineart.manga.patterns import FAINTEST_PATTERN
from retint.media.compiled import compiled

PLAIN = -1
# A plain front halts on a pattern this strong.
_PLAIN_LIMIT = 1.5 * FAINTEST_PATTERN


class Fronts(NamedTuple):
    """For each stroke: the `features` under it, and its pattern's `scale` or `PLAIN`.

    A pattern's front halts where the features differ from its own by the share `halt` of their
    sum, or the tone from its `tone` by `tolerance`. A plain front keeps to the closed regions that
    `allowed` (strokes, regions) gives it.
    """

    features: Floats
    scale: Labels
    halt: Floats
    tone: Floats
    tolerance: Floats
    allowed: Mask


class Ground(NamedTuple):
    """What the fronts move over. `ease` is a plain front's speed: 0 on lines, low in narrows."""

    features: Floats
    tones: Bytes
    region: Labels
    ease: Floats


@compiled
def march(ground: Ground, fronts: Fronts, at: NDArray[np.intp], stroke: Labels) -> Labels:
    """The stroke whose front reaches each block first from the places `at`, or `UNKNOWN`."""
    features, tones, region, ease = ground
    wanted, scales, halt, tone, tolerance, allowed = fronts
    height, width = region.shape
    owner = np.full((height, width), UNKNOWN, np.int32)
    arrival = np.full((height, width), np.inf, np.float32)
    reached = np.zeros((height, width), np.bool_)

    def speed(front: int, y: int, x: int) -> float:
        if scales[front] == PLAIN:
            free = ease[y, x] * allowed[front, region[y, x]]
        else:
            free = 1 - ((tones[scales[front], y, x] - tone[front]) / tolerance[front]) ** 2
        v, u = y * features.shape[0] // height, x * features.shape[1] // width
        apart, together = 0.0, 1e-9
        for band in range(features.shape[2] if free > 0 else 0):
            apart += (features[v, u, band] - wanted[front, band]) ** 2
            together += (features[v, u, band] + wanted[front, band]) ** 2
        limit = _PLAIN_LIMIT**2 if scales[front] == PLAIN else 0.0
        return float(free * (1 - apart / (limit + together * halt[front] ** 2)))

    heap = [(0.0, 0) for _ in range(0)]  # Tells Numba the type.
    for seed in range(len(at)):
        y, x = divmod(at[seed], width)
        if speed(stroke[seed], y, x) > 0:
            owner[y, x], arrival[y, x] = stroke[seed], 0
            heap.append((0.0, at[seed]))
    while heap:
        y, x = divmod(heapq.heappop(heap)[1], width)
        if reached[y, x]:
            continue
        reached[y, x], front = True, owner[y, x]
        for step in range(4):
            down, right = STEPS[step]
            v, u = y + down, x + right
            if not (0 <= v < height and 0 <= u < width) or reached[v, u]:
                continue
            pace = speed(front, v, u)
            if pace <= 0:
                continue
            # The upwind solution of |∇T| = 1 / speed, with the neighbors across this step.
            delay, behind, beside = 1 / pace, float(arrival[y, x]), np.inf
            for row, column in ((v + right, u + down), (v - right, u - down)):
                if 0 <= row < height and 0 <= column < width and owner[row, column] == front:
                    beside = min(beside, arrival[row, column])
            time = behind + delay
            if abs(behind - beside) < delay:
                time = (behind + beside + np.sqrt(2 * delay**2 - (behind - beside) ** 2)) / 2
            if time < arrival[v, u]:
                owner[v, u], arrival[v, u] = front, time
                heapq.heappush(heap, (time, v * width + u))
    return owner
