"""Facts in PNG and WebP headers that libvips does not report."""

import os
import struct
from pathlib import Path

_INCHES_PER_METER = 1 / 0.0254


def png_header(path: Path) -> dict[bytes, bytes]:
    """The first bytes of each chunk that comes before a PNG's pixels."""
    chunks = {}
    with path.open("rb") as file:
        file.seek(8)
        while len(start := file.read(8)) == 8 and start[4:] != b"IDAT":
            size = int.from_bytes(start[:4])
            chunks[start[4:]] = body = file.read(min(size, 16))
            file.seek(size - len(body) + 4, os.SEEK_CUR)
    return chunks


def png_dpi(header: dict[bytes, bytes]) -> tuple[float, float] | None:
    across, down, is_metric = struct.unpack(">II?", header.get(b"pHYs", bytes(9)))
    return (across / _INCHES_PER_METER, down / _INCHES_PER_METER) if is_metric else None


def is_lossless_webp(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(12)
        while (name := file.read(4)) not in (b"VP8L", b"VP8 ", b""):
            size = int.from_bytes(file.read(4), "little")
            file.seek(size + size % 2, os.SEEK_CUR)
    return name == b"VP8L"
