"""Damaged pictures and captions."""

import io

import numpy as np
import pytest
from fuzzing import attempt, damaged, fuzz, typed
from hypothesis import strategies as st
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from retint.media import iptc
from retint.media.layered import FORMATS, layered_recipe, write_layered
from retint.media.layers import PixelLayer, Stack
from retint.media.memory import to_pillow
from retint.media.metadata import Metadata
from retint.media.read import StillFile
from retint.media.write import write_still
from retint.media.xmp import Provenance, recorded_recipe, stamp
from retint.media.xmp_packet import Packet

pytestmark = pytest.mark.filterwarnings("ignore:::PIL")

PIXELS = np.full((8, 8, 3), 99, np.uint8)
PROVENANCE = Provenance("builtin", True, "abc")
RECORDS = b"\x1c\x02\x78\0\4Lago\x1c\x02\x37\0\x0819190501"
XMP = stamp(b"", PROVENANCE, {"dc:subject": ["a", "b"]})
TARGETS = ".jpg", ".png", ".tif", ".webp"


def captioned(suffix):
    """A tiny file that is nearly all captions."""
    exif, file = Image.Exif(), io.BytesIO()
    exif[270], exif[274] = "Quay", 6
    exif.get_ifd(34665)[36867] = "1919:05:01 10:00:00"
    options = {"exif": exif.tobytes(), "xmp": XMP, "comment": b"Box", "dpi": (300, 300)}
    if suffix == ".png":
        options["pnginfo"] = texts = PngInfo()
        texts.add_text("Title", "Łódź", zip=True)
        texts.add_text("Raw profile type iptc", f"\niptc\n{len(RECORDS)}\n{RECORDS.hex()}")
    elif suffix == ".jpg":
        block = iptc.wrap(RECORDS)
        options["extra"] = b"\xff\xed" + (len(block) + 2).to_bytes(2) + block
    Image.fromarray(PIXELS).save(file, Image.registered_extensions()[suffix], **options)
    return file.getvalue()


def convert(source, target):
    still = StillFile(source).read()
    to_pillow(still.pixels[..., [0] * 3], still.metadata, PROVENANCE)
    write_still(target, still.pixels[..., [0] * 3], still.metadata, PROVENANCE)
    return target


@pytest.mark.parametrize("suffix", TARGETS)
@fuzz(60, data=st.data(), target=st.sampled_from(TARGETS))
def test_a_damaged_picture_is_refused_or_gives_a_sound_one(tmp_path, suffix, data, target):
    (source := tmp_path / f"a{suffix}").write_bytes(data.draw(damaged(captioned(suffix))))
    if result := attempt(convert, source, tmp_path / f"b{target}"):
        assert recorded_recipe(StillFile(result).read().metadata.xmp) == "abc"


@pytest.mark.parametrize("suffix", FORMATS)
@fuzz(data=st.data())
def test_a_damaged_layered_file_has_its_recipe_or_none(tmp_path, suffix, data):
    if not (sound := tmp_path / f"a{suffix}").exists():
        stack = Stack([PixelLayer("Ink", PIXELS[..., :2])], PIXELS)
        write_layered(sound, stack, Metadata(), PROVENANCE)
    (path := tmp_path / f"b{suffix}").write_bytes(data.draw(damaged(sound.read_bytes())))
    assert isinstance(layered_recipe(path), str | None)


@fuzz(xmp=damaged(XMP), records=damaged(RECORDS))
def test_damaged_captions_still_take_the_stamp(xmp, records):
    stamped = Metadata(xmp=xmp, iptc=iptc.unwrap(records) or records).stamped_xmp(PROVENANCE)
    assert recorded_recipe(stamped) == "abc"


@fuzz(text=typed("<", "&", "]]>", '"', "é", "祖", " ").filter(lambda t: t.isprintable() and t))
def test_a_caption_reads_back_from_an_extension(text):
    packet = Packet(XMP)
    packet.set("photoshop:City", [long := text * (3000 // len(text) + 1)])
    standard, extension = packet.split(len(XMP) + 500)
    assert len(standard) <= len(XMP) + 500
    (joined := Packet(standard)).absorb(Packet(extension))
    assert (joined.get("photoshop:City"), joined.get("retint:Recipe")) == (long, "abc")
