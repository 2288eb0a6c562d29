"""Facts and captions in PNG and WebP chunks, which libvips misses or garbles."""

import os
import struct
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from retint.errors import InputError
from retint.media.files import insert

_METERS_PER_INCH = 0.0254
_XMP_KEYWORD = "XML:com.adobe.xmp"
_LONGEST_TEXT = 2**26
_AFTER_PNG_HEADER = 33


@dataclass
class PngChunks:
    """What a PNG says beside its pixels, whether before them or after."""

    animated: bool = False
    dpi: tuple[float, float] | None = None
    exif: bytes = b""
    xmp: bytes = b""
    texts: dict[str, str] = field(default_factory=dict)


def read_png_chunks(path: Path) -> PngChunks:
    found = PngChunks()
    with path.open("rb") as file:
        file.seek(8)
        while len(start := file.read(8)) == 8 and start[4:] != b"IEND":
            size, kind = struct.unpack(">I4s", start)
            end = file.tell() + size + 4
            if kind == b"acTL":
                found.animated = True
            elif kind == b"pHYs":
                across, down, is_metric = struct.unpack(">II?", file.read(9))
                if is_metric:
                    found.dpi = across * _METERS_PER_INCH, down * _METERS_PER_INCH
            elif kind == b"eXIf":
                found.exif = file.read(size)
            elif kind in (b"tEXt", b"zTXt", b"iTXt"):
                keyword, text = _text(kind, file.read(size))
                earlier = found.texts.get(keyword)
                found.texts[keyword] = f"{earlier}\n{text}" if earlier else text
            file.seek(end)
    found.xmp = found.texts.pop(_XMP_KEYWORD, "").encode()
    return found


def _text(kind: bytes, body: bytes) -> tuple[str, str]:
    keyword, _, text = body.partition(b"\0")
    packed = kind == b"zTXt" or (kind == b"iTXt" and text[:1] == b"\1")
    if kind != b"tEXt":
        text = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[-1]
    if (
        packed
        and len(text := zlib.decompressobj().decompress(text, _LONGEST_TEXT)) == _LONGEST_TEXT
    ):
        raise InputError("one of its captions is over the limit of 64 MB")
    return keyword.decode("latin1"), legacy_text(text)


def legacy_text(text: bytes) -> str:
    """Programs put UTF-8, unannounced, in fields that predate it. Western text never looks so."""
    try:
        return text.decode()
    except UnicodeDecodeError:
        return text.decode("cp1252", "replace")


def add_png_texts(path: Path, texts: Mapping[str, str]) -> None:
    """Rewrite a PNG with `texts` ahead of its pixels."""
    added = b""
    for keyword, text in texts.items():
        name = keyword.encode("latin1") + b"\0"
        chunk = (b"tEXt" + name if text.isascii() else b"iTXt" + name + bytes(4)) + text.encode()
        added += (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    insert(path, _AFTER_PNG_HEADER, added)


def is_lossless_webp(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(12)
        while (name := file.read(4)) not in (b"VP8L", b"VP8 ", b""):
            size = int.from_bytes(file.read(4), "little")
            file.seek(size + size % 2, os.SEEK_CUR)
    return name == b"VP8L"
