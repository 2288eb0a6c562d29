import io
import struct
import zlib

import numpy as np
import pictures
import pytest
import pyvips
import tifffile
from PIL import Image, ImageCms, ImageOps

import retint
from retint.errors import InputError
from retint.media.read import StillFile, read_pixels

GRAY = pictures.gray(side=96)


def lightness_error(result, source):
    return np.abs(pictures.lab(result)[..., 0] - pictures.lab(source)[..., 0]).mean()


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
def test_each_format_gives_its_own_kind_tagged_srgb(retint_command, tmp_path, suffix):
    source = pictures.save(tmp_path / f"old{suffix}", GRAY, quality=95)
    assert retint_command("colorize", source).status == 0
    with Image.open(tmp_path / f"old-color{suffix}") as result, Image.open(source) as original:
        assert (result.format, result.size, result.mode) == (original.format, (96, 96), "RGB")
        profile = ImageCms.ImageCmsProfile(io.BytesIO(result.info["icc_profile"]))
        assert "sRGB" in ImageCms.getProfileDescription(profile)
        assert lightness_error(result, GRAY) < 1.5
        assert np.abs(pictures.lab(result)[..., 1:]).mean() > 2


@pytest.mark.parametrize("saturation", [1, 2, 4])
def test_lightness_is_kept(retint_command, tmp_path, saturation):
    source = pictures.save(tmp_path / "old.png", GRAY)
    retint_command("colorize", source, "--saturation", saturation)
    assert lightness_error(Image.open(tmp_path / "old-color.png"), GRAY) < 0.15


def test_a_lossless_webp_stays_lossless(retint_command, tmp_path):
    retint_command("colorize", pictures.save(tmp_path / "old.webp", GRAY, lossless=True))
    assert lightness_error(Image.open(tmp_path / "old-color.webp"), GRAY) < 0.15


@pytest.mark.parametrize("suffix", [".tif", ".png"])
def test_sixteen_bits_are_scaled_properly_and_kept(retint_command, tmp_path, suffix):
    deep = GRAY.astype(np.uint16) * 256 + np.random.default_rng(0).integers(0, 256, GRAY.shape)
    source = pictures.save(tmp_path / f"scan{suffix}", deep.astype(np.uint16))
    retint_command("colorize", source)
    result = pyvips.Image.new_from_file(tmp_path / f"scan-color{suffix}").numpy()
    assert result.dtype == np.uint16
    assert lightness_error(result, deep.astype(np.uint16)) < 0.01


def test_sixteen_bits_with_alpha_can_become_a_jpeg(retint_command, tmp_path):
    pixels = np.dstack([GRAY] * 3 + [np.full_like(GRAY, 255)]).astype(np.uint16) * 257
    pixels[:32, :32, 3] = 0
    tifffile.imwrite(tmp_path / "scan.tif", pixels, photometric="rgb", extrasamples=[2])
    retint_command("colorize", tmp_path / "scan.tif", "-o", tmp_path / "out.jpg")
    result = np.asarray(Image.open(tmp_path / "out.jpg"))
    assert result[:16, :16].min() > 250
    assert lightness_error(result[40:], GRAY[40:]) < 1.5


def test_a_twelve_bit_tiff_is_scaled_to_sixteen(tmp_path):
    levels = GRAY.astype(np.uint16) * 16
    bits = np.unpackbits(levels.astype(">u2").view(np.uint8)).reshape(-1, 16)[:, 4:]
    data = np.packbits(bits).tobytes()
    tags = {256: 96, 257: 96, 258: 12, 259: 1, 262: 1, 273: 8, 277: 1, 278: 96, 279: len(data)}
    entries = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in tags.items())
    header = struct.pack("<4sI", b"II*\0", 8 + len(data))
    (tmp_path / "a.tif").write_bytes(header + data + struct.pack("<H", 9) + entries + bytes(4))
    assert read_pixels(tmp_path / "a.tif")[..., 0] / 256 == pytest.approx(GRAY, abs=0.1)


def test_a_ten_bit_avif_keeps_its_depth(retint_command, tmp_path):
    deep = pyvips.Image.new_from_array(np.dstack([GRAY] * 3).astype(np.uint16) * 257)
    deep.copy(interpretation="rgb16").heifsave(tmp_path / "a.avif", bitdepth=10, Q=95, effort=0)
    retint_command("colorize", tmp_path / "a.avif")
    result = pyvips.Image.new_from_file(tmp_path / "a-color.avif")
    assert result.get("bits-per-sample") == 10
    assert lightness_error(result.numpy(), GRAY) < 1


