"""The pages of a TIFF file, and the kinds of page that libvips 8.18 does not read rightly."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pyvips

from retint.color.pixels import Pixels
from retint.errors import InputError
from retint.media.profiles import to_image
from retint.media.tiff_tags import Directory, numbers, read_directories

SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_SUBFILE_TYPE, _WIDTH, _HEIGHT, _BITS, _COMPRESSION, _PHOTOMETRIC = 254, 256, 257, 258, 259, 262
_X_RESOLUTION, _Y_RESOLUTION, _RESOLUTION_UNIT, _SUBDIRECTORIES, _EXTRA = 282, 283, 296, 330, 338
_REDUCED_OR_MASK, _WHITE_IS_ZERO, _CIELAB, _CENTIMETERS = 0b101, 0, 8, 3
_UNREAD_COMPRESSIONS = {34712: "JPEG 2000", 34925: "LZMA", 50000: "Zstandard", 50002: "JPEG XL"}


@dataclass(frozen=True)
class TiffPage:
    """The pixels are in `directory`, which is the file's `index`th or its `below`th child."""

    path: Path
    directory: Directory
    captions: Directory
    index: int
    below: int = -1

    @property
    def size(self) -> tuple[int, int]:
        return self._number(_WIDTH), self._number(_HEIGHT)

    def unusual_image(self) -> pyvips.Image | None:
        """Decode 8-bit Lab and 10 to 14 bits. None means that libvips can read the page."""
        if name := _UNREAD_COMPRESSIONS.get(self._number(_COMPRESSION)):
            raise InputError(f"its {name} compression is not supported; save it with LZW or ZIP")
        bits = self._number(_BITS)
        if bits not in (10, 12, 14) and (bits, self._number(_PHOTOMETRIC)) != (8, _CIELAB):
            return None
        if self.below >= 0:
            raise InputError("it is a camera's raw file; export a picture from it first")
        image = to_image(self._lab_pixels() if bits == 8 else self._packed_pixels())
        millimeters = 10 if self._number(_RESOLUTION_UNIT) == _CENTIMETERS else 25.4
        (x, per_x), (y, per_y) = (
            numbers(self.directory, tag) or [72, 1] for tag in (_X_RESOLUTION, _Y_RESOLUTION)
        )
        return image.copy(xres=x / (per_x or 1) / millimeters, yres=y / (per_y or 1) / millimeters)

    def without_spare_channels(self, image: pyvips.Image) -> pyvips.Image:
        """An extra channel of no stated meaning, such as a scanner's infrared, is not alpha."""
        extra = numbers(self.directory, _EXTRA)
        return image[: image.bands - len(extra)] if extra[:1] == [0] else image

    def _number(self, tag: int) -> int:
        return (numbers(self.directory, tag) or [0])[0]

    def _lab_pixels(self) -> Pixels:
        from PIL.TiffImagePlugin import TiffImageFile

        with TiffImageFile(self.path) as file:
            file.seek(self.index)
            return np.asarray(file.convert("RGB"))

    def _packed_pixels(self) -> Pixels:
        data, wanted = np.memmap(self.path, np.uint8, "r"), (self.index, self.index + 1)
        found, pages = cv2.imdecodemulti(data, cv2.IMREAD_UNCHANGED, None, wanted)
        if not found:
            raise InputError("the file is damaged or cut short")
        pixels = np.atleast_3d(pages[0])
        if pixels.shape[2] > 2:
            return pixels[..., [2, 1, 0, 3][: pixels.shape[2]]]
        return 65535 - pixels if self._number(_PHOTOMETRIC) == _WHITE_IS_ZERO else pixels


def tiff_pages(path: Path) -> list[TiffPage]:
    """The full-size pictures, without thumbnails, pyramid levels and masks."""
    everything = []
    for index, directory in enumerate(read_directories(path)):
        everything.append(TiffPage(path, directory, directory, index))
        children = directory["tags"].get(_SUBDIRECTORIES, {}).get("ifds", [])
        if _is_reduced(directory):
            everything += [
                TiffPage(path, chain[0], directory, index, below)
                for below, chain in enumerate(children)
                if chain
            ]
    return [page for page in everything if not _is_reduced(page.directory)] or everything


def _is_reduced(directory: Directory) -> bool:
    return any(kind & _REDUCED_OR_MASK for kind in numbers(directory, _SUBFILE_TYPE))
