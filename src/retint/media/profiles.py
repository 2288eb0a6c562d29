"""Brings pixels in any color space and ICC profile to sRGB, and hands pixels to libvips."""

import numpy as np
import pyvips

from retint.color.pixels import Pixels

_GRAYS = ("b-w", "grey16")


def to_pixels(image: pyvips.Image) -> Pixels:
    """Decode `image` to sRGB pixels of 8 or 16 bits; gray stays one channel."""
    if image.interpretation in ("lab", "labs"):
        image = image.colourspace("rgb16" if image.format == "short" else "srgb")
    elif image.interpretation == "cmyk":
        image = _transform(image)
    elif image.get_typeof("icc-profile-data"):
        image = _convert_gray(image) if image.interpretation in _GRAYS else _convert_rgb(image)
    # Channels beyond the first alpha are masks or infrared, not part of the picture.
    if image.bands > (most := 2 if image.interpretation in _GRAYS else 4):
        image = image[:most]
    return np.asarray(image.numpy()).reshape(image.height, image.width, image.bands)


def to_image(pixels: Pixels) -> pyvips.Image:
    """Wrap 8- or 16-bit pixels for libvips, without a copy."""
    height, width, bands = pixels.shape
    deep = pixels.dtype == np.uint16
    image = pyvips.Image.new_from_memory(
        np.ascontiguousarray(pixels).data, width, height, bands, "ushort" if deep else "uchar"
    )
    return image.copy(interpretation=(("b-w", "grey16"), ("srgb", "rgb16"))[bands > 2][deep])


def _transform(image: pyvips.Image) -> pyvips.Image:
    depth = 16 if image.format == "ushort" else 8
    return image.icc_transform(
        "srgb", embedded=True, intent="relative", black_point_compensation=True, depth=depth
    )


def _like(image: pyvips.Image, values: Pixels) -> pyvips.Image:
    """Some sample values, in the color space of `image`."""
    samples = pyvips.Image.new_from_array(values).cast(image.format)
    samples = samples.copy(interpretation=image.interpretation)
    samples.set_type(pyvips.GValue.blob_type, "icc-profile-data", image.get("icc-profile-data"))
    return samples


def _convert_gray(image: pyvips.Image) -> pyvips.Image:
    """Convert each gray level once, instead of each pixel."""
    levels = np.arange(65536 if image.format == "ushort" else 256, dtype=np.uint16)
    gray = image[0].maplut(_transform(_like(image, levels[None]))[1])
    joined = gray.bandjoin(image[1]) if image.bands > 1 else gray
    return joined.copy(interpretation=image.interpretation)


def _convert_rgb(image: pyvips.Image) -> pyvips.Image:
    """Most embedded profiles are sRGB by another name, and need no work."""
    step = 257 if image.format == "ushort" else 1
    lattice = (np.indices((6, 6, 6)).reshape(3, 1, -1).T * 51 * step).astype(np.uint16)
    probe = _like(image, lattice)
    return image if (_transform(probe) - probe).abs().max() <= step else _transform(image)
