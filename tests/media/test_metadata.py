"""Captions are written and read back by ExifTool, which shares no code with Retint."""

import getpass
import json
import shutil
import subprocess

import pictures
import pytest
import tifffile
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from retint.media.xmp import Provenance, recorded_recipe, stamp
from retint.media.xmp_packet import Packet

CAPTIONS = {
    "EXIF:ImageDescription": "Café on the quay (1919), <left> & right",
    "EXIF:Artist": "Joshua Benoliel",
    "EXIF:Copyright": "Public domain",
    "EXIF:DateTimeOriginal": "1919:05:01 10:00:00",
    "EXIF:GPSMapDatum": "WGS-84",
    "XMP:Title": "Lisboa ‹Cais›",
}
IPTC = {"IPTC:Caption-Abstract": "Uma multidão", "IPTC:Keywords": ["crowd", "street"]}

needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="ExifTool is missing")


def catalogued(path):
    pictures.save(path, pictures.gray(side=64), dpi=(600, 300))
    tags = [f"-{name}={value}" for name, value in CAPTIONS.items()]
    tags += ["-IPTC:CodedCharacterSet=UTF8", "-IPTC:Caption-Abstract=Uma multidão"]
    tags += ["-IPTC:Keywords=crowd", "-IPTC:Keywords=street", "-Comment=Box 12"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *tags, path], check=True)
    return path


def tags_of(path):
    return json.loads(subprocess.check_output(["exiftool", "-j", "-G", path]))[0]


@needs_exiftool
@pytest.mark.parametrize(
    ("source", "target"),
    [
        *((".jpg", target) for target in (".jpg", ".tif", ".png", ".webp", ".avif")),
        *((".tif", target) for target in (".tif", ".jpg")),
        *((".png", target) for target in (".png", ".jpg")),
    ],
)
def test_captions_and_resolution_carry_over(retint_command, tmp_path, source, target):
    result = tmp_path / f"out{target}"
    retint_command("colorize", catalogued(tmp_path / f"a{source}"), "-o", result)
    tags = tags_of(result)
    assert {name: tags.get(name) for name in CAPTIONS} == CAPTIONS
    assert (tags["EXIF:XResolution"], tags["EXIF:YResolution"]) == pytest.approx((600, 300), 1e-3)
    if target in (".jpg", ".tif"):
        assert {name: tags.get(name) for name in IPTC} == IPTC
    else:
        assert [tags["XMP:Description"], tags["XMP:Subject"]] == list(IPTC.values())
    if source != ".tif":
        own = {source: "File:Comment"} | {".png": "PNG:Comment"}
        assert tags[own.get(target, "XMP:UserComment")] == "Box 12"
    assert tags["XMP:DigitalSourceType"].endswith("/compositeWithTrainedAlgorithmicMedia")
    assert tags["XMP:AISystemUsed"] == "Retint (builtin)"


@needs_exiftool
@pytest.mark.parametrize("target", [".jpg", ".png", ".tif"])
def test_xmp_longer_than_a_jpeg_segment_carries_over(retint_command, tmp_path, target):
    source, result = catalogued(tmp_path / "a.jpg"), tmp_path / f"out{target}"
    (tmp_path / "story").write_text(story := "Era uma vez, à beira do Tejo." * 5000, "utf-8")
    edits = [f"-XMP:Description<={tmp_path / 'story'}", "-XMP:PersonInImage=Inês"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *edits, source], check=True)
    assert source.read_bytes().count(b"/xmp/extension/") > 1
    retint_command("colorize", source, "-o", result)
    tags = tags_of(result)
    assert (tags["XMP:Description"], tags["XMP:PersonInImage"]) == (story, "Inês")
    assert (tags["XMP:Title"], tags.get("ExifTool:Warning")) == (CAPTIONS["XMP:Title"], None)
    assert "1 up to date" in retint_command("colorize", source, "-o", result).out


@needs_exiftool
@pytest.mark.parametrize(("charset", "text"), [("Latin", "Zürich – 5 €"), ("UTF8", "Łódź 祖母")])
def test_iptc_that_declares_no_encoding_keeps_its_letters(retint_command, tmp_path, charset, text):
    source = pictures.save(tmp_path / "a.jpg", pictures.gray(side=64))
    edits = ["-charset", f"iptc={charset}", f"-IPTC:City={text}", "-IPTC:DateCreated=1919:05:01"]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *edits, source], check=True)
    retint_command("colorize", source, "-o", tmp_path / "b.webp")
    tags = tags_of(tmp_path / "b.webp")
    assert (tags["XMP:City"], tags["XMP:DateCreated"]) == (text, "1919:05:01")


