"""Reads film: its facts, its frames in order, and any one frame as an upright picture."""

import math
import os
from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path

import av
import numpy as np
from av import VideoFrame, VideoStream
from av.container import InputContainer
from av.stream import Disposition

from retint.color.pixels import Pixels
from retint.errors import InputError
from retint.media.video_damage import Inspector
from retint.media.video_signal import Converter, Signal
from retint.media.video_time import TOLERANCE, Clock, format_time, fraction
from retint.parallel import workers

MOST_PIXELS = 8192 * 4608
# Each thread holds frames, so memory would otherwise grow with the cores.
MOST_THREADS = 4
# Playlists are left out, since they make FFmpeg open other files and hosts.
_DEMUXERS = "asf,avi,dv,flv,matroska,mov,mpeg,mpegts,mpegvideo,mxf,nut,ogg,yuv4mpegpipe"


def open_container(path: Path) -> InputContainer:
    with path.open("rb") as file:
        if not file.read(1):
            raise InputError("the file is empty")
    options = {"protocol_whitelist": "file", "format_whitelist": _DEMUXERS}
    try:
        return av.open(f"file:{path}", container_options=options)
    except av.FFmpegError as error:
        raise InputError("not a video, or its header is damaged") from error


def picture_stream(container: InputContainer) -> VideoStream:
    for stream in container.streams.video:
        if not stream.disposition & Disposition.attached_pic:
            if stream.codec_context is None:
                raise InputError("there is no decoder for its video")
            return stream
    raise InputError("it has no video")


class Film:
    """A video file. Times are seconds from its beginning, as a player shows them.

    `width` and `height` are as stored, before any turn. `duration` is None if the file does not
    say. `mended` turns true once a timestamp had to be repaired.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.mended = False
        with open_container(self.path) as container:
            stream = picture_stream(container)
            context = stream.codec_context
            if context.width * context.height > MOST_PIXELS:
                raise InputError(f"{context.width} × {context.height} is over the limit of 8K")
            self.time_base = fraction(stream.time_base)
            self.rate = fraction(stream.guessed_rate or stream.average_rate, 25)
            self.origin = (container.start_time or 0) / av.time_base
            self.duration = container.duration / av.time_base if container.duration else None
            self.pixel_aspect = fraction(stream.sample_aspect_ratio)
            self.field_order: int = context.field_order
            first = next(self._decode(container, 0), None)
        if first is None:
            raise InputError("none of its frames can be decoded")
        self.first = first
        self.width, self.height, self.signal = first.width, first.height, Signal.of(first)
        turn = first.side_data.get("DISPLAYMATRIX")
        self.display_matrix: list[int] | None = (
            np.frombuffer(bytes(turn), np.int32).tolist() if turn else None
        )
        a, b, _, c, d, *_ = self.display_matrix or (1, 0, 0, 0, 1)
        self.sideways = abs(b) > abs(a)
        down, across = (b, c) if self.sideways else (d, a)
        self._flips = np.s_[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]

    def seconds(self, pts: int | None) -> float:
        return float((pts or 0) * self.time_base) - self.origin

    def frames(self, start: float = 0, end: float = math.inf) -> Generator[VideoFrame]:
        """The frames from the one that shows at `start`, up to `end`."""
        shown = None
        with closing(self._frames_near(start)) as frames:
            for frame in frames:
                time = self.seconds(frame.pts)
                if time <= start + TOLERANCE:
                    shown = frame
                    continue
                if shown:
                    yield shown
                    shown = None
                if time >= end - TOLERANCE:
                    return
                yield frame
        if shown and start < self.seconds(shown.pts) + float(shown.duration * self.time_base):
            yield shown

    def frame_at(self, time: float) -> VideoFrame:
        with closing(self.frames(time)) as frames:
            frame = next(frames, None)
        if frame is None:
            raise InputError(f"{format_time(time)} is past the end of the film")
        return frame

    def picture(self, frame: VideoFrame) -> Pixels:
        """A frame as upright RGB (H, W, 3), of uint8 or, for deeper film, uint16."""
        return self.upright(Converter(self.signal).rgb(frame, self.width, self.height))

    def pictures(self, start: float = 0, end: float = math.inf) -> Iterator[tuple[float, Pixels]]:
        """The time and the picture of each frame."""
        return ((self.seconds(f.pts), self.picture(f)) for f in self.frames(start, end))

    def upright(self, stored: Pixels) -> Pixels:
        turned = stored.swapaxes(0, 1) if self.sideways else stored
        return np.ascontiguousarray(turned[self._flips])

    def as_stored(self, upright: Pixels) -> Pixels:
        flipped = upright[self._flips]
        return np.ascontiguousarray(flipped.swapaxes(0, 1) if self.sideways else flipped)

    def _frames_near(self, start: float) -> Generator[VideoFrame]:
        """Frames from no later than `start`. A seek in a file with no index can land late."""
        for margin in (0, 2, 20, math.inf):
            seeking = start > margin
            with open_container(self.path) as container:
                if seeking:
                    stamp = int((self.origin + start - margin) / self.time_base)
                    try:
                        container.seek(stamp, stream=picture_stream(container))
                    except av.FFmpegError, OverflowError:
                        continue
                frames = self._decode(container, start)
                first = next(frames, None)
                if first and (not seeking or self.seconds(first.pts) <= start + TOLERANCE):
                    yield first
                    yield from frames
                elif seeking:
                    continue
                return

    def _decode(self, container: InputContainer, start: float) -> Iterator[VideoFrame]:
        stream = picture_stream(container)
        context = stream.codec_context
        context.thread_type, context.thread_count = "AUTO", workers(MOST_THREADS)
        clock, usual = Clock(self.time_base), max(1, round(1 / (self.rate * self.time_base)))
        inspector = Inspector(container, start)
        try:
            for packet in container.demux():
                inspector.packet(packet)
                if packet.stream_index != stream.index:
                    continue
                try:
                    frames = stream.decode(packet)
                except av.FFmpegError:
                    inspector.fault()
                    continue
                for frame in frames:
                    if frame.is_corrupt:
                        inspector.fault()
                    frame.duration = frame.duration or usual
                    stamp = frame.best_effort_timestamp
                    frame.pts = clock.mend(stamp, frame.duration)
                    self.mended |= frame.pts != stamp
                    inspector.frame(self.seconds(frame.pts))
                    yield frame
        except av.FFmpegError:
            inspector.end(abrupt=True)
        inspector.end(abrupt=False)
