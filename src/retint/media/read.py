"""Reads still pictures: upright, in sRGB, at full depth, with their metadata."""

import os
import struct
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
from retint.media import chunks, tiff_tags
from retint.media.metadata import Metadata
from retint.media.profiles import to_pixels

MOST_PIXELS = 500_000_000
_NOT_A_PICTURE = "not a JPEG, PNG, TIFF, WebP, AVIF or HEIC picture"
_TIFF_SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_LOADERS = ("jpegload", "uhdrload", "pngload", "tiffload", "webpload", "heifload")
_CIELAB = 8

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
        self._png_header = chunks.png_header(path) if self._head[1:4] == b"PNG" else {}
        # libvips would show the first frame of these and say nothing of the rest.
        if b"acTL" in self._png_header or self._head[4:12] == b"ftypavis":
            raise InputError("it is an animation; save it as a video or as separate pictures")
        with _decoding():
            is_tiff = self._head.startswith(_TIFF_SIGNATURES)
            self._directories = tiff_tags.read_directories(path) if is_tiff else []
            self._first = self._open(0)
            self.pages = len(self._directories) or self._first.get_n_pages()
            self.metadata = self._metadata(self._first, 0)
        self.width, self.height = int(self._first.width), int(self._first.height)
        self.has_alpha = bool(self._first.hasalpha())

    def read(self, page: int = 0) -> Still:
        with _decoding():
            image = self._open(page)
            metadata = self._metadata(image, page)
            if _field(image, "heif-compression") == "hevc":
                image = _with_header(self._hevc_pixels(page), image)
            if (orientation := _field(image, "orientation") or 1) != 1:
                # Turning needs the whole picture; without this libvips would use a temporary file.
                image = image.copy_memory().autorot()
            if orientation in (5, 6, 7, 8):
                metadata = replace(metadata, dpi=metadata.dpi[::-1])
            return Still(to_pixels(image), metadata)

    def _open(self, page: int) -> pyvips.Image:
        if self._directories and (unusual := self._unusual_tiff(page)):
            return unusual
        # Through a source, because libvips reads options out of brackets in a file name.
        source = pyvips.Source.new_from_file(os.fsencode(self.path))
        options = {"page": page} if page or self._head[4:8] == b"ftyp" else {}
        image = pyvips.Image.new_from_source(
            source, "", access="sequential", fail_on="error", **options
        )
        if not image.get("vips-loader").startswith(_LOADERS):
            raise InputError(_NOT_A_PICTURE)
        check_size(image.width, image.height)
        if image.format not in ("uchar", "ushort") and image.interpretation != "labs":
            raise InputError("it has signed or 32-bit samples; save it with 8 or 16 bits")
        return image

    def _unusual_tiff(self, page: int) -> pyvips.Image | None:
        """Two kinds of TIFF that libvips 8.18 cannot read: 8-bit Lab, and 10 to 14 bits."""
        width, height, bits, photometric = (
            (tiff_tags.numbers(self._directories[page], tag) or [0])[0]
            for tag in (256, 257, tiff_tags.BITS_PER_SAMPLE, tiff_tags.PHOTOMETRIC)
        )
        check_size(width, height)
        if bits not in (10, 12, 14) and (bits, photometric) != (8, _CIELAB):
            return None
        image = to_image(self._lab_pixels(page) if bits == 8 else self._packed_pixels(page))
        return tiff_tags.with_geometry(image, self._directories[page])

    def _lab_pixels(self, page: int) -> Pixels:
        from PIL.TiffImagePlugin import TiffImageFile

        with TiffImageFile(self.path) as file:
            file.seek(page)
            return np.asarray(file.convert("RGB"))

    def _packed_pixels(self, page: int) -> Pixels:
        data = np.memmap(self.path, np.uint8, "r")
        found, pages = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, None, (page, page + 1))
        if not found:
            raise InputError("the file is damaged or cut short")
        pixels = np.atleast_3d(pages[0])
        return pixels[..., [2, 1, 0, 3][: pixels.shape[2]]] if pixels.shape[2] > 2 else pixels

    def _metadata(self, image: pyvips.Image, page: int) -> Metadata:
        metadata = Metadata.of(image)
        if self._directories:
            directory = self._directories[page]
            return replace(
                metadata,
                exif=tiff_tags.exif_block(directory),
                xmp=tiff_tags.raw_value(self.path, directory, tiff_tags.XMP),
                iptc=tiff_tags.raw_value(self.path, directory, tiff_tags.IPTC),
            )
        # libvips lets an EXIF block's default of 72 dpi replace a PNG's own resolution.
        return replace(
            metadata,
            dpi=chunks.png_dpi(self._png_header) or metadata.dpi,
            lossless=self._head[8:] == b"WEBP" and chunks.is_lossless_webp(self.path),
        )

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


def to_image(pixels: Pixels) -> pyvips.Image:
    """Wrap 8- or 16-bit pixels for libvips, without a copy."""
    height, width, bands = pixels.shape
    deep = pixels.dtype == np.uint16
    image = pyvips.Image.new_from_memory(
        np.ascontiguousarray(pixels).data, width, height, bands, "ushort" if deep else "uchar"
    )
    return image.copy(interpretation=(("b-w", "grey16"), ("srgb", "rgb16"))[bands > 2][deep])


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
        raise InputError(f"the file is damaged or cut short ({cause})") from error
    except (TifftoolsError, struct.error, cv2.error, ValueError, EOFError, RuntimeError) as error:
        raise InputError("the file is damaged or cut short") from error
