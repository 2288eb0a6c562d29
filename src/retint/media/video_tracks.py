"""Carries a film's sound, subtitles and attachments into the result, unchanged where possible."""

import io
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
from av import AudioStream
from av.container import OutputContainer
from av.stream import Stream
from av.subtitles.stream import SubtitleStream
from av.subtitles.subtitle import AssSubtitle, SubtitleSet

from retint.errors import InputError
from retint.media.video_time import Clock, fraction

type Packet = av.Packet[Any]
AAC_BITS_PER_CHANNEL = 128_000
_MILLISECOND = Fraction(1, 1000)
_SUBTITLE_HEADER = (
    b"[Script Info]\nScriptType: v4.00+\nPlayResX: 384\nPlayResY: 288\n\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, Alignment\n"
    b"Style: Default,Arial,16,&Hffffff,2\n\n[Events]\n"
    b"Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text\n"
)


class Track:
    """Copies a stream. `note` tells the user of anything more than that."""

    note = ""

    def __init__(self, source: Stream, container: OutputContainer) -> None:
        self.source = source
        self.stream = self._add(container)
        self.stream.metadata.update(source.metadata)
        self.stream.disposition = source.disposition
        self._clock = Clock(fraction(source.time_base))

    def carry(self, packet: Packet) -> list[Packet]:
        """The result's packets for one of the source's. An empty one ends the stream."""
        if not packet.size:
            return []
        if self.source.type == "audio":
            packet.pts = packet.dts = self._clock.mend(packet.pts, packet.duration or 0)
        packet.stream = self.stream
        return [packet]

    def _add(self, container: OutputContainer) -> Stream:
        return container.add_stream_from_template(self.source, opaque=True)


class _Sound(Track):
    """Encodes sound again: without loss in Matroska, and as AAC elsewhere."""

    def _add(self, container: OutputContainer) -> Stream:
        assert isinstance(self.source, AudioStream)
        old = self.source.codec_context
        name = "flac" if container.format.name == "matroska" else "aac"
        self.note = f"its {old.codec.canonical_name} sound is encoded again as {name.upper()}"
        rates = av.Codec(name, "w").audio_rates or [old.rate]
        stream = container.add_stream(name, old.rate if old.rate in rates else 48_000)
        assert isinstance(stream, AudioStream)
        new = stream.codec_context
        new.layout = f"{old.channels}c" if "channels" in old.layout.name else old.layout
        if name == "aac":
            new.bit_rate = AAC_BITS_PER_CHANNEL * old.channels
        elif old.format and old.format.bits > 16:
            new.format = "s32"
        return stream

    def carry(self, packet: Packet) -> list[Packet]:
        assert isinstance(self.stream, AudioStream)
        assert isinstance(self.source, AudioStream)
        frames = self.source.decode(packet)
        for frame in frames:
            frame.pts = self._clock.mend(frame.pts, frame.duration)
        ended = [] if packet.size else [None]
        return [new for frame in (*frames, *ended) for new in self.stream.encode(frame)]


class _Text(Track):
    """Rewrites text subtitles in the container's own form."""

    def _add(self, container: OutputContainer) -> Stream:
        assert isinstance(self.source, SubtitleStream)
        name = "subrip" if container.format.name == "matroska" else "mov_text"
        self.note = f"its {self.source.codec_context.name} subtitles are converted to {name}"
        stream = container.add_stream(name, time_base=_MILLISECOND)
        assert isinstance(stream, SubtitleStream)
        stream.codec_context.subtitle_header = _SUBTITLE_HEADER
        return stream

    def carry(self, packet: Packet) -> list[Packet]:
        assert isinstance(self.stream, SubtitleStream)
        assert isinstance(self.source, SubtitleStream)
        lines = self.source.decode(packet) if packet.size and packet.pts is not None else []
        texts = [line.ass for line in lines if isinstance(line, AssSubtitle) and line.dialogue]
        if not texts:
            return []
        start, length = (
            round((ticks or 0) * packet.time_base * 1000) for ticks in (packet.pts, packet.duration)
        )
        context = self.stream.codec_context
        new = context.encode_subtitle(SubtitleSet.create(texts[0], 0, length, start))
        new.stream, new.time_base = self.stream, _MILLISECOND
        return [new]


def add_tracks(streams: list[Stream], container: OutputContainer) -> Iterator[Track | str]:
    """Add each stream that the container can hold. Yields its track, or a note on its absence."""
    for stream in streams:
        context = stream.codec_context
        if stream.type in ("data", "unknown"):
            # A timecode track is written anew from the picture's tags.
            if "timecode" not in stream.metadata:
                yield f"its data track {stream.index + 1} is left out"
        elif _holds(container.format.name, stream):
            yield Track(stream, container)
        elif stream.type in ("attachment", "video"):
            yield f"its {stream.type} in track {stream.index + 1} is left out"
        elif context is None:
            raise InputError(f"its {stream.type} in track {stream.index + 1} is of an unknown kind")
        elif stream.type == "audio":
            yield _Sound(stream, container)
        elif context.codec.text_sub:
            yield _Text(stream, container)
        elif container.format.name != "matroska":
            raise InputError(f"this container cannot hold its {context.name} subtitles; use .mkv")
        else:
            yield f"its {context.name} subtitles are left out, since no container here holds them"


def _is_unplaced_pcm(stream: AudioStream) -> bool:
    context = stream.codec_context
    return context.name.startswith("pcm_") and context.layout.name.endswith("channels")


def _holds(muxer: str, stream: Stream) -> bool:
    """Only writing a header tells: for many pairs, FFmpeg's own table says "perhaps"."""
    if stream.type == "attachment":
        return muxer == "matroska"
    # MP4 must name raw sound's channels, and says so only when the whole film is written.
    if muxer == "mp4" and isinstance(stream, AudioStream) and _is_unplaced_pcm(stream):
        return False
    try:
        with av.open(io.BytesIO(), "w", format=muxer) as trial:
            trial.add_stream_from_template(stream, opaque=True)
            trial.start_encoding()
    except ValueError, av.FFmpegError:
        return False
    return True
