from itertools import product

import cv2
import numpy as np
import pytest
from PIL import Image

from benchmarks.drawings import line_drawing
from retint.lineart.api import Drawing, flat
from retint.lineart.cut import Ties, multiway_cut

RED, BLUE, WHITE, BLACK = (220, 40, 40), (40, 80, 220), (255, 255, 255), (0, 0, 0)


def colors_at(result, *points):
    return [tuple(result[y, x].tolist()) for x, y in points]


@pytest.mark.parametrize("seed", range(10))
def test_two_labels_are_cut_at_the_least_cost(seed):
    random = np.random.default_rng(seed)
    pairs = np.array([(a, b) for a in range(8) for b in range(a) if a - b < 3], np.int32)
    cost = random.random(len(pairs))
    nodes = random.integers(0, 8, 6).astype(np.int32)
    ties = Ties(nodes, np.array([1, 2] * 3, np.int32), 2 * random.random(6))

    def energy(labels):
        cut = cost[labels[pairs[:, 0]] != labels[pairs[:, 1]]].sum()
        return cut + ties.weight[labels[ties.node] != ties.label].sum()

    least = min(energy(np.array(labels)) for labels in product((1, 2), repeat=8))
    found = multiway_cut(8, pairs, cost, ties)
    # Whatever the first cut leaves is the second label's.
    rest = 3 - np.bincount(ties.label, ties.weight).argmax()
    assert energy(np.where(found < 0, rest, found)) == pytest.approx(least, abs=1e-3)


@pytest.mark.parametrize(("kind", "pencil"), list(product(["mosaic", "figures"], [False, True])))
def test_generated_drawings_with_gaps_and_spills(kind, pencil):
    shares = []
    for seed in range(3):
        sample = line_drawing(seed, kind=kind, pencil=pencil, count=10)
        shares.append(sample.share_right(Drawing(sample.drawing).fill(sample.strokes)))
    assert np.mean(shares) > 0.98


def test_a_gap_holds_and_the_bare_background_stays_paper(rings):
    result = flat(rings.drawing, rings.strokes)
    assert colors_at(result, (170, 150), (290, 100), (195, 150)) == [RED, BLUE, WHITE]
    assert (result[:60] == 255).all()


def test_a_dot_is_stroke_enough(page):
    page.ring((200, 150), 120, gap=8)
    page.strokes[150, 200] = (*RED, 255)
    assert colors_at(flat(page.drawing, page.strokes), (100, 150), (10, 10)) == [RED, WHITE]


@pytest.mark.parametrize("outside", [10, 20, 30])
def test_a_spill_does_not_color_the_background(page, outside):
    page.ring((200, 150), 70)
    page.stroke((130 - outside, 150), (210 - outside, 150), RED)
    result = flat(page.drawing, page.strokes)
    assert colors_at(result, (240, 150), (124, 150), (10, 10)) == [RED, WHITE, WHITE]


def test_a_large_spill_yields_to_a_small_stroke_unless_strokes_are_hard(page):
    page.line((200, 0), (200, 299))
    page.stroke((20, 150), (260, 150), RED, width=30)
    page.stroke((380, 20), (382, 20), BLUE)
    points = (10, 10), (240, 150), (240, 280)
    assert colors_at(flat(page.drawing, page.strokes), *points) == [RED, BLUE, BLUE]
    assert colors_at(flat(page.drawing, page.strokes, hard=True), *points[:2]) == [RED, RED]


@pytest.mark.parametrize("which", ["page", "large_page"])
def test_every_hard_pixel_keeps_its_color(which, request):
    page = request.getfixturevalue(which)
    page.ring((200, 150), 70)
    page.stroke((110, 150), (210, 150), RED)
    page.stroke((20, 20), (300, 40), BLUE)
    flats = Drawing(page.drawing).fill(page.strokes, hard=True)
    painted = page.strokes[..., 3] > 0
    assert (flats.colors[flats.labels[painted] - 1] == page.strokes[painted][:, :3]).all()
    assert colors_at(flats.pixels(), (5, -5)) == [BLUE]


def test_a_stroke_goes_on_beneath_another(page):
    page.line((200, 0), (200, 299))
    page.stroke((60, 150), (250, 150), RED)
    page.stroke((210, 120), (215, 170), BLUE, width=8)
    assert colors_at(flat(page.drawing, page.strokes), (10, 10), (390, 290)) == [RED, BLUE]


