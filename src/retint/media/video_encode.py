"""Encodes pictures so that a film keeps its size, depth, fields, pixel aspect and turn.

A film is encoded in parts, each a file of its own whose timestamps are frame numbers.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
from av import VideoFrame, VideoStream
from av.codec.context import Flags
from av.container import OutputContainer
from av.filter import Graph
from av.video.frame import PictureType

from retint.media.files import atomic
from retint.media.video_formats import FFV1, H264, PRORES, Codec
from retint.media.video_read import MOST_THREADS, Film
from retint.media.video_signal import Converter, Signal
from retint.parallel import workers

# A fixed quantizer bounds the error in grain, which a rate factor would spend least on.
H264_QUANTIZER, PRORES_QUANTIZER = 16, 2
# FFmpeg's FF_QP2LAMBDA.
_QUALITY_STEP = 118
_X264 = "psy=0:ipratio=1.2:pbratio=1.1:chroma-qp-offset=-2:stitchable=1"
# Values of FFmpeg's field order.
_PROGRESSIVE, _TOP_FIRST, _BOTTOM_FIRST = 1, 2, 3
_TOP_FIRST_SWAPPED = 4


@dataclass(frozen=True)
class Encoding:
    """The form that the pictures of `film` take in a result."""

    film: Film
    codec: Codec
    signal: Signal
    width: int
    height: int
    field_order: int

    @classmethod
    def choose(cls, film: Film, codec: Codec) -> Encoding:
        source, order = film.signal, _field_order(film)
        sampling = source.sampling
        if codec is PRORES or film.height % (2 if order == _PROGRESSIVE else 4):
            sampling = max(sampling, "422")
        signal = Signal(
            "444" if film.width % 2 else sampling,
            next((bits for bits in codec.depths if bits >= source.bits), codec.depths[-1]),
            source.matrix,
            # ProRes cannot say that it is full range, but its ten bits hold all eight-bit levels.
            source.full_range and codec is not PRORES,
        )
        return cls(film, codec, signal, film.width, film.height, order)

    @property
    def fields(self) -> str | None:
        """Which field shows first, as FFmpeg's options name it."""
        if self.field_order == _PROGRESSIVE:
            return None
        return "tff" if self.field_order in (_TOP_FIRST, _TOP_FIRST_SWAPPED) else "bff"

    def doubled(self) -> Encoding:
        """Room for two pictures, side by side once they are upright."""
        if self.film.sideways:
            return replace(self, height=2 * self.height)
        return replace(self, width=2 * self.width)

    def notes(self) -> Iterator[str]:
        """What a user should know of the choice."""
        source, name = self.film.signal, self.codec.name
        if self.signal.bits < source.bits:
            yield f"{name} holds {self.signal.bits} of its {source.bits} bits; FFV1 holds all"
        if self.codec is H264 and self.signal.sampling != source.sampling:
            sampling = ":".join(self.signal.sampling)
            yield f"at this size {name} must be {sampling}, which some players cannot show"
        if any(part.is_alpha for part in self.film.first.format.components):
            yield "its transparency is left out"

    def add_stream(self, container: OutputContainer, time_base: Fraction) -> VideoStream:
        stream = container.add_stream(self.codec.encoder, self.film.rate, time_base=time_base)
        assert isinstance(stream, VideoStream)
        context, first = stream.codec_context, self.film.first
        context.width, context.height = self.width, self.height
        context.pix_fmt = self.signal.format
        context.colorspace, context.color_range = self.signal.matrix, self.signal.range
        context.color_primaries, context.color_trc = first.color_primaries, first.color_trc
        context.sample_aspect_ratio = self.film.pixel_aspect
        context.field_order = self.field_order
        context.thread_type, context.thread_count = "AUTO", workers(2 * MOST_THREADS)
        context.options.update(self._options())
        if self.fields and self.height % 2 == 0:
            context.flags |= Flags.interlaced_dct
        stream.set_display_matrix(self.film.display_matrix)
        return stream

    def blank(self, source: VideoFrame, converter: Converter) -> VideoFrame:
        """`source` in this form, safe to draw on: a decoder may still refer to its own frames."""
        frame = converter.planar(source, self.signal, self.width, self.height)
        frame.make_writable()
        return frame

    def _options(self) -> dict[str, str]:
        if self.codec is FFV1:
            return {"level": "3", "g": "1", "slicecrc": "1"}
        if self.codec is PRORES:
            profile = "4444" if self.signal.sampling == "444" else "hq"
            return {"profile": profile, "global_quality": str(PRORES_QUANTIZER * _QUALITY_STEP)}
        quantizer = H264_QUANTIZER + 6 * (self.signal.bits - 8)
        fields = f":{self.fields}=1" if self.fields and self.height % 2 == 0 else ""
        return {"preset": "superfast", "qp": str(quantizer), "x264-params": _X264 + fields}


@contextmanager
def write_part(path: Path, encoding: Encoding) -> Iterator[Callable[[VideoFrame], None]]:
    """Yield a function that appends a frame. The file appears only when it is whole."""
    muxer = "mov" if encoding.codec is PRORES else "nut"
    with atomic(path) as partial, av.open(f"file:{partial}", "w", format=muxer) as container:
        stream = encoding.add_stream(container, 1 / encoding.film.rate)
        count = 0

        def append(frame: VideoFrame) -> None:
            nonlocal count
            frame = _flagged(frame, encoding.fields)
            frame.pts, frame.duration, frame.time_base = count, 1, 1 / encoding.film.rate
            # Or the encoder would copy the source's choice of key frames.
            frame.pict_type = PictureType.NONE
            container.mux(stream.encode(frame))
            count += 1

        yield append
        container.mux(stream.encode(None))


def _field_order(film: Film) -> int:
    """Some containers state the order; in others only the frames know, and only filters can ask."""
    if film.field_order > _PROGRESSIVE:
        return film.field_order
    if not film.first.interlaced_frame:
        return _PROGRESSIVE
    graph = _graph(film.first, "select", "eq(interlace_type,TOPFIRST)")
    graph.push(film.first)
    try:
        graph.pull()
    except BlockingIOError:
        return _BOTTOM_FIRST
    return _TOP_FIRST


def _flagged(frame: VideoFrame, fields: str | None) -> VideoFrame:
    """Encoders take the field order from each frame, which not every decoder has flagged."""
    if not fields or frame.interlaced_frame:
        return frame
    graph = _graph(frame, "setfield", fields)
    graph.push(frame)
    return cast(VideoFrame, graph.pull())


def _graph(like: VideoFrame, name: str, argument: str) -> Graph:
    graph = Graph()
    source = graph.add(
        "buffer",
        f"video_size={like.width}x{like.height}:pix_fmt={like.format.name}:time_base=1/1000"
        f":colorspace={like.colorspace}:range={like.color_range}",
    )
    graph.link_nodes(source, graph.add(name, argument), graph.add("buffersink")).configure()
    return graph
