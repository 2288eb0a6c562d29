"""Finds the tint of every frame, a stretch at a time."""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from retint.color.lab import Floats
from retint.color.pixels import Shape, resize
from retint.methods.builtin.matching import matched_marks
from retint.methods.contract import Kind
from retint.parallel import ahead
from retint.video.consensus import Patches, agreed, evenly, shifted
from retint.video.guides import Guides, ShotGuides
from retint.video.keyframe import SURE, KeyFrame, checked, strict
from retint.video.memory import Memory
from retint.video.motion import FLOW_PIXELS, Flow, Step, look, steps
from retint.video.plan import Stretch
from retint.video.settings import FilmSettings
from retint.video.steady import CERTAIN, Belief, merged, steady
from retint.video.survey import Survey
from retint.video.view import View

# Color is carried at this many pixels. Hand-colored frames have finer color than a model gives.
TINT_PIXELS, HAND_COLORED_PIXELS = 50_000, 80_000
FRAMES_AHEAD = 30
MOST_EXAMPLES = 4


class Tinted(NamedTuple):
    """A frame's upright tint, or None to leave it. The last of a stretch brings its `memory`."""

    tint: Floats | None
    memory: Memory | None = None


class _Sight(NamedTuple):
    """One frame: `steps` lead to it from the one before and back; only keys are `detailed`."""

    luma: Floats
    look: Floats
    steps: tuple[Step, Step] | None
    detailed: Floats | None


@dataclass
class _Reel:
    """A stretch, by position. If it goes on from another, position 0 is that one's last frame."""

    first: int
    looks: list[Floats] = field(default_factory=list)
    steps: list[tuple[Step, Step]] = field(default_factory=list)
    lumas: list[Floats] = field(default_factory=list)
    keys: dict[int, KeyFrame] = field(default_factory=dict)


