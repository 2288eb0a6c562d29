"""The video containers and codecs, and which goes with which."""

from dataclasses import dataclass
from pathlib import Path

from retint.errors import UsageError

# FFmpeg's muxer for each suffix. These three keep every timestamp, and hold tags.
CONTAINERS = {".mp4": "mp4", ".m4v": "mp4", ".mov": "mov", ".mkv": "matroska"}
VIDEO_SUFFIXES = frozenset(CONTAINERS) | {
    *(".3gp", ".asf", ".avi", ".dv", ".flv", ".m2ts", ".m2v", ".mpeg", ".mpg", ".mts", ".mxf"),
    *(".ogv", ".qt", ".ts", ".vob", ".webm", ".wmv", ".y4m"),
}


@dataclass(frozen=True)
class Codec:
    """`depths` are the bits per sample that it holds; the first of `suffixes` is its usual home."""

    name: str
    encoder: str
    depths: tuple[int, ...]
    suffixes: tuple[str, ...]


H264 = Codec("H.264", "libx264", (8, 10), (".mkv", ".mp4", ".m4v", ".mov"))
FFV1 = Codec("FFV1", "ffv1", (8, 9, 10, 12, 14, 16), (".mkv",))
PRORES = Codec("ProRes", "prores_ks", (10,), (".mov", ".mkv"))
CODECS = {"h264": H264, "ffv1": FFV1, "prores": PRORES}


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def find_codec(name: str) -> Codec:
    key = name.lower().replace(".", "")
    if key not in CODECS:
        raise UsageError(f"unknown codec {name!r}; use h264, ffv1 or prores")
    return CODECS[key]


def choose_codec(asked: Codec | None, bits: int, suffix: str = ".mkv") -> Codec:
    """H.264 unless asked otherwise, or unless only FFV1 would keep the film's depth."""
    deep = bits > H264.depths[-1] and suffix.lower() in FFV1.suffixes
    return asked or (FFV1 if deep else H264)


def default_suffix(source: Path, codec: Codec) -> str:
    return source.suffix if source.suffix.lower() in codec.suffixes else codec.suffixes[0]


def check_output(path: Path, codec: Codec | None) -> None:
    codec = codec or H264
    if path.suffix.lower() not in codec.suffixes:
        choices = " or ".join(codec.suffixes)
        raise UsageError(f"cannot write {path.name}: for {codec.name} video, use {choices}")
