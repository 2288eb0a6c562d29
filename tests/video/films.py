"""Small films for the tests, written and read with PyAV alone."""

from dataclasses import dataclass
from fractions import Fraction

import av
import cv2
import numpy as np
from pictures import photo

from retint.methods.contract import Description, Kind, Method

HEIGHT, WIDTH = 72, 96
MILLISECOND = Fraction(1, 1000)


class Plain(Method):
    """One chroma for everything; with `unsteady`, another for each picture."""

    description = Description("plain", "A test's method", takes={Kind.MARKS})

    def __init__(self, chroma=(20, 15), unsteady=0):
        self._chroma, self._unsteady, self.calls = chroma, unsteady, 0

    def chroma(self, lightness, guidance):
        self.calls += 1
        noise = np.random.default_rng(int(lightness.sum())).normal(0, self._unsteady, 2)
        return np.full((2, 2, 2), self._chroma + noise, np.float32)


class ByTone(Method):
    """Light things are yellow and dark things blue."""

    description = Description("tone", "A test's method")

    def chroma(self, lightness, guidance):
        return np.where(lightness[..., None] > 55, [0, 30], [0, -30]).astype(np.float32)


def pan(count, name="astronaut", shape=(HEIGHT, WIDTH), speed=0.5):
    """RGB frames that slide across a photo."""
    still = photo(name, 2 * shape[1])
    moves = (np.float32([[1, 0, -speed * number - 20], [0, 1, -4]]) for number in range(count))
    return [cv2.warpAffine(still, m, shape[::-1], borderMode=cv2.BORDER_REFLECT) for m in moves]


def grays(frames):
    return [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]


def texture(shape, level, seed=0):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).normal(0, 1, shape), (0, 0), 1.5)
    return (level + noise * 12 / noise.std()).clip(0, 255).astype(np.uint8)


def write(path, frames, *, codec=None, form="yuv420p", rate=25, stamps=None, **extra):
    """`stamps` are in milliseconds. `setup` may add streams, and return their packets."""
    setup, fields, options = (extra.pop(name, None) for name in ("setup", "fields", "options"))
    codec = codec or ("ffv1" if path.suffix in (".mkv", ".avi") else "libx264")
    unit = MILLISECOND if stamps else 1 / Fraction(rate)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", container_options=extra.pop("container", {})) as container:
        options = options or ({"qp": "8"} if codec == "libx264" else {})
        stream = container.add_stream(codec, rate, options, time_base=unit)
        context = stream.codec_context
        context.height, context.width = frames[0].shape[:2]
        context.pix_fmt = form
        if turn := extra.pop("turn", None):
            stream.set_display_rotation(*turn)
        for name, value in extra.items():
            setattr(context, name, value)
        packets = list(setup(container, stream) or ()) if setup else []
        for number, pixels in enumerate(frames):
            rgb = pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb)).reformat(
                format=form,
                dst_colorspace="ITU709" if extra.get("colorspace") == 1 else "ITU601",
                dst_color_range=extra.get("color_range", 1),
            )
            frame = _flagged(frame, fields) if fields else frame
            frame.pts, frame.time_base = stamps[number] if stamps else number, unit
            packets += stream.encode(frame)
        packets += stream.encode(None)
        container.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return path


def _flagged(frame, fields):
    graph = av.filter.Graph()
    source = graph.add_buffer(None, frame.width, frame.height, frame.format, time_base=MILLISECOND)
    graph.link_nodes(source, graph.add("setfield", fields), graph.add("buffersink")).configure()
    graph.push(frame)
    return graph.pull()


def sound(codec, seconds=0.4):
    """A `setup` that adds a tone."""

    def add(container, _):
        stream = container.add_stream(codec, 48_000, layout="stereo")
        stream.metadata["language"] = "fra"
        wave = (8000 * np.sin(np.arange(int(48_000 * seconds)) / 20)).astype(np.int16)
        packets = []
        for start in range(0, len(wave), 960):
            samples = np.repeat(wave[None, start : start + 960], 2, axis=1)
            frame = av.AudioFrame.from_ndarray(samples, "s16", "stereo")
            frame.rate, frame.pts, frame.time_base = 48_000, start, Fraction(1, 48_000)
            packets += stream.encode(frame)
        return [*packets, *stream.encode(None)]

    return add


@dataclass
class Decoded:
    frames: list
    times: list
    aspect: Fraction
    field_order: int
    codec: str
    tags: dict

    @property
    def rgb(self):
        return np.array([frame.to_ndarray(format="rgb24") for frame in self.frames])

    def plane(self, index):
        kind = np.uint8 if self.frames[0].format.components[0].bits == 8 else np.uint16
        planes = (frame.planes[index] for frame in self.frames)
        return np.array(
            [np.frombuffer(p, kind).reshape(p.height, -1)[:, : p.width] for p in planes]
        )

    @property
    def tint(self):
        """Cb and Cr (N, h, w, 2) of 8-bit film."""
        return np.stack([self.plane(1), self.plane(2)], axis=-1) - 128.0


def read(path):
    with av.open(f"file:{path}") as container:
        stream = container.streams.video[0]
        aspect, order = stream.sample_aspect_ratio or 1, stream.codec_context.field_order
        frames = list(container.decode(stream))
        tags = {key.lower(): text for key, text in container.metadata.items()}
        codec = stream.codec_context.codec.name
        return Decoded(frames, [f.time for f in frames], aspect, order, codec, tags)


def packets(path, kind):
    """The time and the bytes of each packet of that kind of stream."""
    with av.open(f"file:{path}") as container:
        chosen = [stream for stream in container.streams if stream.type == kind]
        found = container.demux(chosen) if chosen else ()
        return [(float(p.pts * p.time_base), bytes(p)) for p in found if p.size]
