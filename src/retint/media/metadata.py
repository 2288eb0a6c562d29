"""What a picture file holds beside its pixels, in one form for all formats."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyvips

from retint.errors import InputError
from retint.media import formats, iptc, tiff_tags
from retint.media.chunks import PngChunks
from retint.media.xmp import Provenance, stamp

# A JPEG segment's length has 16 bits, and libvips drops what does not fit.
_LONGEST_JPEG_BLOCK = 65_500
# PNG keywords, and the IPTC data sets that mean the same.
_PNG_CAPTIONS = {"Title": 5, "Author": 80, "Copyright": 116, "Comment": 120, "Description": 120}


@dataclass(frozen=True)
class Metadata:
    """`iptc` holds bare records; `bits` and `lossless` say how the source was stored."""

    exif: bytes = b""
    xmp: bytes = b""
    iptc: bytes = b""
    dpi: tuple[float, float] = (72.0, 72.0)
    png_text: Mapping[str, str] = field(default_factory=dict)
    bits: int = 16
    lossless: bool = False

    @classmethod
    def of(cls, image: pyvips.Image) -> "Metadata":
        fields = image.get_fields()
        exif, packet, block = (
            bytes(image.get(name)) if name in fields else b""
            for name in ("exif-data", "xmp-data", "iptc-data")
        )
        stored_bits = image.get("bits-per-sample") if "bits-per-sample" in fields else 16
        return cls(
            exif,
            packet,
            iptc.unwrap(block) if block.startswith(iptc.PHOTOSHOP_HEADER) else block,
            _resolution(image),
            bits=stored_bits if image.format == "ushort" else 8,
        )

    def with_tiff_tags(self, path: Path, directory: tiff_tags.Directory) -> "Metadata":
        packet, records, resources = (
            tiff_tags.raw_value(path, directory, tag)
            for tag in (tiff_tags.XMP, tiff_tags.IPTC, tiff_tags.PHOTOSHOP)
        )
        records = records or iptc.unwrap(iptc.PHOTOSHOP_HEADER + resources)
        return replace(self, exif=tiff_tags.exif_block(directory), xmp=packet, iptc=records)

    def with_png_chunks(self, png: PngChunks) -> "Metadata":
        exif = png.exif.removeprefix(tiff_tags.EXIF_HEADER)
        return replace(
            self,
            exif=exif and tiff_tags.EXIF_HEADER + exif,
            xmp=png.xmp,
            iptc=iptc.from_png_text(png.texts.get("Raw profile type iptc", "")),
            dpi=png.dpi or self.dpi,
            png_text=png.texts,
        )

    def attach(
        self, image: pyvips.Image, kind: formats.Format, provenance: Provenance
    ) -> pyvips.Image:
        """A copy of the upright sRGB `image` that libvips will save with all of this."""
        image = image.copy()
        # A TIFF gets its EXIF and IPTC afterward, and a PNG its texts.
        blocks = {
            "exif-data": self.exif,
            "iptc-data": iptc.wrap(self.iptc) if self.iptc and kind is formats.JPEG else b"",
            "xmp-data": self.stamped_xmp(provenance, kind),
        }
        for name, block in blocks.items():
            if kind is formats.JPEG and len(block) > _LONGEST_JPEG_BLOCK:
                raise InputError("its captions are too long for a JPEG; write TIFF or PNG with -o")
            if block:
                image.set_type(pyvips.GValue.blob_type, name, block)
        # The source's thumbnail is gray, and may lie on its side.
        image.remove("jpeg-thumbnail-data")
        image.set_type(pyvips.GValue.refstr_type, "resolution-unit", "in")
        image.set_type(pyvips.GValue.gint_type, "orientation", 1)
        # Last, because attaching EXIF resets the resolution.
        return image.copy(xres=self.dpi[0] / 25.4, yres=self.dpi[1] / 25.4)

    def stamped_xmp(self, provenance: Provenance, kind: formats.Format | None = None) -> bytes:
        """The XMP for a result, with the captions that its format has no other place for."""
        captions: dict[int, list[str]] = {}
        if kind is not formats.PNG:
            texts = self.png_text
            captions |= {n: [texts[name]] for name, n in _PNG_CAPTIONS.items() if name in texts}
        if kind not in (formats.JPEG, formats.TIFF):
            captions |= iptc.captions(self.iptc)
        return stamp(self.xmp, provenance, captions)


def _resolution(image: pyvips.Image) -> tuple[float, float]:
    if (image.xres, image.yres) != (1, 1):
        return image.xres * 25.4, image.yres * 25.4
    # One pixel a millimeter is libvips's word for unknown, which it says of every HEIC.
    names = ("exif-ifd0-XResolution", "exif-ifd0-YResolution")
    stated = (
        re.match(r"(\d+)/([1-9]\d*)", image.get(n)) if image.get_typeof(n) else None for n in names
    )
    across, down = (int(ratio[1]) / int(ratio[2]) or 72.0 if ratio else 72.0 for ratio in stated)
    return across, down
