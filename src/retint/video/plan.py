"""Divides a film into stretches that fit in memory, and parts at which a run can resume."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from retint.errors import AlreadyColorError
from retint.video.footage import Footage, is_color
from retint.video.survey import Survey

LONGEST_STRETCH = 120
# Each part starts the encoder anew, so short shots share one.
SHORTEST_PART = 50


@dataclass(frozen=True)
class Stretch:
    """Consecutive `frames` of a `shot`. If it has no `keys`, it is left as it is."""

    shot: range
    frames: range
    keys: tuple[int, ...]


def color_shots(survey: Survey) -> set[range]:
    """The shots that have color of their own. If that is most of the film, so has the film."""
    samples = {shot: survey.footage_in(shot) for shot in survey.shots}
    colored = {shot for shot, kinds in samples.items() if is_color(kinds)}
    gray = (s for s, kinds in samples.items() if s not in colored and Footage.MONOCHROME in kinds)
    if sum(map(len, colored)) > sum(map(len, gray)):
        raise AlreadyColorError
    return colored


def plan(survey: Survey, kept: set[range], pinned: list[int]) -> list[list[Stretch]]:
    """The parts, each a list of stretches. `pinned` frames are keys, and `kept` shots have none."""
    parts: list[list[Stretch]] = []
    for shot in survey.shots:
        for frames in _divided(shot):
            if not parts or frames.start - parts[-1][0].frames.start >= SHORTEST_PART:
                parts.append([])
            keys = {frames[-1], *(number for number in pinned if number in frames)}
            # A stretch that goes on from another takes its start from that.
            fixed = {*keys, frames.start - (frames.start != shot.start)}
            keys |= {frames.start} & fixed
            keys |= {k for k in survey.keys_in(frames) if all(abs(k - n) > 2 for n in fixed)}
            parts[-1].append(Stretch(shot, frames, () if shot in kept else tuple(sorted(keys))))
    return parts


def _divided(shot: range) -> Iterator[range]:
    count = -(-len(shot) // LONGEST_STRETCH)
    ends = (shot.start + len(shot) * index // count for index in range(count + 1))
    return (range(*pair) for pair in pairwise(ends))