@dataclass(frozen=True)
class Colorist:
    """`check` is called often, and raises to stop the work. `granted` are the wishes met so far."""

    view: View
    survey: Survey
    settings: FilmSettings
    guides: Guides
    likeness: Floats
    shape: Shape
    check: Callable[[], None]
    granted: set[str] = field(default_factory=set)

    def tints(self, stretches: Sequence[Stretch], memory: Memory | None) -> Generator[Tinted]:
        """`memory` is that of the stretch before the first."""
        with closing(ahead(self._sights(stretches, memory), FRAMES_AHEAD)) as sights:
            for stretch in stretches:
                if not stretch.keys:
                    yield from (Tinted(None) for _ in stretch.frames)
                    continue
                memory = memory if stretch.frames.start > stretch.shot.start else None
                for tinted in self._color(stretch, self._reel(stretch, sights, memory), memory):
                    yield tinted
                memory = tinted.memory

    def _sights(self, stretches: Sequence[Stretch], memory: Memory | None) -> Generator[_Sight]:
        view, flow = View(self.view.film, self.view.bars), Flow()
        small, detail = view.shape(FLOW_PIXELS), self.guides.key_shape()
        before = resize(memory.look, small) if memory else None
        with closing(self.survey.frames(view.film, stretches[0].frames.start)) as frames:
            for stretch in stretches:
                for number, frame in zip(stretch.frames, frames, strict=False):
                    if not stretch.keys:
                        continue
                    samples = view.planes(frame)[0]
                    luma = view.luma(samples, self.shape)
                    seen = look(luma)
                    now = resize(seen, small)
                    goes_on = before is not None and number > stretch.shot.start
                    between = steps(flow, before, now) if before is not None and goes_on else None
                    detailed = view.luma(samples, detail) if number in stretch.keys else None
                    yield _Sight(luma, seen, between, detailed)
                    before = now

    def _reel(self, stretch: Stretch, sights: Iterator[_Sight], memory: Memory | None) -> _Reel:
        reel = _Reel(stretch.frames.start - bool(memory), [memory.look] if memory else [])
        for sight in islice(sights, len(stretch.frames)):
            self.check()
            if sight.detailed is not None:
                reel.keys[len(reel.looks)] = self.guides.key_frame(sight.detailed)
            reel.steps += [sight.steps] if sight.steps else []
            reel.looks.append(sight.look)
            reel.lumas.append(sight.luma)
        return reel

    def _color(self, stretch: Stretch, reel: _Reel, memory: Memory | None) -> Iterator[Tinted]:
        guides = self.guides.for_shot(stretch.shot, self.likeness)
        chosen = self._chosen(reel, guides, memory)
        painted = {n: self._painted(reel, n, guides, chosen) for n in reel.keys}
        votes = [Patches.of(key.scene.features, painted[n]) for n, key in reel.keys.items()]
        earlier = memory.patches if memory else []
        seen, kept = {}, []
        for (position, key), shifts in zip(reel.keys.items(), agreed(votes, earlier), strict=True):
            belief = shifted(painted.pop(position), shifts, key.scene.features.shape)
            seen[position] = merged(belief, strict(chosen[position]) if chosen else None) or belief
            kept.append(Patches.of(key.scene.features, seen[position]))
        reel.keys.clear()
        if memory:
            seen[0] = Belief(memory.values, np.full(self.shape, CERTAIN, np.float32))
        last = len(reel.looks) - 1
        positions = range(bool(memory), last + 1)
        beliefs = steady(reel.looks, reel.steps, seen, positions)
        for position, luma, result in zip(positions, reel.lumas, beliefs, strict=True):
            assert result
            self.check()
            tint = self.view.in_gamut(
                luma, result.tint * np.float32(self.settings.photo.saturation)
            )
            # Half the memory while it waits for the encoder.
            tint = tint.astype(np.float16)
            if position < last:
                yield Tinted(tint)
            else:
                patches = [*earlier[:2], *earlier[2:][-2:], *evenly(kept, 2)]
                yield Tinted(
                    tint, Memory(reel.looks[last], result.values, chosen.get(last), patches)
                )

    def _chosen(self, reel: _Reel, guides: ShotGuides, memory: Memory | None) -> dict[int, Belief]:
        """The color that people chose, on each key: by the motion, and by direct alignment."""
        if not guides.anchors:
            return {}
        seen = {0: memory.chosen} if memory and memory.chosen else {}
        own = [number for number in guides.anchors if number - reel.first in reel.keys]
        seen |= {number - reel.first: self.guides.anchor(number).belief for number in own}
        chosen = {}
        carried = steady(reel.looks, reel.steps, seen, reel.keys)
        for (position, key), belief in zip(reel.keys.items(), carried, strict=True):
            self.check()
            for number in _nearest(guides.anchors, reel.first + position, 2):
                if number != reel.first + position:
                    belief = merged(belief, self.guides.anchor(number).aligned(key))
            assert belief
            chosen[position] = belief
        return chosen

    def _painted(
        self, reel: _Reel, position: int, guides: ShotGuides, chosen: dict[int, Belief]
    ) -> Belief:
        """The method's color for a key, with marks from what was carried and what is recognized.

        What was carried is also checked, in `chosen`.
        """
        self.check()
        key, description = reel.keys[position], self.settings.photo.method.description
        wishes = key.wishes(guides.guidance)
        self.granted.update(wishes)
        guidance = replace(guides.guidance, prompt=", ".join(wishes))
        if not chosen or Kind.MARKS not in description.takes | description.needs:
            return key.belief(guidance)
        nearest = _nearest(guides.anchors, reel.first + position, MOST_EXAMPLES)
        matched = matched_marks(key.scene, [self.guides.anchor(n).example for n in nearest])
        carried = checked(chosen[position], key.belief(replace(guidance, marks=matched)))
        chosen[position] = carried
        matched = matched[carried.variance[matched.cells(self.shape)] >= SURE]
        return key.belief(replace(guidance, marks=matched + key.marks(carried)))


def _nearest(numbers: Sequence[int], to: int, count: int) -> list[int]:
    return sorted(numbers, key=lambda number: abs(number - to))[:count]
