"""The level-set fronts. They only ever advance, so fast marching solves them in one pass."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.compiled import compiled
from retint.lineart.grid import UNKNOWN, Bytes, Labels, Mask
from retint.lineart.loops import STEPS
from retint.lineart.manga.patterns import FAINTEST_PATTERN

PLAIN = -1
# The ring must outlast the slowest step.
_SLOWEST, _TICKS_A_STEP, _RING = 0.02, 2, 128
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
    # Several blocks share a sample of the features, and each is asked about from several sides.
    feature_row = np.arange(height) * features.shape[0] // height
    feature_column = np.arange(width) * features.shape[1] // width
    compared_with = np.full(features.shape[:2], UNKNOWN, np.int32)
    likeness = np.zeros(features.shape[:2], np.float32)

    def speed(front: int, y: int, x: int) -> float:
        if scales[front] == PLAIN:
            free = ease[y, x] * allowed[front, region[y, x]]
        else:
            free = 1 - ((tones[scales[front], y, x] - tone[front]) / tolerance[front]) ** 2
        v, u = feature_row[y], feature_column[x]
        if free > 0 and compared_with[v, u] != front:
            apart, together = 0.0, 1e-9
            for band in range(features.shape[2]):
                apart += (features[v, u, band] - wanted[front, band]) ** 2
                together += (features[v, u, band] + wanted[front, band]) ** 2
            limit = _PLAIN_LIMIT**2 if scales[front] == PLAIN else 0.0
            likeness[v, u] = max(0.0, 1 - apart / (limit + together * halt[front] ** 2))
            compared_with[v, u] = front
        return float(free * likeness[v, u])

    # Waiting blocks lie in a ring of lists, one a tick, which orders them well enough.
    waiting, following = np.full(_RING, -1, np.int32), np.empty(height * width, np.int32)
    count = tick = 0
    for seed in range(len(at)):
        y, x = divmod(at[seed], width)
        if speed(stroke[seed], y, x) > 0:
            owner[y, x], arrival[y, x] = stroke[seed], 0
            following[at[seed]], waiting[0], count = waiting[0], at[seed], count + 1
    while count:
        while waiting[tick % _RING] < 0:
            tick += 1
        y, x = divmod(int(waiting[tick % _RING]), width)
        waiting[tick % _RING], count = following[y * width + x], count - 1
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
            delay, behind, beside = 1 / max(pace, _SLOWEST), float(arrival[y, x]), np.inf
            for row, column in ((v + right, u + down), (v - right, u - down)):
                if 0 <= row < height and 0 <= column < width and owner[row, column] == front:
                    beside = min(beside, arrival[row, column])
            time = behind + delay
            if abs(behind - beside) < delay:
                time = (behind + beside + np.sqrt(2 * delay**2 - (behind - beside) ** 2)) / 2
            if owner[v, u] == UNKNOWN:
                due, place = max(tick, int(time * _TICKS_A_STEP)) % _RING, v * width + u
                following[place], waiting[due], count = waiting[due], place, count + 1
            if time < arrival[v, u]:
                owner[v, u], arrival[v, u] = front, time
    return owner
