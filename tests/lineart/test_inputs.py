import io

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks.drawings import line_drawing
from retint.errors import InputError, UsageError
from retint.lineart.api import Drawing, flat

RED, BLUE = [220, 40, 40], [40, 80, 220]


def soft_layer(*dabs, opacity=1.0):
    """Soft round dabs, blended in 8-bit premultiplied form as a browser's canvas does."""
    y, x = np.indices((300, 400))
    layer = np.zeros((300, 400, 4))
    for center, color in dabs:
        alpha = opacity * (1.5 - np.hypot(x - center[0], y - center[1]) / 20).clip(0, 1)[..., None]
        layer = (alpha * [*color, 255] + (1 - alpha) * layer).round()
    return np.asarray(Image.frombytes("RGBa", (400, 300), layer.astype(np.uint8)).convert("RGBA"))


def as_jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=90)
    return Image.open(file)


@pytest.mark.parametrize("opacity", [1, 0.5])
@pytest.mark.parametrize("apart", [180, 45, 30])
def test_soft_brush_edges_make_no_new_colors(rings, opacity, apart):
    layer = soft_layer(
        ((200 - apart // 2, 150), RED), ((200 + apart // 2, 150), BLUE), opacity=opacity
    )
    colors = Drawing(rings.drawing).fill(layer).colors
    assert np.array(sorted(colors.tolist())) == pytest.approx(np.array([BLUE, RED]), abs=2)


def test_close_colors_and_colors_between_others_stay_apart(rings):
    rings.strokes[:] = 0
    grays = [0, 128, 134, 255]
    for row, gray in enumerate(grays):
        rings.strokes[100 + 8 * row : 108 + 8 * row, 80:140] = (gray, gray, gray, 255)
    assert sorted(Drawing(rings.drawing).fill(rings.strokes).colors[:, 0]) == grays


@pytest.mark.parametrize("under", ["white", "drawing"])
@pytest.mark.parametrize("saved", [np.asarray, as_jpeg])
def test_flattened_strokes_work_like_a_layer(rings, under, saved):
    base = rings.drawing[..., None] if under == "drawing" else np.uint8(255)
    flattened = np.where(rings.strokes[..., 3:] > 0, rings.strokes[..., :3], base)
    flats = Drawing(rings.drawing).fill(saved(flattened))
    assert len(flats.colors) == 2
    assert abs(flats.pixels().astype(int) - flat(rings.drawing, rings.strokes)).mean() < 4


@pytest.mark.parametrize("pencil", [False, True])
def test_twenty_colors_flattened_into_a_jpeg(pencil):
    sample = line_drawing(7, pencil=pencil)
    under = np.atleast_3d(sample.drawing)
    flattened = np.where(sample.strokes[..., 3:] > 127, sample.strokes[..., :3], under)
    difference = flat(sample.drawing, as_jpeg(flattened)) - 1.0 * flat(
        sample.drawing, sample.strokes
    )
    assert (abs(difference).max(axis=2) < 24).mean() > 0.85


@pytest.mark.parametrize("ink_color", [(0, 0, 0), (90, 40, 0), (255, 255, 255)])
def test_ink_on_a_transparent_layer(rings, ink_color):
    ink = np.dstack([np.full((300, 400, 3), ink_color, np.uint8), 255 - rings.drawing])
    result = flat(ink, rings.strokes)
    assert result[110, 110].tolist() == [*RED, 255]
    assert result[10, 10, 3] == 0
    assert result[80, 110].tolist() == [*ink_color, 255]


def test_a_cut_out_with_opaque_paper_is_colored_through(rings):
    alpha = cv2.circle(np.zeros((300, 400), np.uint8), (110, 150), 72, 255, -1)
    assert flat(np.dstack([rings.drawing, alpha]), rings.strokes)[110, 110, :3].tolist() == RED


def test_tinted_paper_stays_as_it_is_and_does_not_tint_the_flats(rings):
    scan = (rings.drawing[..., None] / 255 * [240, 228, 200]).round().astype(np.uint8)
    flats = Drawing(scan).fill(rings.strokes)
    bare = flats.labels == 0
    assert abs(flats.pixels()[bare].astype(int) - scan[bare]).max() <= 1
    assert flats.pixels()[110, 110].tolist() == RED


@pytest.mark.parametrize(("kind", "top"), [(np.uint16, 65535), (np.float32, 1), (np.float64, 1)])
def test_an_array_keeps_its_type(rings, kind, top):
    drawing, strokes = ((each / 255 * top).astype(kind) for each in (rings.drawing, rings.strokes))
    result = flat(drawing, strokes)
    assert result.dtype == kind
    assert abs(result / top * 255 - flat(rings.drawing, rings.strokes)).max() < 1


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA", "CMYK"])
def test_pillow_images_of_any_mode(rings, mode):
    drawing = Image.fromarray(rings.drawing).convert(mode, dither=Image.Dither.NONE)
    result = flat(drawing, Image.fromarray(rings.strokes))
    assert list(result.getpixel((110, 110))) == RED


def test_inputs_are_left_alone(rings):
    drawing, strokes = rings.drawing.copy(), rings.strokes.copy()
    flat(rings.drawing, rings.strokes, hard=True)
    assert (drawing == rings.drawing).all()
    assert (strokes == rings.strokes).all()


@pytest.mark.parametrize("shape", [(1, 40), (40, 1), (3, 3), (12, 9), (8, 3000)])
@pytest.mark.parametrize("method", ["lazybrush", "manga"])
def test_odd_shapes(shape, method):
    drawing = np.random.default_rng(1).choice(np.uint8([0, 255]), shape)
    strokes = np.zeros((*shape, 4), np.uint8)
    strokes[0, 0] = (*RED, 255)
    assert flat(drawing, strokes, method=method).shape == (*shape, 3)
    assert flat(drawing).shape == (*shape, 3)


def test_a_preview_takes_strokes_of_its_own_size(large_page):
    large_page.ring((200, 150), 100, gap=40, width=5)
    large_page.stroke((180, 150), (220, 150), RED)
    drawing = Drawing(large_page.drawing)
    assert (drawing.size, drawing.preview_size) == ((2400, 1800), (1200, 900))
    flats = drawing.fill(large_page.strokes[::2, ::2])
    assert (flats.labels == drawing.fill(large_page.strokes).labels).all()
    reduced = cv2.resize(flats.pixels(), drawing.preview_size, interpolation=cv2.INTER_AREA)
    assert abs(flats.preview().astype(int) - reduced).mean() < 0.1


@pytest.mark.parametrize(
    "blank",
    [
        np.full((300, 400), 255, np.uint8),
        np.zeros((300, 400), np.uint8),
        np.zeros((300, 400, 4), np.uint8),
        np.random.default_rng(0).normal(235, 4, (300, 400)).astype(np.uint8),
    ],
    ids=["white", "black", "transparent", "scanned"],
)
def test_a_blank_page_is_named(rings, blank):
    with pytest.raises(InputError, match="blank"):
        flat(blank, rings.strokes)


@pytest.mark.parametrize(
    ("strokes", "message"),
    [
        (np.zeros((300, 400, 4), np.uint8), "empty"),
        (np.full((300, 400, 3), 255, np.uint8), "empty"),
        (np.zeros((150, 200, 4), np.uint8), r"200 × 150.*400 × 300"),
        (np.random.default_rng(0).integers(0, 200, (300, 400, 3), np.uint8), "transparent layer"),
    ],
)
def test_wrong_strokes_are_named(rings, strokes, message):
    with pytest.raises(InputError, match=message):
        flat(rings.drawing, strokes)


@pytest.mark.parametrize(
    "choices", [{"method": "levin"}, {"fill": "shading"}, {"fill": "?"}, {"gap": -1}]
)
def test_wrong_choices_are_refused(rings, choices):
    with pytest.raises(UsageError):
        flat(rings.drawing, rings.strokes, **choices)
