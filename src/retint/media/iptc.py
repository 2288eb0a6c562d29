"""IPTC captions (the Information Interchange Model), and the Photoshop block that wraps them."""

import re
import struct
from collections import defaultdict

PHOTOSHOP_HEADER = b"Photoshop 3.0\0"
_IPTC_RESOURCE = 0x0404
_CHARACTER_SET, _UTF8 = (1, 90), b"\x1b%G"


def unwrap(block: bytes) -> bytes:
    """The IPTC records among a JPEG's Photoshop resources."""
    place = len(PHOTOSHOP_HEADER)
    while block[place : place + 4] == b"8BIM" and place + 12 <= len(block):
        resource, name_length = struct.unpack_from(">HB", block, place + 4)
        place += 6 + (name_length + 2) // 2 * 2
        size = int.from_bytes(block[place : place + 4])
        if resource == _IPTC_RESOURCE:
            return block[place + 4 : place + 4 + size]
        place += 4 + size + size % 2
    return b""


def from_png_text(text: str) -> bytes:
    """ExifTool and ImageMagick keep IPTC in a PNG as a name, a length and lines of hex."""
    block = bytes.fromhex(
        "".join(re.findall("[0-9a-f]{2}", "".join(text.strip().splitlines()[2:])))
    )
    return unwrap(PHOTOSHOP_HEADER + block) if block.startswith(b"8BIM") else block


def wrap(records: bytes) -> bytes:
    header = struct.pack(">4sHHI", b"8BIM", _IPTC_RESOURCE, 0, len(records))
    return PHOTOSHOP_HEADER + header + records + b"\0" * (len(records) % 2)


def captions(records: bytes) -> dict[int, list[str]]:
    """The application record's values, by data set number."""
    values: dict[tuple[int, int], list[bytes]] = defaultdict(list)
    place = 0
    while place + 5 <= len(records) and records[place] == 0x1C:
        record, number, size = struct.unpack_from(">BBH", records, place + 1)
        values[record, number].append(records[place + 5 : place + 5 + size])
        place += 5 + size
    encoding = "utf-8" if _UTF8 in values.get(_CHARACTER_SET, []) else "cp1252"
    return {
        number: [text.decode(encoding, "replace") for text in texts]
        for (record, number), texts in values.items()
        if record == 2
    }
