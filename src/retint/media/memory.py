"""Pictures that a program hands over: paths, Pillow images and NumPy arrays."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pyvips

from retint.color.pixels import Pixels, to_bytes
from retint.errors import InputError, describe
from retint.media.metadata import Metadata
from retint.media.profiles import to_image, to_pixels
from retint.media.read import Still, StillFile, check_size
from retint.media.xmp import Provenance

if TYPE_CHECKING:
    from PIL import Image

type Picture = str | os.PathLike[str] | Image.Image | Pixels


def load(picture: Picture) -> Still:
    """Pixels and metadata of any `Picture`. Floats become float32."""
    if isinstance(picture, np.ndarray):
        return Still(_from_array(picture), Metadata())
    if not isinstance(picture, str | os.PathLike):
        return _from_pillow(picture)
    try:
        file = StillFile(Path(picture))
        if file.pages > 1:
            raise InputError(f"it has {file.pages} pages; pass one page at a time")
        return file.read()
    except (InputError, OSError) as error:
        raise InputError(f"{os.fspath(picture)}: {describe(error)}") from error


def to_pillow(pixels: Pixels, metadata: Metadata, provenance: Provenance) -> Image.Image:
    """An 8-bit image whose `info` holds the metadata and an sRGB profile."""
    from PIL import ExifTags, Image, ImageCms

    image = Image.fromarray(to_bytes(pixels))
    image.info["icc_profile"] = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.info["xmp"] = metadata.stamped_xmp(provenance)
    image.info["dpi"] = metadata.dpi
    if metadata.exif:
        image.info["exif"] = metadata.exif
        # Pillow fails in many ways on damaged EXIF, which then stays as it is.
        with suppress(Exception):
            exif = Image.Exif()
            exif.load(metadata.exif)
            exif.pop(ExifTags.Base.Orientation, None)
            image.info["exif"] = exif.tobytes()
    return image


def _from_array(array: Pixels) -> Pixels:
    if array.ndim not in (2, 3) or not array.size or np.atleast_3d(array).shape[2] > 4:
        raise InputError(f"an array must be (H, W) or (H, W, 1 to 4), not {array.shape}")
    check_size(array.shape[1], array.shape[0])
    if array.dtype.kind == "f":
        if not (array.min() > -0.01 and array.max() < 1.01):
            raise InputError("a float array must hold values from 0 to 1")
        array = array.astype(np.float32).clip(0, 1)
    elif array.dtype.kind != "u" or array.itemsize > 2:
        raise InputError(f"an array must be uint8, uint16 or float, not {array.dtype}")
    return np.ascontiguousarray(np.atleast_3d(array), array.dtype.newbyteorder("="))


def _from_pillow(image: Image.Image) -> Still:
    from PIL import Image, ImageOps

    if not isinstance(image, Image.Image):
        raise InputError(f"expected a path, a Pillow image or an array, not {type(image).__name__}")
    check_size(*image.size)
    # Pillow turns a TIFF's "white is zero" around at 8 bits, but not at 16.
    is_negative = image.mode.startswith("I") and getattr(image, "tag_v2", {}).get(262) == 0
    try:
        image = ImageOps.exif_transpose(image)
    except OSError as error:
        raise InputError(f"the image cannot be read: {describe(error)}") from error
    info = image.info
    metadata = Metadata(info.get("exif", b""), info.get("xmp", b""), dpi=info.get("dpi", (72, 72)))
    if image.mode == "F":
        return Still(_from_array(np.asarray(image)), metadata)
    if image.mode.startswith("I"):
        levels = np.atleast_3d(np.asarray(image).clip(0, 65535).astype(np.uint16))
        colors = to_image(65535 - levels if is_negative else levels)
    elif image.mode == "CMYK":
        colors = to_image(np.asarray(image)).copy(interpretation="cmyk")
    else:
        mode = "L" if image.mode in ("1", "L", "LA") else "RGB"
        alpha = "A" if image.has_transparency_data else ""
        colors = to_image(np.atleast_3d(np.asarray(image.convert(mode + alpha))))
    if info.get("icc_profile") and image.mode != "LAB":
        colors.set_type(pyvips.GValue.blob_type, "icc-profile-data", info["icc_profile"])
    return Still(to_pixels(colors), metadata)
