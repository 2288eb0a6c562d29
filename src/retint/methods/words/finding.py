"""Decides which of a detector's boxes each wish means."""

from collections.abc import Sequence
from dataclasses import replace

from retint.errors import InputError, UsageError
from retint.guidance.swatches import Box
from retint.methods.words.detectors import OPEN_DETECTOR, Detection, Detector
from retint.methods.words.outline import Thing
from retint.methods.words.prompt import Wish
from retint.methods.words.vocabulary import looks_plural, match_label

# A box that scores less than this share of the best one for its label is taken for a mistake.
LEAST_SHARE_OF_BEST = 0.6
LARGEST_COVER = 0.6


def labeled(wish: Wish, detector: Detector) -> Wish:
    """The wish with its thing as the detector calls it."""
    if detector.is_open:
        return replace(wish, every=wish.every or looks_plural(wish.thing))
    labels = sorted(set(detector.labels.values()))
    if not (match := match_label(wish.thing, labels)):
        raise UsageError(
            f"the detector does not know {wish.thing!r}. For any words, use --detector "
            f"{OPEN_DETECTOR}. This one knows: {', '.join(labels)}"
        )
    return replace(wish, thing=match[0], every=wish.every or match[1])


def things_for(wish: Wish, detections: Sequence[Detection], detector: Detector) -> list[Thing]:
    """All of them for a plural; otherwise the most prominent, or the furthest to a side."""
    found = [each for each in detections if each.label == wish.thing]
    if not found:
        others = ", ".join(sorted({each.label for each in detections}))
        advice = f"it found: {others}" if others else "it found nothing that it knows"
        if detector.is_open:
            advice = "try other words for it"
        raise InputError(f"the detector found no {wish.thing!r}; {advice}; or use --hint")
    best = max(each.score for each in found)
    found = [each for each in found if each.score >= LEAST_SHARE_OF_BEST * best]
    direction = {"left": -1, "right": 1}.get(wish.side, 0)

    def sideways(each: Detection) -> float:
        return direction * (each.box[0] + each.box[2] - 1)

    if direction:
        found.sort(key=sideways, reverse=True)
    else:
        found.sort(key=lambda each: each.score**4 * area(each.box), reverse=True)
    others_too = [each for each in found[1:] if wish.every and sideways(each) >= 0]
    return [
        Thing(each.box, _covers(each, detections), each.label == "person")
        for each in (found[0], *others_too)
    ]


def _covers(thing: Detection, detections: Sequence[Detection]) -> tuple[Box, ...]:
    """The boxes of much smaller things of other kinds, such as the plates on a table."""
    others = (each.box for each in detections if each.label != thing.label)
    return tuple(box for box in others if area(box) < LARGEST_COVER * area(thing.box))


def area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
