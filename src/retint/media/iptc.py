"""IPTC captions (the Information Interchange Model), and the Photoshop block that wraps them."""

import re
import struct
from collections import defaultdict

from retint.media.chunks import legacy_text

PHOTOSHOP_HEADER = b"Photoshop 3.0\0"
_IPTC_RESOURCE = 0x0404
_APPLICATION_RECORD, _DATE = 2, 55
# The application record's data sets, and the XMP properties that mean the same.
_PROPERTIES = {
    5: "dc:title",
    25: "dc:subject",
    40: "photoshop:Instructions",
    55: "photoshop:DateCreated",
    80: "dc:creator",
    85: "photoshop:AuthorsPosition",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    101: "photoshop:Country",
    103: "photoshop:TransmissionReference",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    116: "dc:rights",
    120: "dc:description",
    122: "photoshop:CaptionWriter",
}


def unwrap(block: bytes) -> bytes:
    """The IPTC records among Photoshop's resources."""
    place = 0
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
    return unwrap(block) if block.startswith(b"8BIM") else block


def wrap(records: bytes) -> bytes:
    header = struct.pack(">4sHHI", b"8BIM", _IPTC_RESOURCE, 0, len(records))
    return PHOTOSHOP_HEADER + header + records + b"\0" * (len(records) % 2)


def captions(records: bytes) -> dict[str, list[str]]:
    """The values by their XMP property."""
    values: dict[str, list[str]] = defaultdict(list)
    place = 0
    while place + 5 <= len(records) and records[place] == 0x1C:
        record, number, size = struct.unpack_from(">BBH", records, place + 1)
        place += 5
        if size & 0x8000:  # What follows is not the value yet, but its size.
            digits = size & 0x7FFF
            size, place = int.from_bytes(records[place : place + digits]), place + digits
        if record == _APPLICATION_RECORD and number in _PROPERTIES:
            text = legacy_text(records[place : place + size])
            if number == _DATE:
                text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text)
            values[_PROPERTIES[number]].append(text)
        place += size
    return values
