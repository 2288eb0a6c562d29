"""What a picture file holds beside its pixels, in one form for all formats."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pyvips

from retint.errors import InputError
from retint.media import chunks, formats, iptc, jpeg, tiff_tags
from retint.media.xmp import Provenance, stamp
from retint.media.xmp_packet import Packet

# PNG keywords, and the XMP properties that mean the same.
_PNG_CAPTIONS = {
    "Title": "dc:title",
    "Author": "dc:creator",
    "Copyright": "dc:rights",
    "Description": "dc:description",
    "Comment": "exif:UserComment",
}


@dataclass(frozen=True)
class Metadata:
    """`iptc` holds bare records; `bits` and `lossless` say how the source was stored.

    `texts` are a PNG's, by keyword. A JPEG's comments are there too, and `jpeg_comments` keeps
    their bytes, since they may be in any encoding.
    """

    exif: bytes = b""
    xmp: bytes = b""
    iptc: bytes = b""
    dpi: tuple[float, float] = (72.0, 72.0)
    texts: Mapping[str, str] = field(default_factory=dict)
    jpeg_comments: tuple[bytes, ...] = ()
    bits: int = 16
    lossless: bool = False

    @classmethod
    def of(cls, image: pyvips.Image) -> Metadata:
        fields = image.get_fields()
        exif, packet = (
            bytes(image.get(n)) if n in fields else b"" for n in ("exif-data", "xmp-data")
        )
        stored_bits = image.get("bits-per-sample") if "bits-per-sample" in fields else 16
        bits = stored_bits if image.format == "ushort" else 8
        return cls(exif, packet, dpi=_resolution(image), bits=bits)

    def with_tiff_tags(self, path: Path, directory: tiff_tags.Directory) -> Metadata:
        packet, records, resources = (
            tiff_tags.raw_value(path, directory, tag)
            for tag in (tiff_tags.XMP, tiff_tags.IPTC, tiff_tags.PHOTOSHOP)
        )
        records = records or iptc.unwrap(resources)
        return replace(self, exif=tiff_tags.exif_block(directory), xmp=packet, iptc=records)

    def with_png_chunks(self, png: chunks.PngChunks) -> Metadata:
        exif = png.exif.removeprefix(tiff_tags.EXIF_HEADER)
        return replace(
            self,
            exif=exif and tiff_tags.EXIF_HEADER + exif,
            xmp=png.xmp,
            iptc=iptc.from_png_text(png.texts.get("Raw profile type iptc", "")),
            dpi=png.dpi or self.dpi,
            texts=png.texts,
        )

    def with_jpeg_captions(self, found: jpeg.JpegCaptions) -> Metadata:
        comment = "\n".join(chunks.legacy_text(each).replace("\0", "") for each in found.comments)
        return replace(
            self,
            xmp=found.xmp,
            iptc=found.iptc,
            texts={"Comment": comment} if comment else {},
            jpeg_comments=found.comments,
        )

    def attach(
        self, image: pyvips.Image, kind: formats.Format, provenance: Provenance
    ) -> pyvips.Image:
        """A copy of the upright sRGB `image` with all of this that libvips can save."""
        image = image.copy()
        blocks = {
            "exif-data": self.exif,
            "iptc-data": iptc.wrap(self.iptc) if self.iptc and kind is formats.JPEG else b"",
            "xmp-data": self._xmp_parts(provenance, kind)[0],
        }
        for name, block in blocks.items():
            if kind is formats.JPEG and len(block) > jpeg.LONGEST_BLOCK:
                raise InputError("its captions are too long for a JPEG; write TIFF or PNG with -o")
            if block:
                image.set_type(pyvips.GValue.blob_type, name, block)
        # The source's thumbnail is gray, and may lie on its side.
        image.remove("jpeg-thumbnail-data")
        image.set_type(pyvips.GValue.refstr_type, "resolution-unit", "in")
        image.set_type(pyvips.GValue.gint_type, "orientation", 1)
        # Last, because attaching EXIF resets the resolution.
        return image.copy(xres=self.dpi[0] / 25.4, yres=self.dpi[1] / 25.4)

    def complete(self, path: Path, kind: formats.Format, provenance: Provenance) -> None:
        """Add the rest to the file that libvips saved."""
        if kind is formats.TIFF and (self.exif or self.iptc):
            tiff_tags.add_captions(path, self.exif, self.iptc)
        elif kind is formats.PNG and self.texts:
            chunks.add_png_texts(path, self.texts)
        elif kind is formats.JPEG and (self.xmp or self.texts or self.jpeg_comments):
            _, extension = self._xmp_parts(provenance, kind)
            if extension or self.jpeg_comments:
                jpeg.add_captions(path, extension, self.jpeg_comments)

    def stamped_xmp(self, provenance: Provenance, kind: formats.Format | None = None) -> bytes:
        """The XMP for a result, with the captions that its format has no other place for."""
        captions: dict[str, list[str]] = defaultdict(list)
        if kind is not formats.PNG and not (kind is formats.JPEG and self.jpeg_comments):
            for keyword, text in self.texts.items():
                if keyword in _PNG_CAPTIONS:
                    captions[_PNG_CAPTIONS[keyword]] = [text]
                elif not keyword.startswith("Raw profile type"):
                    captions["retint:SourceText"].append(f"{keyword}: {text}")
        if kind not in (formats.JPEG, formats.TIFF):
            captions |= iptc.captions(self.iptc)
        return stamp(self.xmp, provenance, captions)

    def _xmp_parts(self, provenance: Provenance, kind: formats.Format) -> tuple[bytes, bytes]:
        """The packet and its extension, which only a JPEG ever needs."""
        whole = self.stamped_xmp(provenance, kind)
        too_long = kind is formats.JPEG and len(whole) > jpeg.LONGEST_BLOCK
        return Packet(whole).split(jpeg.LONGEST_BLOCK) if too_long else (whole, b"")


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
