"""What libvips misses in a JPEG: comments, captions in several segments, and later damage."""

import struct
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from retint.media import iptc
from retint.media.files import insert
from retint.media.xmp_packet import EXTENSION_DIGEST, Packet, extension_digest

SIGNATURE = b"\xff\xd8"
# A segment's length has 16 bits, and libvips drops what does not fit.
LONGEST_BLOCK = 65_500
_APP0, _APP1, _APP13, _COMMENT, _START_OF_SCAN = 0xE0, 0xE1, 0xED, 0xFE, 0xDA
_XMP = b"http://ns.adobe.com/xap/1.0/\0"
_EXTENSION = b"http://ns.adobe.com/xmp/extension/\0"
# After that header, each piece has the extension's digest and size, and its own offset.
_PIECE = struct.Struct(">32sII")
_LONGEST_PIECE = 65_400


@dataclass(frozen=True)
class JpegCaptions:
    """`xmp` includes its extension, and `iptc` holds bare records."""

    xmp: bytes
    iptc: bytes
    comments: tuple[bytes, ...]


def read_captions(path: Path) -> JpegCaptions:
    found: dict[int, list[bytes]] = defaultdict(list)
    with path.open("rb") as file:
        for marker, body in _segments(file):
            found[marker].append(body)

    def bodies(marker: int, header: bytes) -> list[bytes]:
        return [body[len(header) :] for body in found[marker] if body.startswith(header)]

    resources = b"".join(bodies(_APP13, iptc.PHOTOSHOP_HEADER))
    return JpegCaptions(
        _joined(next(iter(bodies(_APP1, _XMP)), b""), bodies(_APP1, _EXTENSION)),
        iptc.unwrap(resources),
        tuple(found[_COMMENT]),
    )


def add_captions(path: Path, extension: bytes, comments: Sequence[bytes]) -> None:
    """Rewrite a JPEG with the extension of its XMP, and with comments."""
    digest, added = extension_digest(extension).encode(), []
    for start in range(0, len(extension), _LONGEST_PIECE):
        header = _EXTENSION + _PIECE.pack(digest, len(extension), start)
        added.append((_APP1, header + extension[start : start + _LONGEST_PIECE]))
    added += [(_COMMENT, comment) for comment in comments]
    with path.open("rb") as file:
        place = max(file.tell() for marker, _ in _segments(file) if marker >= _APP0)
    segments = (struct.pack(">BBH", 0xFF, marker, len(body) + 2) + body for marker, body in added)
    insert(path, place, b"".join(segments))


def decodes_whole(path: Path) -> bool:
    """FFmpeg's opinion. It passes over stray bytes, and stops where data is missing."""
    import av

    decoder = av.CodecContext.create("mjpeg", "r")
    decoder.options = {"err_detect": "explode"}
    try:
        for packet in (av.Packet(path.read_bytes()), None):
            decoder.decode(packet)
    except av.FFmpegError as error:
        # Any other error is about a kind of JPEG that FFmpeg lacks.
        return not isinstance(error, av.InvalidDataError)
    return True


def _segments(file: BinaryIO) -> Iterator[tuple[int, bytes]]:
    """Each marker and body ahead of the pixels. Stray bytes may lie between them."""
    file.seek(len(SIGNATURE))
    last = b""
    while byte := file.read(1):
        if last == b"\xff" and byte[0] == _START_OF_SCAN:
            return
        if last == b"\xff" and 0xC0 <= byte[0] <= _COMMENT:
            yield byte[0], file.read(max(0, int.from_bytes(file.read(2)) - 2))
        last = byte


def _joined(standard: bytes, pieces: list[bytes]) -> bytes:
    """Pieces with another digest than the packet names are left from before some edit."""
    if not pieces:
        return standard
    packet = Packet(standard)
    digest = (packet.get(EXTENSION_DIGEST) or "").encode()
    # The pieces' headers differ only in the offset, and so sort by it.
    own = sorted(piece for piece in pieces if piece[:32] == digest)
    packet.absorb(Packet(b"".join(piece[_PIECE.size :] for piece in own)))
    return packet.to_bytes()
