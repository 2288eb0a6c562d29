"""What the studio exports is what the commands write."""

import zipfile

import av
import numpy as np
import pytest
import tifffile
from pictures import gray, lab, save
from PIL import Image

from retint.lineart.api import Drawing
from retint.methods.device import PROVIDERS, device_name, on_device
from retint.methods.runtime import Network
from retint.project.model import read_item
from retint.project.steering import drawing_layer, photo_layer
from retint.studio.app import studio_app

STROKE = {"path": [60, 170, 100, 200], "width": 8, "color": "#2f62b3"}
HINT = {"x": 30, "y": 40, "color": "#b8322a"}


def test_a_photo_is_the_commands_byte_for_byte(studio, tmp_path, reference, retint_command):
    exif = Image.Exif()
    exif.update({0x010E: "Grandmother, 1931", 0x0112: 6})
    source = save(tmp_path / "old.jpg", gray(), exif=exif)
    added = studio.post("/api/references?name=r.png", content=reference.read_bytes()).json()
    edit = {"hints": [HINT], "strokes": [STROKE], "references": [added], "palette": ["teal"]}
    item = studio.add(source, edit={**edit, "saturation": 1.25})
    exported = studio.export([item], tmp_path / "downloads")

    layer = save(tmp_path / "layer.png", photo_layer(read_item(item, "").edit, (256, 256)))
    guidance = ["--hint", "30,40,#b8322a", "--strokes", layer, "--reference", reference]
    retint_command("colorize", source, *guidance, "--palette", "teal", "--saturation", 1.25)
    assert exported.name == "old-color.jpg"
    assert exported.read_bytes() == (tmp_path / "old-color.jpg").read_bytes()
    assert Image.open(exported).getexif()[0x010E] == "Grandmother, 1931"


def test_a_variant_at_16_bits_is_the_commands(studio, tmp_path, retint_command):
    tifffile.imwrite(source := tmp_path / "scan.tif", gray().astype(np.uint16) * 257)
    exported = studio.export([studio.add(source, edit={"variant": 2, "seed": 5})], tmp_path / "d")
    retint_command("colorize", source, "--variants", 3, "--seed", 5)
    pixels = tifffile.imread(exported)
    assert pixels.dtype == np.uint16
    assert np.array_equal(pixels, tifffile.imread(tmp_path / "scan-color-variant3.tif"))


@pytest.mark.parametrize("box", [[], [90, 100, 190, 230]])
def test_the_preview_shows_the_export(studio, tmp_path, portrait, box):
    item = studio.add(portrait, edit={"hints": [HINT], "strokes": [STROKE], "saturation": 1.3})
    exported = np.asarray(Image.open(studio.export([item], tmp_path / "d")))
    covered = studio.post("/api/view", json={"item": item, "box": box}).headers["x-box"]
    left, top, right, bottom = map(int, covered.strip("[]").split(","))
    assert (right - left < 200) == bool(box)
    difference = lab(studio.view(item, box=box)) - lab(exported[top:bottom, left:right])
    assert np.linalg.norm(difference, axis=-1).mean() < 2.5


def test_an_album_names_what_it_left_out(studio, tmp_path, portrait, reference):
    pages = [Image.fromarray(gray(side=side)) for side in (64, 80)]
    pages[0].save(book := tmp_path / "book.tif", save_all=True, append_images=pages[1:])
    items = studio.post("/api/items?name=book.tif", content=book.read_bytes()).json()
    items += [studio.add(path) for path in (portrait, portrait, reference)]
    export = studio.post("/api/exports", json={"items": items, "suffix": ".jpg"}).json()["id"]
    assert studio.ended(export)["notes"] == ["coffee.png was left out: it already has color"]
    (tmp_path / "album.zip").write_bytes(studio.get(f"/api/exports/{export}/file").content)
    with zipfile.ZipFile(tmp_path / "album.zip") as album:
        assert {name: Image.open(album.open(name)).width for name in album.namelist()} == {
            "book-color.jpg": 64,
            "book-color-page2.jpg": 80,
            "portrait-color.jpg": 256,
            "portrait-color-2.jpg": 256,
        }


def test_a_drawing_is_the_commands(studio, tmp_path, drawing, retint_command):
    edit = {
        "hints": [{**HINT, "x": 85, "y": 100}],
        "strokes": [{**STROKE, "path": [200, 90, 230, 110]}],
    }
    item = studio.add(drawing, mode="drawing", edit=edit)
    flat = studio.export([item], tmp_path / "d", suffix=".png")
    with Image.open(flat) as image:
        assert [image.getpixel((x, 160)) for x in (40, 260)] == [(184, 50, 42), (47, 98, 179)]
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)
    layer = save(tmp_path / "layer.png", drawing_layer(read_item(item, "").edit, Drawing(drawing)))
    retint_command("flat", drawing, "--strokes", layer)
    assert np.array_equal(Image.open(flat), Image.open(tmp_path / "rooms-flat.png"))
    stack = zipfile.ZipFile(studio.export([item], tmp_path / "d")).read("stack.xml").decode()
    assert all(name in stack for name in ("Ink", "#b8322a", "#2f62b3"))
    on_the_line = studio.post("/api/colors", json={"item": item, "places": [{"x": 147, "y": 50}]})
    assert on_the_line.json()[0]["color"] == "#b8322a"


def frames(path):
    with av.open(path) as film:
        return np.array([frame.to_ndarray(format="rgb24") for frame in film.decode(video=0)])


def test_a_clip_is_the_commands(studio, tmp_path, clip, retint_command):
    item = studio.add(clip, edit={"hints": [{**HINT, "time": 1.5}]})
    assert studio.post("/api/shots", json={"item": item}).json() == [
        {"start": 0, "end": 1, "frames": 12},
        {"start": 1, "end": 2, "frames": 12},
    ]
    exported = studio.export([item], tmp_path / "d", suffix=".mkv", codec="ffv1")
    retint_command("colorize", clip, "--hint", "30,40,#b8322a@1.5", "--codec", "ffv1")
    assert np.array_equal(frames(exported), frames(tmp_path / "reel-color.mkv"))
    assert len(frames(studio.export([item], tmp_path / "d", start=1, end=2))) == 12


def test_a_canceled_render_gives_no_file_and_can_start_again(studio, tmp_path, clip, monkeypatch):
    from retint.studio.exports import Export

    order = {"items": [studio.add(clip)]}
    with monkeypatch.context() as patch:
        patch.setattr(Export, "_show", lambda self, *_: self.stop.wait())
        export = studio.post("/api/exports", json=order).json()["id"]
        studio.delete(f"/api/exports/{export}")
        assert studio.ended(export)["state"] == "canceled"
    assert studio.get(f"/api/exports/{export}/file").status_code == 422
    assert len(frames(studio.export(order["items"], tmp_path / "d"))) == 24


def test_views_and_exports_run_on_the_studios_device(request, portrait, tmp_path, monkeypatch):
    monkeypatch.setattr("retint.studio.app.colorize", lambda _: None)
    studio, used, load = request.getfixturevalue("studio"), [], Network.load
    monkeypatch.setitem(PROVIDERS, "cuda", PROVIDERS["cpu"])
    with on_device("cuda"):
        app = studio_app(tmp_path / "other")
    with type(studio)(app, base_url=studio.base_url) as client:
        item = client.add(portrait)
        monkeypatch.setattr(Network, "load", lambda n: used.append(device_name()) or load(n))
        for work in (lambda: client.view(item), lambda: client.export([item], tmp_path / "out")):
            used.clear()
            work()
            assert set(used) == {"cuda"}
