"""Captions in TIFF files: libvips 8.18 ignores their EXIF, and cuts their IPTC short.

An EXIF block is itself a TIFF directory, so captions move between the two as tags.
"""

import io
from pathlib import Path
from typing import Any

import pyvips
import tifftools

from retint.media.files import atomic

Directory = dict[str, Any]

EXIF_HEADER = b"Exif\0\0"
BITS_PER_SAMPLE, PHOTOMETRIC, XMP, IPTC = 258, 262, 700, 33723
_EXIF_DIRECTORY, _GPS_DIRECTORY = 34665, 34853
# Document name, description, make, model, page name, software, date, artist, host computer,
# rating, copyright, and Windows's title, comment, author, keywords and subject.
_CAPTIONS = {269, 270, 271, 272, 285, 305, 306, 315, 316, 18246, 33432, *range(40091, 40096)}


def read_directories(source: Path | io.BytesIO) -> list[Directory]:
    return list(tifftools.read_tiff(source)["ifds"])


def numbers(directory: Directory, tag: int) -> list[int]:
    return list(directory["tags"].get(tag, {}).get("data", []))


def raw_value(path: Path, directory: Directory, tag: int) -> bytes:
    """A tag's bytes as stored: writers disagree on the type of XMP and IPTC."""
    entry = directory["tags"].get(tag)
    if entry is None:
        return b""
    with path.open("rb") as file:
        file.seek(entry.get("offset", entry["datapos"]))
        return file.read(entry["count"] * tifftools.Datatype[entry["datatype"]].size)


def exif_block(directory: Directory) -> bytes:
    tags = _descriptive_tags(directory)
    if not tags:
        return b""
    block = io.BytesIO()
    tifftools.write_tiff({**directory, "tags": tags}, block, bigtiff=False)
    return EXIF_HEADER + block.getvalue()


def add_captions(path: Path, exif: bytes, iptc: bytes) -> None:
    """Rewrite a TIFF file with IPTC records and the descriptive tags of an EXIF block."""
    [page] = read_directories(path)
    if iptc:
        page["tags"][IPTC] = {"datatype": tifftools.Datatype.UNDEFINED, "data": iptc}
    if exif:
        for directory in read_directories(io.BytesIO(exif.removeprefix(EXIF_HEADER)))[:1]:
            page["tags"].update(_descriptive_tags(directory))
    with atomic(path) as partial:
        tifftools.write_tiff(page, partial)


def _descriptive_tags(directory: Directory) -> dict[int, Any]:
    wanted = _CAPTIONS | {_EXIF_DIRECTORY, _GPS_DIRECTORY}
    return {tag: entry for tag, entry in directory["tags"].items() if tag in wanted}


def with_geometry(image: pyvips.Image, directory: Directory) -> pyvips.Image:
    """Give pixels from another decoder the resolution that their directory states."""
    millimeters = 10 if numbers(directory, 296) == [3] else 25.4
    (x, per_x), (y, per_y) = (numbers(directory, tag) or [72, 1] for tag in (282, 283))
    return image.copy(xres=x / (per_x or 1) / millimeters, yres=y / (per_y or 1) / millimeters)
