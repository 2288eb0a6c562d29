"""Joins encoded parts with everything else that the source holds, and tags the result."""

import heapq
import io
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np
from av import VideoStream
from av.container import InputContainer, OutputContainer
from numpy.typing import NDArray

from retint.errors import InputError
from retint.media.video_encode import Encoding
from retint.media.video_formats import CONTAINERS, H264
from retint.media.video_read import open_container, picture_stream
from retint.media.video_span import Span, Timeline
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
        with self._open(io.BytesIO()) as (source, container):
            _, _, notes = self._add_streams(source, container)
            container.start_encoding()
        return [*self.encoding.notes(), *notes]

    def write(
        self, path: Path, parts: Iterable[Path], timeline: Timeline, on_frame: Callable[[], None]
    ) -> None:
        film = self.encoding.film
        span = Span.of(film, timeline)
        with self._open(f"file:{path}") as (source, container):
            stream, tracks, _ = self._add_streams(source, container)
            container.set_chapters(list(span.chapters(source)))
            stamps = timeline.stamps - round(span.shift / film.time_base)
            for packet in heapq.merge(
                self._pictures(stream, parts, stamps, on_frame),
                span.packets(source, tracks),
                key=lambda packet: (packet.dts or 0) * packet.time_base,
            ):
                container.mux(packet)

    @contextmanager
    def _open(self, file: str | io.BytesIO) -> Iterator[tuple[InputContainer, OutputContainer]]:
        film, muxer = self.encoding.film, CONTAINERS[self.suffix.lower()]
        # Sound may begin before zero; shifting for it would move every frame.
        options = {"avoid_negative_ts": "disabled"}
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
