"""Joins encoded parts with everything else that the source holds, and tags the result."""

import heapq
import io
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import BinaryIO

import av
import numpy as np
from av import VideoStream
from av.container import InputContainer, OutputContainer
from numpy.typing import NDArray

from retint.errors import InputError
from retint.media.video_aspect import state_display_shape
from retint.media.video_encode import Encoding
from retint.media.video_formats import CONTAINERS, H264
from retint.media.video_read import open_container, picture_stream
from retint.media.video_tracks import Packet, Track, add_tracks
from retint.media.xmp import Provenance

RECIPE_TAG = "retint_recipe"
# These describe the source's encoding. Matroska's statistics may end in a language.
_OUTDATED_TAGS = (
    *("major_brand", "minor_version", "compatible_brands", "encoder", "vendor_id", "duration"),
    *("bps", "number_of_", "_statistics_", "alpha_mode"),
)
# The most frames by which x264 reorders, with B-frames in a pyramid.
_REORDERED = 2
# A subtitle that shows at the start of an excerpt began no longer ago than this, in seconds.
_LONGEST_SUBTITLE = 30
# A broadcast's clock starts anywhere, and players would wait that long for the first frame.
_LATEST_ORIGIN = 10


@dataclass(frozen=True)
class Timeline:
    """The source's timestamp of each frame, and after them the end of the last.

    `cut_start` and `cut_end` say that the source goes on beyond them.
    """

    stamps: NDArray[np.int64]
    cut_start: bool = False
    cut_end: bool = False


def recorded_recipe(path: Path) -> str | None:
    """The recipe in a film that Retint wrote, and None for any other file."""
    try:
        with open_container(path) as container:
            return {key.lower(): text for key, text in container.metadata.items()}.get(RECIPE_TAG)
    except InputError:
        return None