def test_a_stroked_background_fills_to_every_edge_past_narrows(page):
    page.ring((200, 150), 140)
    page.stroke((10, 10), (20, 20), BLUE)
    page.stroke((200, 150), (210, 150), RED)
    result = flat(page.drawing, page.strokes)
    for edge in (result[0], result[-1], result[:, 0], result[:, -1]):
        assert (edge == BLUE).all()


def test_a_figure_cut_off_by_the_edge_fills_to_it(page):
    page.ring((200, 280), 120)
    page.stroke((190, 220), (210, 220), RED)
    assert colors_at(flat(page.drawing, page.strokes), (200, 299), (5, 299)) == [RED, WHITE]


def test_the_background_inside_a_frame_stays_paper(rings):
    cv2.rectangle(rings.drawing, (15, 15), (385, 285), 0, 2)
    assert colors_at(flat(rings.drawing, rings.strokes), (200, 40), (110, 110)) == [WHITE, RED]


def test_white_and_black_are_colors(page):
    page.ring((110, 150), 70)
    page.ring((290, 150), 70)
    for x, color in ((110, WHITE), (290, BLACK), (10, BLUE)):
        page.stroke((x, 140), (x, 160), color)
    result = flat(page.drawing, page.strokes)
    assert colors_at(result, (80, 150), (320, 150), (200, 10)) == [WHITE, BLACK, BLUE]


def test_a_stroke_with_no_line_around_it_is_kept(rings):
    rings.stroke((110, 110), (114, 110), BLUE, width=10)
    assert colors_at(flat(rings.drawing, rings.strokes), (112, 110), (110, 190)) == [BLUE, RED]


@pytest.mark.parametrize(("which", "width"), [("page", 1), ("page", 9), ("large_page", 3)])
def test_flats_meet_under_the_line_and_leave_no_fringe(which, width, request):
    page = request.getfixturevalue(which)
    page.ring((200, 150), 100, width=width)
    page.stroke((200, 150), (210, 150), RED)
    page.stroke((10, 10), (30, 10), BLUE)
    y, x = np.indices(page.drawing.shape)
    beyond = np.hypot(x - 200 * page.scale, y - 150 * page.scale) - 100 * page.scale
    expected = np.where(beyond[..., None] > 0, BLUE, RED) * (page.drawing[..., None] / 255)
    error = abs(flat(page.drawing, page.strokes) - expected).max(axis=2)
    assert error[abs(beyond) > 0.9].max() <= 1


def test_faint_pencil_on_uneven_paper_holds(rings):
    noise = np.random.default_rng(0).normal(0, 2, rings.drawing.shape)
    scan = np.linspace(245, 190, 400) * (0.8 + 0.2 * rings.drawing / 255) + noise
    labels = Drawing(scan.astype(np.uint8)).fill(rings.strokes).labels
    assert (labels == Drawing(rings.drawing).fill(rings.strokes).labels).mean() > 0.99


@pytest.mark.parametrize("name", ["boxes", "dinde", "pandaroux", "pingouin", "test1-1", "test2"])
def test_real_strokes_keep_their_colors_and_most_of_their_pixels(shared, name):
    layer = np.asarray(Image.open(shared / f"lineart/{name}-strokes.png"))
    flats = Drawing(shared / f"lineart/{name}.png").fill(layer)
    painted = layer[..., 3] > 0
    chosen = np.unique(layer[painted][:, :3], axis=0)
    assert sorted(flats.colors.tolist()) == chosen.tolist()
    assert set(np.unique(flats.labels)) == set(range(1, len(chosen) + 1))
    kept = flats.colors[flats.labels[painted] - 1] == layer[painted][:, :3]
    assert kept.all(axis=1).mean() > 0.8


def test_a_real_background_is_filled_all_round_or_not_at_all(shared):
    layer = np.array(Image.open(shared / "lineart/dinde-strokes.png"))
    drawing, around = Drawing(shared / "lineart/dinde.png"), np.s_[[5, 280, 300], [440, 440, 120]]
    flats = drawing.fill(layer)
    assert (flats.labels[around] == 1).all()
    layer[(layer[..., :3] == flats.colors[0]).all(axis=2)] = 0
    assert not drawing.fill(layer).labels[around][:2].any()
