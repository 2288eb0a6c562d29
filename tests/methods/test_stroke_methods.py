import subprocess
import sys

import cv2
import numpy as np
import pytest
from pictures import gray, lab, photo, save
from PIL import Image
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

import retint
from benchmarks.suites.strokes import CLASSICAL, simulated_strokes
from retint.color.difference import psnr
from retint.errors import UsageError
from retint.guidance.marks import Marks
from retint.methods.strokes import geodesic, huang
from retint.methods.strokes.clusters import color_labels

RED, BLUE = (170, 90, 80), (110, 140, 190)
every_method = pytest.mark.parametrize("method", CLASSICAL)


def chroma(rgb):
    return lab(np.uint8([[rgb]]))[0, 0, 1:]


@every_method
def test_true_color_strokes_gain_four_decibels(method):
    truth, plain = photo("astronaut", 384), gray("astronaut", 384)
    result = retint.colorize(plain, method=method, strokes=simulated_strokes(truth, 120))
    assert psnr(result, truth) - psnr(plain[..., None], truth) > 4


@every_method
def test_edges_stay_sharp_above_the_working_size(method):
    picture = np.full((1000, 1500), 110, np.uint8)
    disk = cv2.circle(np.zeros_like(picture), (700, 500), 300, 1, -1)
    picture[disk > 0] = 170
    layer = np.zeros((*picture.shape, 4), np.uint8)
    cv2.circle(layer, (700, 500), 220, (*BLUE, 255), 8)
    cv2.circle(layer, (700, 500), 380, (*RED, 255), 8)
    result = lab(retint.colorize(picture, method=method, strokes=layer)[300:700, 950:1050])[..., 1:]
    wanted = np.where(disk[..., None], chroma(BLUE), chroma(RED))[300:700, 950:1050]
    on_edge = cv2.morphologyEx(disk, cv2.MORPH_GRADIENT, np.ones((5, 5)))[300:700, 950:1050] > 0
    step = np.linalg.norm(chroma(BLUE) - chroma(RED))
    assert np.linalg.norm(result - wanted, axis=2)[~on_edge].max() < step / 3


@every_method
@pytest.mark.parametrize("shape", [(1, 1), (1, 300), (300, 2), (40, 50)])
def test_one_hint_fills_a_flat_picture_of_any_shape(method, shape):
    result = retint.colorize(np.full(shape, 120, np.uint8), method=method, hints=[(0, 0, RED)])
    assert np.abs(lab(result)[..., 1:] - chroma(RED)).max() < 1.5


@every_method
def test_guidance_is_needed_and_never_ignored(method):
    with pytest.raises(UsageError, match="needs hints or strokes"):
        retint.colorize(gray(), method=method)
    with pytest.raises(UsageError, match="cannot use a palette"):
        retint.colorize(gray(), method=method, hints=["1,1,red"], palette="navy")


@every_method
def test_the_command_colors_a_real_painted_copy(method, shared, retint_command, tmp_path):
    picture, strokes, output = (
        shared / "strokes/2.png",
        shared / "strokes/2-marked.png",
        tmp_path / "a.png",
    )
    ran = retint_command(
        "colorize", picture, "--method", method, "--strokes", strokes, "-o", output
    )
    result = lab(Image.open(output))
    assert ran.status == 0
    assert result[170, 130, 1] > 30 > -30 > result[290, 240, 1]
    assert np.abs(result[600, 30, 1:]).max() < 2


def test_a_wrong_layer_fails_in_one_line(retint_command, tmp_path):
    picture, strokes = (save(tmp_path / name, gray()) for name in ("a.png", "b.png"))
    ran = retint_command("colorize", picture, "--method", "levin", "--strokes", strokes)
    assert ran.status == 1
    assert "no strokes were found" in ran.err


@pytest.mark.parametrize("method", ["luan", "xu"])
def test_far_patches_of_one_texture_share_a_color(method):
    """The unmarked patch lies beside the smooth stroke, and has the same mean lightness."""
    picture = np.full((150, 400), 130, np.uint8)
    stripes = np.tile(np.repeat([100, 160], 2), 20)
    picture[35:115, 20:100] = picture[35:115, 300:380] = stripes
    layer = np.zeros((150, 400, 4), np.uint8)
    layer[73:77, 40:80], layer[20:130, 240:244] = (*RED, 255), (*BLUE, 255)
    result = lab(retint.colorize(picture, method=method, strokes=layer))[..., 1:]
    assert np.linalg.norm(result[55:95, 320:360].mean(axis=(0, 1)) - chroma(RED)) < 10
    assert np.linalg.norm(result[75, 180] - chroma(BLUE)) < 10


def test_geodesic_distances_are_dijkstras():
    lightness = lab(gray("coffee", 60))[..., 0].astype(np.float32)
    levels = (lightness * geodesic.UNITS_PER_LIGHTNESS).astype(int).ravel()
    places = np.indices(lightness.shape).reshape(2, -1).T
    gaps = np.square(places[:, None] - places).sum(axis=2)
    a, b = np.nonzero((gaps == 1) | (gaps == 2))
    lengths = np.where(gaps[a, b] == 1, geodesic.STRAIGHT, geodesic.DIAGONAL)
    exact = dijkstra(coo_array((np.abs(levels[a] - levels[b]) + lengths, (a, b))), indices=1230)
    found = geodesic.distances_from(lightness, tuple(places[[1230]].T), np.array([7]))[
        ..., 7
    ].ravel()
    assert (found >= exact).all()
    assert found.sum() < 1.02 * exact.sum()


def test_colors_blend_by_the_fourth_power_of_distance():
    distances = np.full((1, 2, 32), geodesic.FAR, np.uint16)
    distances[0, :, :2] = (100, 200), (0, 50)
    blended = geodesic.blend(distances, np.float32([[17, 0], [0, 17]]))
    assert np.allclose(blended, [[[16, 1], [17, 0]]], atol=0.01)


def test_huangs_weights_and_start():
    window = np.float32([[10, 12, 50], [11, 13, 52], [9, 30, 55]])
    expected = 1 / (1 + 42 / (window.var() + 1))
    assert huang.weights_of(window)[2, 2, 1, 1] == pytest.approx(expected)
    marks = Marks.at([(0.1, 0.1), (0.9, 0.1), (0.5, 0.9)], [(50, 0, 0), (50, 40, 0), (50, 20, 40)])
    assert np.allclose(huang.triangulated(marks, (5, 5))[2, 2], (20, 20))


def test_a_single_odd_color_among_thousands_keeps_its_label():
    colors = np.random.default_rng(0).normal(10, 8, (50_000, 2)).astype(np.float32)
    colors[123] = -60, 50
    labels, centers = color_labels(colors, 15, 3)
    assert len(centers) <= 15
    assert np.allclose(centers[labels[123]], colors[123])


def test_listing_the_methods_loads_no_solver():
    code = (
        "import sys; from retint.methods.registry import find_method\n"
        f"for name in {(*CLASSICAL, 'reinhard', 'welsh', 'irony')}: find_method(name)\n"
        "print({'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
