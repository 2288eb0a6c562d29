"""What a picture file holds beside its pixels, in one form for all formats."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pyvips

from retint.errors import InputError
from retint.media import formats, iptc
from retint.media.xmp import Provenance, stamp

# A JPEG segment's length has 16 bits, and libvips drops what does not fit.
_LONGEST_JPEG_BLOCK = 65_500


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
        texts = {name: image.get(name) for name in fields if name.startswith("png-comment-")}
        for name, text in texts.items():
            if name.endswith("Raw profile type iptc"):
                block = iptc.from_png_text(text)
        stored_bits = image.get("bits-per-sample") if "bits-per-sample" in fields else 16
        return cls(
            exif,
            packet,
            iptc.unwrap(block) if block.startswith(iptc.PHOTOSHOP_HEADER) else block,
            (image.xres * 25.4, image.yres * 25.4),
            texts,
            stored_bits if image.format == "ushort" else 8,
        )

    def attach(
        self, image: pyvips.Image, kind: formats.Format, provenance: Provenance
    ) -> pyvips.Image:
        """A copy of the upright sRGB `image` that libvips will save with all of this."""
        image = image.copy()
        # A TIFF gets its EXIF and IPTC afterward, as tags.
        holds_iptc = kind in (formats.JPEG, formats.TIFF)
        blocks = {
            "exif-data": self.exif,
            "iptc-data": iptc.wrap(self.iptc) if self.iptc and kind is formats.JPEG else b"",
            "xmp-data": self.stamped_xmp(provenance, with_iptc=not holds_iptc),
        }
        for name, block in blocks.items():
            if kind is formats.JPEG and len(block) > _LONGEST_JPEG_BLOCK:
                raise InputError("its captions are too long for a JPEG; write TIFF or PNG with -o")
            if block:
                image.set_type(pyvips.GValue.blob_type, name, block)
        for name, text in {**self.png_text, "resolution-unit": "in"}.items():
            image.set_type(pyvips.GValue.refstr_type, name, text)
        image.set_type(pyvips.GValue.gint_type, "orientation", 1)
        # Last, because attaching EXIF resets the resolution.
        return image.copy(xres=self.dpi[0] / 25.4, yres=self.dpi[1] / 25.4)

    def stamped_xmp(self, provenance: Provenance, *, with_iptc: bool = True) -> bytes:
        return stamp(self.xmp, provenance, iptc.captions(self.iptc) if with_iptc else {})
