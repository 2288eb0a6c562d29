"""OpenRaster 0.0.5: a ZIP archive of PNG layers, which Krita, GIMP and MyPaint open."""

import io
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile, ZipInfo

import pyvips
from PIL import Image

from retint.color.pixels import Pixels, resize
from retint.errors import InputError
from retint.media import formats
from retint.media.layers import Layer, PixelLayer, Stack
from retint.media.metadata import Metadata
from retint.media.profiles import to_image
from retint.media.xmp import Provenance
from retint.media.zips import open_zip

_MERGED = "mergedimage.png"
_THUMBNAIL_SIDE = 256


def write(path: Path, stack: Stack, metadata: Metadata, provenance: Provenance) -> None:
    """The format has no place for captions, so they travel in the merged picture."""
    # No PNG texts are added to that picture, so they go into its XMP.
    metadata = replace(metadata, xmp=metadata.stamped_xmp(provenance))
    with ThreadPoolExecutor(3) as pool, ZipFile(path, "w") as archive:
        merged = pool.submit(_png, metadata.attach(to_image(stack.merged), formats.PNG, provenance))
        layers = pool.map(_layer_png, reversed(stack.layers))
        # Readers find the type at a fixed offset: it must come first, uncompressed.
        archive.writestr(ZipInfo("mimetype"), "image/openraster")
        archive.writestr(ZipInfo("stack.xml"), _description(stack, metadata))
        archive.writestr(ZipInfo("Thumbnails/thumbnail.png"), _thumbnail(stack.merged))
        for number, png in enumerate(layers):
            archive.writestr(ZipInfo(_member(number)), png)
        archive.writestr(ZipInfo(_MERGED), merged.result())


def read_xmp(path: Path) -> bytes:
    """Empty if the file has no XMP, or is not OpenRaster."""
    try:
        with open_zip(path, "not OpenRaster") as archive:
            return Metadata.of(pyvips.Image.pngload_buffer(archive.read(_MERGED))).xmp
    except InputError, KeyError, pyvips.Error:
        return b""


def _member(number: int) -> str:
    return f"data/layer{number}.png"


def _description(stack: Stack, metadata: Metadata) -> bytes:
    height, width = stack.merged.shape[:2]
    xres, yres = (str(max(1, round(dpi))) for dpi in metadata.dpi)
    image = ElementTree.Element(
        "image", version="0.0.5", w=str(width), h=str(height), xres=xres, yres=yres
    )
    root = ElementTree.SubElement(image, "stack")
    for number, layer in enumerate(reversed(stack.layers)):
        place = {"src": _member(number), "x": str(layer.left), "y": str(layer.top)}
        look = {"opacity": "1.0", "visibility": "visible", "composite-op": "svg:src-over"}
        ElementTree.SubElement(root, "layer", {"name": layer.name, **place, **look})
    return bytes(ElementTree.tostring(image, "UTF-8", xml_declaration=True))


def _layer_png(layer: Layer) -> bytes:
    if isinstance(layer, PixelLayer):
        return _png(to_image(layer.pixels))
    # With a palette and one bit a pixel, there is a thirty-second as much to compress.
    image = Image.fromarray(layer.mask().view("uint8"))
    image.putpalette(layer.color * 2)
    file = io.BytesIO()
    image.save(file, "PNG", bits=1, transparency=0, compress_level=3)
    return file.getvalue()


def _thumbnail(merged: Pixels) -> bytes:
    scale = min(1, _THUMBNAIL_SIDE / max(merged.shape[:2]))
    step = max(1, int(0.25 / scale))
    shape = [max(1, round(side * scale)) for side in merged.shape[:2]]
    return _png(to_image(resize(merged[::step, ::step], shape)))


def _png(image: pyvips.Image) -> bytes:
    return bytes(image.pngsave_buffer(**formats.PNG.options))