@pytest.mark.parametrize(("mode", "suffix"), [("1", ".tif"), ("P", ".png"), ("LAB", ".tif")])
def test_other_modes_read_as_pillow_shows_them(tmp_path, mode, suffix):
    image = Image.fromarray(pictures.photo(side=96)).convert(mode)
    image.save(tmp_path / f"a{suffix}")
    difference = read_pixels(tmp_path / f"a{suffix}").astype(int) - image.convert("RGB")
    assert np.abs(difference).mean() < 1.5


def test_cmyk_is_not_read_as_rgb_with_alpha(tmp_path):
    pyvips.Image.new_from_array(np.dstack([GRAY] * 3)).copy(interpretation="srgb").icc_transform(
        "cmyk", input_profile="srgb", black_point_compensation=True
    ).jpegsave(tmp_path / "a.jpg", Q=98)
    pixels = read_pixels(tmp_path / "a.jpg")
    assert pixels.shape == (96, 96, 3)
    assert lightness_error(pixels, GRAY) < 4


def test_alpha_is_kept_exactly(retint_command, tmp_path):
    alpha = np.random.default_rng(0).integers(0, 256, GRAY.shape, np.uint8)
    retint_command("colorize", pictures.save(tmp_path / "a.png", np.dstack([GRAY, alpha])))
    result = np.asarray(Image.open(tmp_path / "a-color.png"))
    assert (result[..., 3] == alpha).all()
    assert lightness_error(result, GRAY) < 0.15


@pytest.mark.parametrize("suffix", [".jpg", ".tif", ".png", ".webp"])
@pytest.mark.parametrize("orientation", [2, 3, 6, 7])
def test_exif_rotation_is_applied_once(retint_command, tmp_path, orientation, suffix):
    exif = Image.Exif()
    exif[274] = orientation
    source = pictures.save(tmp_path / f"a{suffix}", GRAY[:64], exif=exif, quality=98)
    retint_command("colorize", source)
    result = Image.open(tmp_path / f"a-color{suffix}")
    assert result.getexif().get(274, 1) == 1
    upright = Image.fromarray(GRAY[:64])
    upright.getexif()[274] = orientation
    assert lightness_error(result, ImageOps.exif_transpose(upright)) < 1.5


def linear_gray_profile():
    """A version 2 gray profile with a gamma of 1."""
    white = struct.pack(">3i", 63190, 65536, 54061)
    tags = {b"wtpt": b"XYZ " + bytes(4) + white, b"kTRC": b"curv" + bytes(8)}
    table = struct.pack(">I4sII4sII", 2, b"wtpt", 156, 20, b"kTRC", 176, 12)
    header = struct.pack(">I4xI12s12x4s28x12s48x", 188, 2 << 24, b"mntrGRAYXYZ ", b"acsp", white)
    return header + table + b"".join(tags.values())


def test_a_gray_profile_is_honored_in_files_and_pillow_images(tmp_path):
    flat = np.full((32, 32), 128, np.uint8)
    source = pictures.save(tmp_path / "a.png", flat, icc_profile=linear_gray_profile())
    for picture in (source, Image.open(source)):
        assert pictures.lab(retint.colorize(picture))[..., 0].mean() == pytest.approx(76.2, abs=0.4)


def test_a_wide_gamut_profile_is_converted(tmp_path):
    photo = pictures.photo(side=96)
    image = pyvips.Image.new_from_array(photo).copy(interpretation="srgb")
    image.icc_transform("p3", input_profile="srgb").pngsave(tmp_path / "a.png")
    assert np.abs(np.asarray(Image.open(tmp_path / "a.png")).astype(int) - photo).mean() > 2
    assert np.abs(read_pixels(tmp_path / "a.png").astype(int) - photo).mean() < 0.6


@pytest.mark.parametrize(
    "name", ["Großmutter 祖母 🙂.png", "scan[2].png", "-a\nb.PNG", "\udce9.png"]
)
def test_any_path_works(retint_command, tmp_path, name):
    source = pictures.save(tmp_path / "[1]" / name, GRAY)
    assert retint_command("colorize", source).status == 0
    assert Image.open(source.with_stem(f"{source.stem}-color")).mode == "RGB"


