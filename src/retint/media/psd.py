"""Photoshop documents: 8-bit RGB with PackBits channels, the kind that every reader takes."""

import struct
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import Pixels, has_alpha, on_white
from retint.errors import InputError
from retint.media.layers import Layer, PixelLayer, Stack
from retint.media.memory import to_pillow
from retint.media.metadata import Metadata
from retint.media.tiff_tags import EXIF_HEADER
from retint.media.xmp import Provenance

LONGEST_SIDE = 30_000
_LARGEST_FILE = 2**31
_RESOLUTION, _IPTC, _PROFILE, _EXIF, _XMP = 1005, 1028, 1039, 1058, 1060
_PACKBITS = b"\0\1"


@dataclass(frozen=True)
class _Channel:
    """The byte count of each packed row, and the rows."""

    counts: bytes
    rows: bytes

    @classmethod
    def pack(cls, plane: NDArray[np.uint8]) -> _Channel:
        from retint.compiled import writable
        from retint.media.packbits import pack_rows

        counts, rows = pack_rows(writable(plane))
        return cls(counts.astype(">u2").tobytes(), rows.tobytes())

    @classmethod
    def constant(cls, value: int, height: int, width: int) -> _Channel:
        row = cls.pack(np.full((1, width), value, np.uint8))
        return cls(row.counts * height, row.rows * height)

    @property
    def size(self) -> int:
        return len(_PACKBITS) + len(self.counts) + len(self.rows)


def write(path: Path, stack: Stack, metadata: Metadata, provenance: Provenance) -> None:
    height, width, bands = stack.merged.shape
    if max(height, width) > LONGEST_SIDE:
        raise InputError(f"PSD holds at most {LONGEST_SIDE} pixels a side; use .ora")
    with ThreadPoolExecutor(2) as pool:
        merging = pool.submit(_merged_channels, stack.merged)
        records, channels = zip(*pool.map(_pack_layer, stack.layers), strict=True)
    merged, layered = merging.result(), [channel for layer in channels for channel in layer]
    size = 2 + sum(map(len, records)) + sum(channel.size for channel in layered)
    if size + sum(channel.size for channel in merged) > _LARGEST_FILE:
        raise InputError("PSD holds at most 2 GB; use .ora")
    padding = bytes(-size % 4)
    size += len(padding)
    # A negative count says that the merged picture's fourth channel is its transparency.
    count = -len(records) if has_alpha(stack.merged) else len(records)
    with path.open("wb") as file:
        file.write(struct.pack(">4sH6xHIIHHI", b"8BPS", 1, bands, height, width, 8, 3, 0))
        file.write(_sized(b"".join(_resources(metadata, provenance))))
        file.writelines((struct.pack(">IIh", size + 8, size, count), *records))
        for channel in layered:
            file.writelines((_PACKBITS, channel.counts, channel.rows))
        file.writelines((padding, _sized(b""), _PACKBITS))
        file.writelines(channel.counts for channel in merged)
        file.writelines(channel.rows for channel in merged)


def read_xmp(path: Path) -> bytes:
    """Empty if the file has no XMP, or is not a PSD."""
    from PIL.PsdImagePlugin import PsdImageFile

    try:
        with PsdImageFile(path) as image:
            return next((data for code, _, data in image.resources if code == _XMP), b"")
    except OSError, SyntaxError, ValueError:
        return b""


def _resources(metadata: Metadata, provenance: Provenance) -> Iterator[bytes]:
    across, down = (min(round(dpi * 65536), 2**31 - 1) for dpi in metadata.dpi)
    info = to_pillow(np.zeros((1, 1, 3), np.uint8), metadata, provenance).info
    blocks = {
        _RESOLUTION: struct.pack(">IHHIHH", across, 1, 1, down, 1, 1),
        _IPTC: metadata.iptc,
        _PROFILE: info["icc_profile"],
        _EXIF: info.get("exif", b"").removeprefix(EXIF_HEADER),
        _XMP: info["xmp"],
    }
    for code, block in blocks.items():
        if block:
            yield struct.pack(">4sHH", b"8BIM", code, 0) + _sized(block) + bytes(len(block) % 2)


def _pack_layer(layer: Layer) -> tuple[bytes, list[_Channel]]:
    """A layer's record, and its alpha, red, green and blue."""
    if isinstance(layer, PixelLayer):
        height, width = layer.pixels.shape[:2]
        *colors, alpha = map(_Channel.pack, np.moveaxis(layer.pixels, 2, 0))
        channels = [alpha, *colors * (3 // len(colors))]
    else:
        mask = layer.mask()
        height, width = mask.shape
        alpha = _Channel.pack(mask.view(np.uint8) * np.uint8(255))
        channels = [alpha, *(_Channel.constant(value, height, width) for value in layer.color)]
    record = struct.pack(">4iH", layer.top, layer.left, layer.top + height, layer.left + width, 4)
    for code, channel in enumerate(channels, -1):
        record += struct.pack(">hI", code, channel.size)
    name = layer.name.encode("mac_roman", "replace")[:255]
    # No mask, no blending ranges, and the name padded to four bytes.
    extra = bytes(8) + bytes([len(name)]) + name + bytes(-(len(name) + 1) % 4)
    return record + struct.pack(">4s4sB3x", b"8BIM", b"norm", 255) + _sized(extra), channels


def _merged_channels(merged: Pixels) -> list[_Channel]:
    planes = list(np.moveaxis(merged, 2, 0))
    if has_alpha(merged):
        # Photoshop stores the merged colors as they look on white.
        planes[:3] = np.moveaxis(on_white(merged), 2, 0)
    return [_Channel.pack(plane) for plane in planes]


def _sized(block: bytes) -> bytes:
    return struct.pack(">I", len(block)) + block
