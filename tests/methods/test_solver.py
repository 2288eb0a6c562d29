import numpy as np
import pytest
from pictures import gray, lab

from benchmarks.suites.strokes import solve_by_splu
from retint.methods.strokes.graph import affinities, differences, normalized, spread


def random_marks(shape, share, channels=2):
    rng = np.random.default_rng(0)
    marked = rng.random(shape) < share
    marked[0, 0] = True
    return rng.uniform(-80, 80, (*shape, channels)).astype(np.float32), marked


def walled():
    lightness = np.full((60, 70), 90, np.float32)
    lightness[20:50, 20:50] = 0
    lightness[24:46, 24:46] = 60
    return lightness


@pytest.mark.parametrize("shape", [(1, 2), (1, 40), (40, 1), (4, 4), (5, 5), (3, 200), (67, 45)])
@pytest.mark.parametrize("channels", [1, 2, 17])
def test_any_grid_with_soft_holds_matches_scipy(shape, channels):
    rng = np.random.default_rng(1)
    inside = differences(np.zeros(shape, np.float32)) == 0
    weights = normalized(inside * rng.random(inside.shape, np.float32) ** 4)
    held, marked = random_marks(shape, 0.05, channels)
    hold = marked * rng.uniform(0.1, 1, shape).astype(np.float32)
    assert np.allclose(spread(weights, held, hold), solve_by_splu(weights, held, hold), atol=0.01)


@pytest.mark.parametrize(
    "lightness",
    [
        lab(gray("coffee", 160))[..., 0].astype(np.float32),
        np.full((90, 90), 50, np.float32),
        walled(),
        np.kron(np.indices((8, 8)).sum(axis=0) % 2, np.full((8, 8), 100)).astype(np.float32),
        np.random.default_rng(0).uniform(0, 100, (50, 50)).astype(np.float32),
    ],
    ids=["photo", "flat", "walled", "checkers", "noise"],
)
def test_levins_system_is_solved_exactly(lightness):
    weights, (held, marked) = affinities(lightness), random_marks(lightness.shape, 0.001)
    assert np.abs(spread(weights, held, marked) - solve_by_splu(weights, held, marked)).max() < 0.05


def test_one_mark_colors_even_what_is_walled_off():
    held, marked = random_marks((60, 70), 0)
    assert np.allclose(spread(affinities(walled()), held, marked), held[0, 0], atol=0.01)


def test_affinities_follow_the_authors_formula():
    lightness = np.array([[10, 12, 50], [11, 13, 52], [9, 30, 55]], np.float32)
    expected = np.exp(-np.square(lightness - 13) / (0.6 * lightness.var()))
    expected[1, 1] = 0
    assert np.allclose(affinities(lightness)[:, :, 1, 1], expected / expected.sum(), atol=1e-6)