def png_header(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + zlib.crc32(kind + body).to_bytes(4)

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", b"x") + chunk(b"IEND", b"")


def test_over_500_megapixels_is_refused_from_the_header(tmp_path):
    (tmp_path / "huge.png").write_bytes(png_header(25_000, 20_001))
    with pytest.raises(InputError, match="500 megapixels"):
        StillFile(tmp_path / "huge.png")


@pytest.mark.parametrize("suffix", [".png", ".avif"])
def test_an_animation_is_refused_rather_than_cut_to_one_frame(tmp_path, suffix):
    pictures.save(tmp_path / f"a{suffix}", GRAY, append_images=[Image.fromarray(255 - GRAY)])
    with pytest.raises(InputError, match="animation"):
        StillFile(tmp_path / f"a{suffix}")


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp", ".avif"])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_a_truncated_file_gets_one_line_and_no_output(retint_command, tmp_path, suffix, share):
    source = pictures.save(tmp_path / f"a{suffix}", pictures.gray())
    source.write_bytes(source.read_bytes()[: int(source.stat().st_size * share)])
    ran = retint_command("colorize", source)
    [line] = ran.err.splitlines()
    assert (ran.status, list(tmp_path.iterdir())) == (1, [source])
    assert source.name in line


def test_every_shared_format_is_read(shared):
    files = [path for path in (shared / "formats").rglob("*.*") if path.suffix != ".md"]
    assert len(files) > 100
    for path in files:
        assert read_pixels(path).dtype in (np.uint8, np.uint16), path


def test_heic_gives_an_upright_jpeg_with_its_exif(retint_command, shared, tmp_path):
    retint_command("colorize", shared / "formats" / "IMG_5195.HEIC", "--recolor", "-o", tmp_path)
    result = Image.open(tmp_path / "IMG_5195.jpg")
    assert (result.size, result.getexif()[271]) == ((2566, 3313), "Apple")


def test_a_jpeg_with_lost_data_is_refused_and_one_with_stray_bytes_is_not(tmp_path):
    whole = pictures.save(tmp_path / "a.jpg", pictures.gray()).read_bytes()
    (tmp_path / "holed.jpg").write_bytes(whole[:2000] + whole[6000:])
    with pytest.raises(InputError, match="damaged"):
        read_pixels(tmp_path / "holed.jpg")
    (tmp_path / "padded.jpg").write_bytes(whole.replace(b"\xff\xda", b"abc\xff\xda", 1))
    assert (read_pixels(tmp_path / "padded.jpg") == read_pixels(tmp_path / "a.jpg")).all()


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"progressive": True}])
def test_stray_bytes_do_not_hide_data_lost_after_them(tmp_path, options):
    whole = pictures.save(tmp_path / "a.jpg", pictures.gray(), **options).read_bytes()
    padded = whole.replace(b"\xff\xda", b"abc\xff\xda", 1)
    (tmp_path / "padded.jpg").write_bytes(padded)
    assert (read_pixels(tmp_path / "padded.jpg") == read_pixels(tmp_path / "a.jpg")).all()
    (tmp_path / "holed.jpg").write_bytes(padded[:2000] + padded[6000:])
    with pytest.raises(InputError, match="damaged"):
        read_pixels(tmp_path / "holed.jpg")


@pytest.mark.parametrize("below", [0, 1])
def test_a_tiffs_thumbnail_is_not_a_page(tmp_path, below):
    with tifffile.TiffWriter(tmp_path / "a.tif") as file:
        file.write(GRAY[::8, ::8], subfiletype=1, subifds=below)
        file.write(GRAY)
    file = StillFile(tmp_path / "a.tif")
    assert file.pages == 1
    assert (file.read().pixels[..., 0] == GRAY).all()


def test_a_scanners_infrared_channel_is_not_alpha(tmp_path):
    scan = np.dstack([GRAY] * 3 + [0 * GRAY])
    tifffile.imwrite(tmp_path / "a.tif", scan, photometric="rgb", extrasamples=[0])
    assert np.array_equal(read_pixels(tmp_path / "a.tif"), scan[..., :3])


def test_white_is_zero_is_not_a_negative(tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", ~(GRAY.astype(np.uint16) * 257), photometric="miniswhite")
    for picture in (tmp_path / "a.tif", Image.open(tmp_path / "a.tif")):
        assert lightness_error(retint.colorize(picture), GRAY) < 0.15
