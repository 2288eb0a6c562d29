"""Brings a source's sound, subtitles and chapters to their times in a result or an excerpt."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from retint.errors import InputError
from retint.media.video_read import Film
from retint.media.video_tracks import Packet, Track

# A subtitle that shows at the start of an excerpt began no longer ago than this, in seconds.
_LONGEST_SUBTITLE = 30
# A broadcast's clock starts anywhere, and players would wait that long for the first frame.
_LATEST_ORIGIN = 10
# A file stores no track further ahead of the others than this.
_INTERLEAVING = 10


@dataclass(frozen=True)
class Timeline:
    """The source's timestamp of each frame, and after them the end of the last.

    `cut_start` and `cut_end` say that the source goes on beyond them.
    """

    stamps: NDArray[np.int64]
    cut_start: bool = False
    cut_end: bool = False


@dataclass(frozen=True)
class Span:
    """What lies between `start` and `end` is kept, and moves `shift` seconds earlier."""

    start: Fraction | float
    end: Fraction | float
    shift: Fraction

    @classmethod
    def of(cls, film: Film, timeline: Timeline) -> Span:
        first, last = (int(timeline.stamps[i]) * film.time_base for i in (0, -1))
        end = last if timeline.cut_end else math.inf
        if timeline.cut_start:
            return cls(first, end, first)
        return cls(-math.inf, end, Fraction(film.origin if film.origin > _LATEST_ORIGIN else 0))

    def packets(self, source: InputContainer, tracks: Sequence[Track]) -> Iterator[Packet]:
        by_index = {each.source.index: each for each in tracks if each.source.type != "attachment"}
        if not by_index:
            return
        if self.start - _LONGEST_SUBTITLE > (source.start_time or 0) / av.time_base:
            source.seek(int((self.start - _LONGEST_SUBTITLE) * av.time_base))
        try:
            for packet in source.demux([track.source for track in by_index.values()]):
                if packet.size and (packet.pts or 0) * packet.time_base > self.end + _INTERLEAVING:
                    break
                track = by_index[packet.stream_index]
                for new in track.carry(packet):
                    if self._place(new, lasting=track.source.type == "subtitle"):
                        yield new
        except av.FFmpegError as error:
            raise InputError("its sound or subtitles are damaged") from error

    def chapters(self, source: InputContainer) -> Iterator[av.container.Chapter]:
        for chapter in source.chapters():
            unit = chapter["time_base"] or Fraction(1)
            begins = max(chapter["start"] * unit, self.start)
            ends = min(chapter["end"] * unit, self.end)
            if begins <= ends and begins < self.end:
                chapter["start"] = round((begins - self.shift) / unit)
                chapter["end"] = round((ends - self.shift) / unit)
                yield chapter

    def _place(self, packet: Packet, *, lasting: bool) -> bool:
        """Move a packet, and say whether it belongs. One that is `lasting` is trimmed to fit."""
        if packet.pts is None:
            return False
        unit = packet.time_base
        begins: Fraction | float
        begins, ends = packet.pts * unit, (packet.pts + (packet.duration or 0)) * unit
        if lasting and begins < self.end and ends > self.start:
            begins = max(begins, self.start)
            packet.duration = round((min(ends, self.end) - begins) / unit)
        moved = round((begins - self.shift) / unit) - packet.pts
        packet.pts += moved
        packet.dts = packet.pts if packet.dts is None else packet.dts + moved
        return bool(self.start <= begins < self.end)
