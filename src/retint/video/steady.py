"""Carries color along the motion in both directions, and weighs what arrives by its doubt.

This is a two-filter Kalman smoother for each point of the scene. Doubt grows slowly while a point
is tracked well and at once when it is lost, so a hidden or misplaced color yields to a sure one.
Every frame draws on all the key frames, which is why none of them can be seen.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.video.motion import Step, fetch

# Variances, in units of a model's error on one key frame.
CERTAIN, LOST = 1e-6, 2.0
# What a step adds: always, for a miss of the flow in pixels, and for a change of look.
DRIFT = 0.0002
FREE_MISS, PER_MISS = 0.4, 0.5
FREE_CHANGE, PER_CHANGE = 10.0, 0.002
# Averaging different hues dulls them. Beyond the first factor, which is only noise averaged away,
# their strength is restored, by at most the second.
HARMLESS_DULLING, MOST_RESTORED = 1.5, 1.6
BLOCK = 10
_NEIGHBORS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Belief:
    """For each pixel, `values` (H, W, 4) are Cb, Cr, Cb² + Cr², and the look that they suit."""

    values: Floats
    variance: Floats

    @classmethod
    def of(cls, tint: Floats, look: Floats, variance: Floats | float) -> Belief:
        blue, red = cv2.split(tint)
        values = cv2.merge([blue, red, blue * blue + red * red, look])
        return cls(np.asarray(values), np.full(look.shape, variance, np.float32))

    @property
    def tint(self) -> Floats:
        blue, red, power, _ = cv2.split(self.values)
        dulling = np.sqrt(power / (blue * blue + red * red + 1e-6))
        gain = (dulling / HARMLESS_DULLING).clip(1, MOST_RESTORED)
        return np.asarray(cv2.merge([blue * gain, red * gain]))

    def moved(self, step: Step, look: Floats) -> Belief:
        """This belief in the neighboring frame, which has that look."""
        places = step.places(look.shape)
        values, variance = fetch(self.values, places), fetch(self.variance, places)
        change = resize(cv2.extractChannel(values, 3) - look, step.miss.shape)
        doubt = PER_CHANGE * np.square(np.maximum(np.abs(change) - FREE_CHANGE, 0))
        doubt += PER_MISS * np.square(np.maximum(step.miss - FREE_MISS, 0)) + DRIFT
        return Belief(
            values, variance + resize(cv2.dilate(np.minimum(doubt, LOST), _NEIGHBORS), look.shape)
        )


def merged(first: Belief | None, second: Belief | None) -> Belief | None:
    if first is None or second is None:
        return first or second
    share = first.variance / (first.variance + second.variance)
    values = cv2.blendLinear(first.values, second.values, 1 - share, share)
    return Belief(np.asarray(values), second.variance * share)


def steady(
    looks: Sequence[Floats],
    steps: Sequence[tuple[Step, Step]],
    seen: Mapping[int, Belief],
    wanted: Container[int],
) -> Iterator[Belief | None]:
    """The belief at each `wanted` frame, in order, given what is `seen` at a few.

    `steps[n]` lead from frame n to the next, and back.
    """

    def backward(belief: Belief | None, numbers: range) -> Iterator[Belief | None]:
        """What later frames say of each, last first, given what they say of the one after."""
        for number in reversed(numbers):
            if belief := merged(belief, seen.get(number + 1)):
                belief = belief.moved(steps[number][1], looks[number])
            yield belief

    # Going backward a second time, a block at once, costs less than keeping every frame's belief.
    everything = range(len(looks))
    passed = zip(reversed(everything), backward(None, everything), strict=True)
    saved = {number: belief for number, belief in passed if number % BLOCK == 0}
    belief = None
    for first in everything[::BLOCK]:
        later = [*backward(saved.pop(first + BLOCK, None), everything[first : first + BLOCK])]
        for number in everything[first : first + BLOCK]:
            carried = belief and belief.moved(steps[number - 1][0], looks[number])
            belief, after = merged(carried, seen.get(number)), later.pop()
            if number in wanted:
                yield merged(belief, after)
