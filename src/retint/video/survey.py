"""The first pass over a film, which finds every fault and all that the plan needs."""

import math
from array import array
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import numpy as np
from av import VideoFrame
from numpy.typing import NDArray

from retint.color.lab import Floats
from retint.color.pixels import resize
from retint.errors import InputError
from retint.media.video_read import Film
from retint.media.video_span import Timeline
from retint.media.video_time import TOLERANCE, format_time
from retint.parallel import ahead
from retint.video.bars import BarFinder, Bars
from retint.video.cuts import THUMBNAIL_PIXELS, Changes
from retint.video.footage import Footage, footage_of
from retint.video.locate import Locator
from retint.video.view import View
from retint.video.watch import Watch

Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Survey:
    """Arrays only, so that it can be saved. Frames are numbered from the first that is colored.

    `stamps` are the frames' timestamps, then the end of the last. `footage` says what each of the
    `sampled` frames is. `located` has, for each picture sought, the frame that it shows, or -1.
    """

    stamps: Integers
    cuts: Integers
    keys: Integers
    sampled: Integers
    footage: Integers
    located: Integers
    bar_widths: Integers
    excerpt: NDArray[np.float64]
    mended: NDArray[np.bool_]

    def __len__(self) -> int:
        return len(self.stamps) - 1

    @property
    def bars(self) -> Bars:
        return Bars(*self.bar_widths.tolist())

    @property
    def shots(self) -> list[range]:
        return [range(*ends) for ends in pairwise([0, *self.cuts.tolist(), len(self)])]

    @property
    def timeline(self) -> Timeline:
        start, end = self.excerpt.tolist()
        return Timeline(self.stamps, start > 0, end < math.inf)

    def footage_in(self, shot: range) -> list[Footage]:
        first, stop = np.searchsorted(self.sampled, [shot.start, shot.stop])
        return [Footage(kind) for kind in self.footage[first:stop]]

    def keys_in(self, frames: range) -> list[int]:
        return list(map(int, self.keys[(self.keys >= frames.start) & (self.keys < frames.stop)]))

    def number_at(self, film: Film, time: float) -> int:
        """The frame that shows then: -1 before an excerpt, and the count of frames past the end."""
        stamp = (time + film.origin + TOLERANCE) / film.time_base
        number = int(np.searchsorted(self.stamps, float(stamp), side="right")) - 1
        return number if self.timeline.cut_start else max(number, 0)

    def frames(self, film: Film, first: int) -> Generator[VideoFrame]:
        """The frames from number `first` on. Where timestamps cannot be trusted, it counts."""
        start, end = self.excerpt.tolist()
        if first and not self.mended:
            with closing(film.frames(film.seconds(int(self.stamps[first])), end)) as frames:
                found = next(frames, None)
                if found and found.pts == self.stamps[first]:
                    yield from chain([found], frames)
                    return
        with closing(film.frames(start, end)) as frames:
            yield from islice(frames, first, None)

    def frames_at(self, film: Film, numbers: Sequence[int]) -> Iterator[VideoFrame]:
        """The frames with those rising numbers."""
        if self.mended:
            wanted = set(numbers)
            yield from (f for number, f in enumerate(self.frames(film, 0)) if number in wanted)
        else:
            yield from (next(self.frames(film, number)) for number in numbers)


def survey(film: Film, start: float, end: float, sought: Sequence[Floats], watch: Watch) -> Survey:
    """Decode `film` between two times. `sought` are the luma of pictures that may be its frames."""
    view, reader = View(film, Bars()), View(film, Bars())
    small = view.shape(THUMBNAIL_PIXELS)
    changes, bars = Changes(float(film.rate)), BarFinder(film.signal, film.width, film.height)
    locator = Locator(sought, view.shape(4 * THUMBNAIL_PIXELS))
    stamps, sampled, footage, last = array("q"), array("q"), array("q"), 0

    def read() -> Iterator[tuple[VideoFrame, Floats]]:
        for frame in film.frames(start, end):
            samples = reader.planes(frame)[0]
            bars.add(samples)
            yield frame, reader.luma(samples, locator.shape)

    with closing(ahead(read(), 2)) as frames:
        for number, (frame, luma) in enumerate(frames):
            stamps.append(frame.pts or 0)
            last = stamps[-1] + frame.duration
            locator.add(number, luma)
            if changes.add(resize(luma, small)):
                sampled.append(number)
                footage.append(footage_of(frame, view))
            seconds = max(film.seconds(frame.pts) - start, 0)
            watch.show("Finding shots", seconds, max(min(end, film.duration or 0) - start, seconds))
    if not stamps:
        raise InputError(f"{format_time(start)} is past the end of the film")
    return Survey(
        stamps=np.array([*stamps, last], np.int64),
        cuts=np.array(changes.cuts(), np.int64),
        keys=np.array(changes.keys, np.int64),
        sampled=np.array(sampled),
        footage=np.array(footage),
        located=np.array(locator.found(), np.int64),
        bar_widths=np.array(bars.bars()),
        excerpt=np.array([start, end]),
        mended=np.array(film.mended),
    )
