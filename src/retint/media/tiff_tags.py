"""Captions in TIFF files: libvips 8.18 ignores their EXIF, and cuts their IPTC short.

An EXIF block is itself a TIFF directory, so captions move between the two as tags.
"""

import io
import struct
from pathlib import Path
from typing import Any

import tifftools

from retint.errors import InputError

Directory = dict[str, Any]

EXIF_HEADER = b"Exif\0\0"
XMP, IPTC, PHOTOSHOP = 700, 33723, 34377
# EXIF's own directory, GPS's and Interoperability's.
_DIRECTORIES = {34665, 34853, 40965}
# Knowing no other tags, tifftools leaves the strips where they are and does not copy them.
_ONLY_DIRECTORIES = tifftools.constants.TiffConstantSet(
    tifftools.TiffTag, {n: vars(tifftools.Tag[n]) for n in _DIRECTORIES}
)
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
    """Give a TIFF file IPTC records and the descriptive tags of an EXIF block, in place."""
    [page] = read_directories(path)
    if iptc:
        page["tags"][IPTC] = {"datatype": tifftools.Datatype.UNDEFINED, "data": iptc}
    if exif:
        try:
            directories = read_directories(io.BytesIO(exif.removeprefix(EXIF_HEADER)))
        except (tifftools.TifftoolsError, struct.error) as error:
            raise InputError("its EXIF is too damaged for a TIFF; write another format") from error
        for directory in directories[:1]:
            page["tags"].update(_descriptive_tags(directory))
    order, is_big = ">" if page["bigEndian"] else "<", page["bigtiff"]
    with path.open("rb+") as file:
        file.seek(0, io.SEEK_END)
        tifftools.tifftools.write_ifd(
            file, file, order, is_big, page, 8 if is_big else 4, _ONLY_DIRECTORIES
        )


def _descriptive_tags(directory: Directory) -> dict[int, Any]:
    wanted = _CAPTIONS | _DIRECTORIES
    return {tag: entry for tag, entry in _readable(directory)["tags"].items() if tag in wanted}


def _readable(directory: Directory) -> Directory:
    """Without the tags that point outside the file, which tifftools lists but cannot write."""
    tags: dict[int, Any] = {}
    for tag, entry in directory["tags"].items():
        if "ifds" in entry:
            chains = [[_readable(each) for each in chain] for chain in entry["ifds"] if chain]
            tags |= {tag: entry | {"ifds": chains}} if chains else {}
        elif "data" in entry and tag not in _DIRECTORIES:
            tags[tag] = entry
    return directory | {"tags": tags}