@needs_exiftool
@pytest.mark.parametrize("largest_classic", [2**31, 0])
def test_a_tiff_takes_nested_exif(retint_command, tmp_path, monkeypatch, largest_classic):
    monkeypatch.setattr("retint.media.write._LARGEST_CLASSIC_TIFF", largest_classic)
    source = catalogued(tmp_path / "a.jpg")
    for name in ("b.tif", "b.png"):
        retint_command("colorize", source, "-o", tmp_path / name)
    with tifffile.TiffFile(tmp_path / "b.tif") as file:
        tags = file.pages[0].tags
        assert file.is_bigtiff == (not largest_classic)
        assert tags["ExifTag"].value["DateTimeOriginal"] == CAPTIONS["EXIF:DateTimeOriginal"]
        assert tags["GPSTag"].value["GPSMapDatum"] == "WGS-84"
    assert Image.open(tmp_path / "b.tif").tobytes() == Image.open(tmp_path / "b.png").tobytes()


def test_a_jpeg_comment_keeps_its_bytes(retint_command, tmp_path):
    comment = "祖母の写真".encode("shift_jis")
    source = pictures.save(tmp_path / "a.jpg", pictures.gray(side=64), comment=comment)
    retint_command("colorize", source)
    assert Image.open(tmp_path / "a-color.jpg").info["comment"] == comment


def test_a_result_names_no_path_or_user(retint_command, tmp_path):
    retint_command("colorize", pictures.save(tmp_path / "private-name.png", pictures.gray(side=64)))
    info = repr(Image.open(tmp_path / "private-name-color.png").info)
    assert "color is invented" in info
    assert not any(secret in info for secret in (tmp_path.name, "private-name", getpass.getuser()))


def test_a_second_stamp_replaces_the_first():
    first = stamp(b"", Provenance("builtin", True, "one"), {})
    second = stamp(first, Provenance("levin", False, "two"), {})
    assert recorded_recipe(second) == "two"
    assert second.count(b"<Iptc4xmpExt:DigitalSourceType>") == 1
    assert Packet(second).get("Iptc4xmpExt:DigitalSourceType").endswith("/humanEdits")


def test_the_orientation_in_xmp_is_dropped_under_any_prefix():
    source = (
        b'<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><r:Description '
        b'xmlns:t="http://ns.adobe.com/tiff/1.0/" t:Orientation="6" t:Make="Leica"/></r:RDF>'
    )
    packet = Packet(stamp(source, Provenance("builtin", True), {}))
    assert (packet.get("tiff:Orientation"), packet.get("tiff:Make")) == (None, "Leica")


def test_broken_xmp_is_kept_as_text():
    packet = Packet(stamp(b"<dc:title>Tom & Ann", Provenance("builtin", True), {}))
    assert packet.get("retint:UnreadableSourceXMP") == "<dc:title>Tom & Ann"


@pytest.mark.parametrize("after_the_pixels", [False, True])
def test_png_captions_survive_in_any_script(retint_command, tmp_path, after_the_pixels):
    texts = {"Description": "Zürich", "Title": "Łódź", "Comment": "Torn", "Shelf": "B 12"}
    chunks = PngInfo()
    for keyword, text in texts.items():
        chunks.add_text(keyword, text, zip=True)
    source = pictures.save(tmp_path / "a.png", pictures.gray(side=64), pnginfo=chunks)
    if after_the_pixels:
        data = source.read_bytes()
        pixels = data.index(b"IDAT") - 4
        source.write_bytes(data[:33] + data[pixels:-12] + data[33:pixels] + data[-12:])
    for name in ("b.png", "b.jpg"):
        retint_command("colorize", source, "-o", tmp_path / name)
    assert texts.items() <= Image.open(tmp_path / "b.png").info.items()
    assert all(
        text.encode() in Image.open(tmp_path / "b.jpg").info["xmp"] for text in texts.values()
    )


def test_a_picture_with_no_resolution_gets_the_usual_one(retint_command, tmp_path):
    retint_command("colorize", pictures.save(tmp_path / "a.tif", pictures.gray(side=64)))
    assert Image.open(tmp_path / "a-color.tif").info["dpi"] == pytest.approx((72, 72), abs=0.01)
