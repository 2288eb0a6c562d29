"""Reads still pictures: upright, in sRGB, at full depth, with their metadata."""

import os
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import pyvips
from tifftools import TifftoolsError

from retint.color.pixels import Pixels
from retint.errors import InputError
from retint.media import chunks, jpeg, tiff_pages
from retint.media.metadata import Metadata
from retint.media.profiles import to_image, to_pixels
from retint.media.xmp import recorded_recipe

MOST_PIXELS = 500_000_000
_NOT_A_PICTURE = "not a JPEG, PNG, TIFF, WebP, AVIF or HEIC picture"
_LOADERS = ("jpegload", "uhdrload", "pngload", "tiffload", "webpload", "heifload")
# libjpeg only warns of these, and fills the rest of the picture with nonsense.
_LOST_JPEG_DATA = re.compile("premature end|bad (Huffman|arithmetic) code|instead of RST", re.I)

# Each picture is read once; a cache would only pin it in memory.
pyvips.cache_set_max(0)


@dataclass(frozen=True)
class Still:
    pixels: Pixels
    metadata: Metadata


class StillFile:
    """A picture file, of which only the header is read until `read` is called."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            self._head = file.read(12)
        if not self._head:
            raise InputError("the file is empty")
        with _decoding():
            self._png = chunks.read_png_chunks(path) if self._head[1:4] == b"PNG" else None
            # libvips would show the first frame of these and say nothing of the rest.
            if (self._png and self._png.animated) or self._head[4:] == b"ftypavis":
                raise InputError("it is an animation; save it as a video or as separate pictures")
            is_tiff = self._head.startswith(tiff_pages.SIGNATURES)
            self._tiff = tiff_pages.tiff_pages(path) if is_tiff else []
            first = self._open(0)
            self.pages = len(self._tiff) or int(first.get_n_pages())
            self.metadata = self._metadata(first, 0)
        self.width, self.height = int(first.width), int(first.height)
        self.has_alpha = bool(first.hasalpha())

    @property
    def usual_suffix(self) -> str:
        """For a result of a format that cannot be written: the commonest that loses nothing."""
        return ".tif" if self.metadata.bits > 8 or self.has_alpha else ".jpg"

    def read(self, page: int = 0) -> Still:
        with _decoding():
            if self._head.startswith(jpeg.SIGNATURE):
                # Other warnings, such as of stray bytes, come from files that are sound.
                try:
                    return self._read(page, "warning")
                except pyvips.Error as error:
                    if _LOST_JPEG_DATA.search(error.detail):
                        raise
                # libjpeg words only its first warning, which may hide a worse one.
                if not jpeg.decodes_whole(self.path):
                    raise InputError("the file is damaged or cut short")
            return self._read(page, "error")

    def _read(self, page: int, fail_on: str) -> Still:
        image = self._open(page, fail_on)
        metadata = self._metadata(image, page)
        if _field(image, "heif-compression") == "hevc":
            image = _with_header(self._hevc_pixels(page), image)
        if (orientation := _field(image, "orientation") or 1) != 1:
            # Turning needs the whole picture; without this libvips would use a temporary file.
            image = image.copy_memory().autorot()
        if orientation in (5, 6, 7, 8):
            metadata = replace(metadata, dpi=metadata.dpi[::-1])
        return Still(to_pixels(image), metadata)

    def _open(self, page: int, fail_on: str = "error") -> pyvips.Image:
        options = {"page": page} if page or self._head[4:8] == b"ftyp" else {}
        if tiff := self._tiff[page] if self._tiff else None:
            check_size(*tiff.size)
            if (unusual := tiff.unusual_image()) is not None:
                return unusual
            options = {"page": tiff.index, "subifd": tiff.below}
        # Through a source, because libvips reads options out of brackets in a file name.
        source = pyvips.Source.new_from_file(os.fsencode(self.path))
        image = pyvips.Image.new_from_source(
            source, "", access="sequential", fail_on=fail_on, **options
        )
        if not image.get("vips-loader").startswith(_LOADERS):
            raise InputError(_NOT_A_PICTURE)
        check_size(image.width, image.height)
        if image.format not in ("uchar", "ushort") and image.interpretation != "labs":
            raise InputError("it has signed or 32-bit samples; save it with 8 or 16 bits")
        return tiff.without_spare_channels(image) if tiff else image

    def _metadata(self, image: pyvips.Image, page: int) -> Metadata:
        metadata = Metadata.of(image)
        if self._tiff:
            return metadata.with_tiff_tags(self.path, self._tiff[page].captions)
        if self._png:
            return metadata.with_png_chunks(self._png)
        if self._head.startswith(jpeg.SIGNATURE):
            return metadata.with_jpeg_captions(jpeg.read_captions(self.path))
        is_webp = self._head[8:] == b"WEBP"
        return replace(metadata, lossless=is_webp and chunks.is_lossless_webp(self.path))

    def _hevc_pixels(self, page: int) -> Pixels:
        """libvips's wheel reads a HEIC's header but has no decoder for it."""
        import pi_heif

        # A copy, because the decoder frees its buffer even while an array views it.
        return np.atleast_3d(
            np.array(pi_heif.open_heif(self.path, convert_hdr_to_8bit=False)[page])
        )


def read_pixels(path: Path) -> Pixels:
    """The first page of a picture file."""
    return StillFile(path).read().pixels


def recipe_of(path: Path) -> str | None:
    """The recipe in a picture that Retint wrote, and None for any other file."""
    try:
        return recorded_recipe(StillFile(path).metadata.xmp)
    except InputError:
        return None


def check_size(width: int, height: int) -> None:
    if width * height > MOST_PIXELS:
        raise InputError(f"{width} × {height} is over the limit of 500 megapixels")


def _field(image: pyvips.Image, name: str) -> object:
    return image.get(name) if image.get_typeof(name) else None


def _with_header(pixels: Pixels, header: pyvips.Image) -> pyvips.Image:
    image = to_image(pixels)
    if profile := _field(header, "icc-profile-data"):
        image.set_type(pyvips.GValue.blob_type, "icc-profile-data", profile)
    return image


@contextmanager
def _decoding() -> Iterator[None]:
    """Turn the decoders' many complaints into one line."""
    # libvips keeps old warnings and would add them to the next error.
    pyvips.vips_lib.vips_error_clear()
    try:
        yield
    except pyvips.Error as error:
        if "known format" in error.detail or "unable to load from source" in error.message:
            raise InputError(_NOT_A_PICTURE) from error
        cause = (error.detail.strip() or error.message).splitlines()[0].rpartition(": ")[2]
        fault = (
            "kind of file cannot be read"
            if "supported" in cause
            else "file is damaged or cut short"
        )
        raise InputError(f"the {fault} ({cause})") from error
    except (
        TifftoolsError,
        struct.error,
        zlib.error,
        cv2.error,
        ValueError,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError("the file is damaged or cut short") from error
