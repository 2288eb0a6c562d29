"""Writes still pictures: atomically, tagged sRGB, with metadata and provenance."""

import os
from pathlib import Path

import numpy as np
import pyvips

from retint.color.pixels import Pixels, on_white, to_bytes
from retint.errors import InputError
from retint.media import formats
from retint.media.files import atomic
from retint.media.metadata import Metadata
from retint.media.profiles import to_image
from retint.media.xmp import Provenance

_LARGEST_CLASSIC_TIFF = 2**32 - 2**26


def write_still(path: Path, pixels: Pixels, metadata: Metadata, provenance: Provenance) -> None:
    """Save 8- or 16-bit RGB pixels in the format that the suffix names.

    A format with no alpha shows transparent parts on white.
    """
    kind = formats.output_format(path)
    if max(pixels.shape[:2]) > kind.longest_side:
        raise InputError(f"{kind.name} holds at most {kind.longest_side} pixels a side")
    if kind.bits == 8:
        pixels = to_bytes(pixels)
    image = to_image(pixels if kind.alpha else on_white(pixels))
    options = {**kind.options, "profile": "srgb"}
    if kind is formats.TIFF:
        options["bigtiff"] = pixels.nbytes > _LARGEST_CLASSIC_TIFF
    elif kind is formats.WEBP:
        options["lossless"] = metadata.lossless
    elif kind is formats.AVIF:
        options["bitdepth"] = 8 if pixels.dtype == np.uint8 else 10 if metadata.bits == 10 else 12
    with atomic(path) as partial:
        # Opened here first, so that a refusal arrives as the system's own error.
        partial.touch()
        _save(metadata.attach(image, kind, provenance), kind.saver, partial, options)
        metadata.complete(partial, kind, provenance)


def _save(image: pyvips.Image, saver: str, path: Path, options: dict[str, object]) -> None:
    pyvips.vips_lib.vips_error_clear()
    try:
        getattr(image, f"{saver}_target")(pyvips.Target.new_to_file(os.fsencode(path)), **options)
    except pyvips.Error as error:
        lines = (error.detail.strip() or error.message).splitlines()
        cause = next((line for line in lines if "error: " in line), lines[0]).rpartition(": ")[2]
        raise InputError(f"the result cannot be written ({cause})") from error
