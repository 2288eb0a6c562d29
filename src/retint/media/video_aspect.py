"""States a pixel aspect in Matroska, for which PyAV has no setting.

H.264 carries its own, but FFV1 and ProRes rely on the container. The muxer leaves eleven spare
bytes after a track's Video element, which is just the room that the display's shape takes.
"""

import re
from fractions import Fraction
from typing import BinaryIO

from retint.errors import InputError

# A Video element whose DisplayUnit is "unknown", and the Void element after it.
_UNKNOWN_SHAPE = re.compile(
    rb"\xe0([\x80-\xf3])(\xb0.{1,40}?)\x54\xb2\x81\x04(.{0,100}?)\xec\x01\0{6}\x02\0\0", re.DOTALL
)
_DISPLAY_WIDTH, _DISPLAY_HEIGHT, _UNIT_IS_RATIO = (
    b"\x54\xb0\x83",
    b"\x54\xba\x82",
    b"\x54\xb2\x81\x03",
)
_SPARE_BYTES, _HEADER_BYTES = 11, 1 << 16


def state_display_shape(file: BinaryIO, shape: Fraction) -> None:
    """`file` must have been written without checksums. `shape` is the width over the height."""
    file.seek(0)
    if not (found := _UNKNOWN_SHAPE.search(file.read(_HEADER_BYTES))):
        raise InputError("its pixel aspect cannot be written to .mkv with this codec")
    [size], before, after = found.groups()
    across, down = shape.limit_denominator(2**16 - 1).as_integer_ratio()
    display = _DISPLAY_WIDTH + across.to_bytes(3) + _DISPLAY_HEIGHT + down.to_bytes(2)
    file.seek(found.start() + 1)
    file.write(bytes([size + _SPARE_BYTES]) + before + display + _UNIT_IS_RATIO + after)
