import zipfile

import numpy as np
import pyora
import pytest
from pictures import save
from PIL import Image
from PIL.PngImagePlugin import PngInfo
from psd_tools import PSDImage
from psd_tools.compression import rle

from retint.errors import InputError
from retint.lineart.api import Drawing, flat
from retint.media import openraster
from retint.media.packbits import pack_rows


def read_layers(path):
    """The size, (name, offset, image) from the bottom up, and the merged picture."""
    if path.suffix == ".psd":
        file = PSDImage.open(path)
        return file.size, [(each.name, each.offset, each.topil()) for each in file], file.topil()
    file = pyora.Project.load(str(path))
    layers = [(each.name, each.offsets, each.get_image_data(raw=True)) for each in file.iter_layers]
    with zipfile.ZipFile(path) as archive:
        return file.dimensions, layers, Image.open(archive.open("mergedimage.png")).copy()


def stacked(size, layers):
    picture = Image.new("RGBA", size, "white")
    for _, offset, image in layers:
        picture.alpha_composite(image.convert("RGBA"), tuple(offset))
    return np.asarray(picture, int)


@pytest.fixture
def files(rings, tmp_path):
    exif = Image.Exif()
    exif[315] = "An Inker"
    (texts := PngInfo()).add_text("Title", "Two rings")
    options = {"dpi": (600, 600), "exif": exif, "pnginfo": texts}
    drawing = save(tmp_path / "página [1].png", rings.drawing, **options)
    return drawing, save(tmp_path / "strokes.png", rings.strokes)


@pytest.mark.parametrize("suffix", [".ora", ".psd"])
@pytest.mark.parametrize("kind", ["gray", "tinted", "deep", "transparent"])
def test_independent_readers_find_ink_on_top_and_a_layer_a_color(rings, tmp_path, suffix, kind):
    drawing = {
        "gray": rings.drawing,
        "tinted": (rings.drawing[..., None] * [0.9, 0.85, 0.6] + [0, 0, 50]).astype(np.uint8),
        "deep": rings.drawing * np.uint16(257),
        "transparent": np.dstack([0 * rings.drawing, 255 - rings.drawing]),
    }[kind]
    flats = Drawing(drawing).fill(rings.strokes)
    flats.save(tmp_path / f"flats{suffix}")
    size, layers, merged = read_layers(tmp_path / f"flats{suffix}")
    names = [name for name, *_ in layers]
    assert tuple(size) == (400, 300)
    assert names[-1] == "Ink"
    assert sorted(names[:-1]) == ["#2850dc", "#dc2828", "Paper"][: 2 + (kind != "transparent")]
    preview = stacked(size, [("", (0, 0), Image.fromarray(flats.preview()))])
    assert abs(stacked(size, layers) - preview).max() <= 2
    assert abs(stacked(size, [("", (0, 0), merged)]) - preview).max() <= 2


@pytest.mark.parametrize("suffix", [".ora", ".psd"])
def test_hundreds_of_regions_share_one_layer(page, tmp_path, suffix):
    page.drawing[::15] = page.drawing[:, ::15] = 0
    flats = Drawing(page.drawing).fill()
    flats.save(tmp_path / f"flats{suffix}")
    size, layers, _ = read_layers(tmp_path / f"flats{suffix}")
    assert [name for name, *_ in layers] == ["Paper", "Flats", "Ink"]
    assert (stacked(size, layers)[..., :3] == flats.pixels()).all()


def test_openraster_starts_with_its_type_and_has_a_thumbnail(rings, tmp_path):
    Drawing(rings.drawing).fill().save(tmp_path / "flats.ora")
    assert (tmp_path / "flats.ora").read_bytes()[30:54] == b"mimetypeimage/openraster"
    with zipfile.ZipFile(tmp_path / "flats.ora") as archive:
        assert Image.open(archive.open("Thumbnails/thumbnail.png")).size == (256, 192)


@pytest.mark.parametrize("width", [1, 2, 3, 127, 128, 129, 130, 700])
def test_packbits_round_trip(width):
    random = np.random.default_rng(width)
    plane = np.stack([random.integers(0, top, width, np.uint8) for top in (1, 2, 3, 256)])
    counts, packed = pack_rows(plane)
    for row, data in zip(plane, np.split(packed, np.cumsum(counts)[:-1]), strict=True):
        assert rle.decode(data.tobytes(), width) == row.tobytes()


def test_psd_refuses_what_it_cannot_hold(tmp_path):
    strip = np.full((8, 30_001), 255, np.uint8)
    strip[4] = 0
    with pytest.raises(InputError, match="30000"):
        Drawing(strip).fill().save(tmp_path / "flats.psd")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [".png", ".tif", ".ora", ".psd"])
def test_outputs_carry_metadata_and_are_replaced_only_by_force(retint_command, files, suffix):
    drawing, strokes = files
    output = drawing.parent / "new" / f"flats{suffix}"
    command = ("flat", drawing, "--strokes", strokes, "-o", output)
    assert retint_command(*command).status == 0
    written = output.read_bytes()
    assert b"An Inker" in written
    assert b"Two rings" in (openraster.read_xmp(output) if suffix == ".ora" else written)
    if suffix == ".ora":
        assert pyora.Project.load(str(output)).ppi == ("600", "600")
    elif suffix == ".psd":
        resolution = PSDImage.open(output).image_resources.get_data(1005)
        assert round(resolution.horizontal / 65536) == 600
    else:
        assert Image.open(output).info["dpi"] == pytest.approx((600, 600), abs=0.1)
        assert (np.asarray(Image.open(output)) == np.asarray(flat(drawing, strokes))).all()
    assert "up to date" in retint_command(*command).out
    refused = retint_command(*command, "--hard")
    assert (refused.status, output.read_bytes()) == (1, written)
    assert "--force" in refused.err
    assert retint_command(*command, "--hard", "--force").status == 0
    assert output.read_bytes() != written


@pytest.mark.parametrize("suffix", [".png", ".ora", ".psd"])
@pytest.mark.parametrize("content", [b"", b"8BPS\0\1 an afternoon's work"])
def test_somebody_elses_file_is_kept(retint_command, files, suffix, content):
    output = files[0].with_name(f"mine{suffix}")
    output.write_bytes(content)
    assert retint_command("flat", files[0], "-o", output).status == 1
    assert output.read_bytes() == content


@pytest.mark.parametrize("which", [0, 1])
def test_an_input_is_never_overwritten(retint_command, files, which):
    before = files[which].read_bytes()
    ran = retint_command("flat", files[0], "--strokes", files[1], "-o", files[which], "--force")
    assert (ran.status, "is an input" in ran.err) == (1, True)
    with pytest.raises(InputError, match="is an input"):
        Drawing(files[0]).fill(files[1]).save(files[which])
    assert files[which].read_bytes() == before


def test_the_default_output_lies_beside_the_drawing_or_in_the_folder(retint_command, files):
    folder = files[0].parent
    assert retint_command("flat", files[0]).status == 0
    assert retint_command("flat", files[0], "-o", folder / "out").status == 0
    assert len(list(folder.rglob("*-flat.png"))) == 2


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-o", "flats.xcf"], 2, ".ora or .psd"),
        (["--method", "manga"], 2, "needs strokes"),
        (["--strokes", "missing.png"], 1, "missing.png: no such file"),
    ],
)
def test_mistakes_get_one_line(retint_command, files, arguments, status, message):
    ran = retint_command("flat", files[0], *arguments)
    assert (ran.status, ran.err.count("\n")) == (status, 1)
    assert message in ran.err