@dataclass(frozen=True)
class Muxer:
    encoding: Encoding
    suffix: str
    provenance: Provenance

    def rehearse(self) -> list[str]:
        """Write a header to memory, so that a fault shows before any work. Returns notes."""
        with self._open(header := io.BytesIO()) as (source, container):
            _, _, notes = self._add_streams(source, container)
            container.start_encoding()
        self._state_aspect(header)
        return [*self.encoding.notes(), *notes]

    def write(
        self, path: Path, parts: Iterable[Path], timeline: Timeline, on_frame: Callable[[], None]
    ) -> None:
        film = self.encoding.film
        first, last = (int(timeline.stamps[i]) * film.time_base for i in (0, -1))
        start, end = (
            first if timeline.cut_start else -math.inf,
            last if timeline.cut_end else math.inf,
        )
        shift = first if timeline.cut_start else Fraction(0)
        if not timeline.cut_start and film.origin > _LATEST_ORIGIN:
            shift = Fraction(film.origin)
        with self._open(f"file:{path}") as (source, container):
            stream, tracks, _ = self._add_streams(source, container)
            container.set_chapters(list(_chapters(source, start, end, shift)))
            stamps = timeline.stamps - round(shift / film.time_base)
            for packet in heapq.merge(
                self._pictures(stream, parts, stamps, on_frame),
                _carried(source, tracks, start, end, shift),
                key=lambda packet: (packet.dts or 0) * packet.time_base,
            ):
                container.mux(packet)
        with path.open("rb+") as file:
            self._state_aspect(file)

    @property
    def _lacks_aspect(self) -> bool:
        stretched = self.encoding.film.pixel_aspect != 1 and self.encoding.codec is not H264
        return stretched and self.suffix.lower() == ".mkv"

    def _state_aspect(self, file: BinaryIO) -> None:
        if self._lacks_aspect:
            encoding = self.encoding
            state_display_shape(file, encoding.film.pixel_aspect * encoding.width / encoding.height)

    @contextmanager
    def _open(self, file: str | io.BytesIO) -> Iterator[tuple[InputContainer, OutputContainer]]:
        film, muxer = self.encoding.film, CONTAINERS[self.suffix.lower()]
        # Sound may begin before zero; shifting for it would move every frame.
        options = {"avoid_negative_ts": "disabled", "write_crc32": str(int(not self._lacks_aspect))}
        if muxer != "matroska":
            scale = str(film.time_base.denominator * -(-600 // film.time_base.denominator))
            flags = "use_metadata_tags+write_colr" + ("+faststart" if isinstance(file, str) else "")
            options = {"movflags": flags, "video_track_timescale": scale, "movie_timescale": scale}
        try:
            with (
                open_container(film.path) as source,
                av.open(file, "w", format=muxer, container_options=options) as container,
            ):
                yield source, container
        except av.FFmpegError as error:
            if isinstance(error, OSError):
                raise
            cause = (error.strerror or "").lower()
            raise InputError(f"it cannot be written as {self.suffix} ({cause})") from error

    def _add_streams(
        self, source: InputContainer, container: OutputContainer
    ) -> tuple[VideoStream, list[Track], list[str]]:
        picture = picture_stream(source)
        stream = self.encoding.add_stream(container, self.encoding.film.time_base)
        stream.metadata.update(_current(picture.metadata))
        stream.disposition = picture.disposition
        container.metadata.update(self._tags(source))
        others = [other for other in source.streams if other.index != picture.index]
        added = list(add_tracks(others, container))
        notes = [item if isinstance(item, str) else item.note for item in added]
        return stream, [item for item in added if isinstance(item, Track)], [*filter(None, notes)]

    def _tags(self, source: InputContainer) -> dict[str, str]:
        tags = _current(source.metadata)
        earlier = [tags.pop(key) for key in list(tags) if key.lower() == "comment"]
        return {
            **tags,
            "comment": "\n".join([*earlier, f"Colorized. {self.provenance.statement}"]),
            "digital_source_type": self.provenance.properties["Iptc4xmpExt:DigitalSourceType"],
            RECIPE_TAG: self.provenance.recipe,
        }

    def _pictures(
        self,
        stream: VideoStream,
        parts: Iterable[Path],
        stamps: NDArray[np.int64],
        on_frame: Callable[[], None],
    ) -> Iterator[Packet]:
        film, count = self.encoding.film, 0
        delay = _REORDERED if self.encoding.codec is H264 else 0
        leading = stamps[0] - (stamps[1] - stamps[0]) * np.arange(delay, 0, -1)
        decoding = np.concatenate([leading, stamps])
        for path in parts:
            with open_container(path) as part:
                first, zero = count, None
                for packet in part.demux():
                    if packet.pts is None:
                        continue
                    # A part opens with its earliest frame.
                    zero = packet.pts if zero is None else zero
                    number = first + round((packet.pts - zero) * packet.time_base * film.rate)
                    packet.stream, packet.time_base = stream, film.time_base
                    packet.pts, packet.dts = int(stamps[number]), int(decoding[count])
                    packet.duration = int(stamps[number + 1] - stamps[number])
                    count += 1
                    on_frame()
                    yield packet
        if count != len(stamps) - 1:
            raise InputError(f"only {count} of its {len(stamps) - 1} frames were encoded")


def _current(tags: dict[str, str]) -> dict[str, str]:
    return {key: text for key, text in tags.items() if not key.lower().startswith(_OUTDATED_TAGS)}


def _carried(
    source: InputContainer,
    tracks: Sequence[Track],
    start: Fraction | float,
    end: Fraction | float,
    shift: Fraction,
) -> Iterator[Packet]:
    """The tracks' packets between two times, moved `shift` seconds earlier."""
    by_index = {track.source.index: track for track in tracks if track.source.type != "attachment"}
    if not by_index:
        return
    if start - _LONGEST_SUBTITLE > (source.start_time or 0) / av.time_base:
        source.seek(int((start - _LONGEST_SUBTITLE) * av.time_base))
    try:
        for packet in source.demux([track.source for track in by_index.values()]):
            if packet.size and (packet.pts or 0) * packet.time_base > end + _LATEST_ORIGIN:
                break
            track = by_index[packet.stream.index]
            for new in track.carry(packet):
                if _place(new, start, end, shift, lasting=track.source.type == "subtitle"):
                    yield new
    except av.FFmpegError as error:
        raise InputError("its sound or subtitles are damaged") from error


def _place(
    packet: Packet,
    start: Fraction | float,
    end: Fraction | float,
    shift: Fraction,
    *,
    lasting: bool,
) -> bool:
    """Move a packet, and say whether it belongs. One that is `lasting` is trimmed to fit."""
    if packet.pts is None:
        return False
    unit = packet.time_base
    begins: Fraction | float
    begins, ends = packet.pts * unit, (packet.pts + (packet.duration or 0)) * unit
    if lasting and begins < end and ends > start:
        begins = max(begins, start)
        packet.duration = round((min(ends, end) - begins) / unit)
    moved = round((begins - shift) / unit) - packet.pts
    packet.pts += moved
    packet.dts = packet.pts if packet.dts is None else packet.dts + moved
    return bool(start <= begins < end)


def _chapters(
    source: InputContainer, start: Fraction | float, end: Fraction | float, shift: Fraction
) -> "Iterator[av.container.Chapter]":
    for chapter in source.chapters():
        unit = chapter["time_base"] or Fraction(1)
        begins, ends = max(chapter["start"] * unit, start), min(chapter["end"] * unit, end)
        if begins <= ends and begins < end:
            chapter["start"], chapter["end"] = (round((t - shift) / unit) for t in (begins, ends))
            yield chapter
