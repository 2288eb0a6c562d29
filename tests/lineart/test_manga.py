import cv2
import numpy as np
import pytest

from benchmarks.drawings import line_drawing, screentones
from retint.lineart.api import Drawing, flat

RED, BLUE, WHITE = [220, 40, 40], [40, 80, 220], [255, 255, 255]


def dots(shape, radius=1.9, period=7):
    y, x = np.indices(shape)
    from_center = np.hypot(x % period - period // 2, y % period - period // 2)
    return (255 * (from_center - radius + 0.5).clip(0, 1)).astype(np.uint8)


@pytest.mark.parametrize(("seed", "pitch", "outside"), [(0, 1, 0), (1, 1, 0.25), (2, 1.5, 0)])
def test_generated_screentones_with_no_outline(seed, pitch, outside):
    sample = screentones(seed, pitch=pitch, outside=outside)
    assert sample.share_right(Drawing(sample.drawing).fill(sample.strokes, method="manga")) > 0.95


def test_plain_regions_are_leak_proof():
    sample = line_drawing(1, count=8)
    assert sample.share_right(Drawing(sample.drawing).fill(sample.strokes, method="manga")) > 0.97


@pytest.mark.parametrize("neighbor", ["paper", "hatching", "denser dots"])
@pytest.mark.parametrize("stroked", ["left", "right"])
def test_a_lone_front_halts_where_the_pattern_changes(page, neighbor, stroked):
    page.drawing[:, :200] = dots((300, 200))
    if neighbor == "hatching":
        page.drawing[::5, 200:] = 0
    elif neighbor == "denser dots":
        page.drawing[:, 200:] = dots((300, 400), radius=2.8)[:, 200:]
    x = 100 if stroked == "left" else 300
    page.stroke((x, 120), (x, 180), RED)
    filled = Drawing(page.drawing).fill(page.strokes, method="manga").labels > 0
    assert (filled == ((np.arange(400) < 200) == (stroked == "left"))).mean() > 0.97


def test_an_outline_halts_a_front_within_one_tone(page):
    page.drawing[:] = dots((300, 400))
    page.ring((200, 150), 90, width=3)
    page.stroke((180, 150), (220, 150), RED)
    disc = cv2.circle(np.zeros((300, 400), np.uint8), (200, 150), 90, 1, -1)
    assert (Drawing(page.drawing).fill(page.strokes, method="manga").labels == disc).mean() > 0.98


@pytest.mark.parametrize("which", ["page", "large_page"])
def test_the_three_fills(which, request):
    page = request.getfixturevalue(which)
    k = page.scale
    page.drawing[:, : 200 * k] = dots((300 * k, 200 * k))
    page.drawing[:, 300 * k :] = dots((300 * k, 100 * k))
    page.line((20, 250), (150, 250), width=3)
    page.stroke((100, 60), (100, 180), RED)
    drawing, tone = Drawing(page.drawing), np.s_[35:210, 35:140]
    ink = page.drawing[tone][..., None] / 255
    expected = {
        "preserve": ink * RED,
        "replace": np.array(RED),
        "shading": ink.mean() * np.array(RED),
    }
    for fill, color in expected.items():
        flats = drawing.fill(page.strokes, method="manga", fill=fill)
        result = flats.pixels()
        assert abs(result[tone] - color).max() < 6, fill
        assert result[250 * k, 40 * k : 130 * k].mean() < 20, "the outline must stay"
        assert (result[:, 250 * k :, 0] == page.drawing[:, 250 * k :]).all(), "so must other tones"
        assert flats.preview().shape[1::-1] == drawing.preview_size


def test_color_replaces_plain_gray_but_not_its_lines(page):
    page.drawing[50:250, 50:350] = 170
    page.line((100, 100), (300, 100))
    page.stroke((100, 180), (300, 180), BLUE)
    result = flat(page.drawing, page.strokes, method="manga", fill="replace")
    assert result[[70, 100, 10], 200].tolist() == [BLUE, [0, 0, 0], WHITE]


def test_a_real_face_is_filled_and_its_surroundings_are_not(shared):
    strokes = np.zeros((1170, 830, 4), np.uint8)
    cv2.line(strokes, (250, 745), (270, 790), (*RED, 255), 7)
    labels = Drawing(shared / "lineart/manga-1.jpg").fill(strokes, method="manga").labels
    assert labels[820, 260] == 1
    assert labels[620:890, 170:380].sum() > 0.9 * labels.sum()
