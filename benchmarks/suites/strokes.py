"""The stroke methods: quality, leakage, and the exactness of the solver."""

from functools import partial

import cv2
import numpy as np
from PIL import Image
from scipy import sparse
from scipy.sparse.linalg import splu
from skimage import data

import retint
from benchmarks.measure import SHARED, gray_scan, table
from retint.color.difference import psnr
from retint.color.film import Film, gray_picture
from retint.color.lab import rgb_to_lab
from retint.color.pixels import fitted, lightness_of, resize
from retint.methods.strokes.graph import affinities, spread, windows

CLASSICAL = "levin", "huang", "yatziv", "luan", "xu"
METHODS = (*CLASSICAL, "builtin")
COUNTS = 10, 30, 120, 480
# At a color edge the two sides differ by this many ab units, read this many pixels from it.
EDGE, ASIDE = 20, 5


def photos() -> list[np.ndarray]:
    """Every other picture of the Kodak suite, or else scikit-image's photos, at 0.4 MP."""
    paths = sorted(SHARED.glob("photos/kodak-*.jpg"))[1::2]
    found = [np.asarray(Image.open(path)) for path in paths]
    return [resize(p, fitted(p.shape, 4e5)) for p in found or (data.coffee(), data.astronaut())]


def gray_of(rgb: np.ndarray) -> np.ndarray:
    return gray_picture(rgb, Film.CIELAB)[..., None]


def simulated_strokes(truth: np.ndarray, count: int) -> np.ndarray:
    """A layer that shows the true colors under straight strokes, 20 × 3 pixels at 0.4 MP."""
    rng = np.random.default_rng(0)
    alpha = np.zeros(truth.shape[:2], np.uint8)
    scale = np.sqrt(alpha.size / 4e5)
    for x, y, turn in rng.random((count, 3)) * (*alpha.shape[::-1], np.pi):
        half = 10 * scale * np.array([np.cos(turn), np.sin(turn)])
        ends = (np.array([x, y]) + np.outer([-1, 1], half)).astype(int)
        cv2.line(alpha, *ends, 255, max(1, round(2 * scale)))
    return np.dstack([truth, alpha])


def leakage(result: np.ndarray, truth: np.ndarray) -> float:
    """The share of the true chroma's steps that a result has lost, from 0 to about 1."""
    ours, true = (cv2.blur(rgb_to_lab(rgb)[..., 1:], (3, 3)) for rgb in (result, truth))
    kept = []
    for a, b in ((ours, true), (ours.swapaxes(0, 1), true.swapaxes(0, 1))):
        step, true_step = (plane[2 * ASIDE :] - plane[: -2 * ASIDE] for plane in (a, b))
        squares = np.square(true_step).sum(axis=2)
        edges = squares > EDGE**2
        kept.append((step * true_step).sum(axis=2)[edges] / squares[edges])
    return float(1 - np.concatenate(kept).mean())


def solve_by_splu(weights: np.ndarray, held: np.ndarray, hold: np.ndarray) -> np.ndarray:
    """The same system as `graph.spread`, by SciPy in double precision."""
    size, hold = hold.size, hold.astype(float)
    links = weights / weights.sum(axis=(0, 1), dtype=float) * (1 - hold)
    neighbors = windows(np.arange(size).reshape(hold.shape), 0)
    used = links > 0
    rows = np.broadcast_to(neighbors[1, 1], links.shape)[used]
    matrix = sparse.eye_array(size) - sparse.coo_array(
        (links[used], (rows, neighbors[used])), (size, size)
    )
    return (
        splu(matrix.tocsc()).solve((held * hold[..., None]).reshape(size, -1)).reshape(held.shape)
    )


def levin_system(megapixels: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The arguments of `graph.spread` for a scan with 120 strokes."""
    lightness = lightness_of(gray_scan(megapixels)[..., None])
    truth = resize(data.coffee(), lightness.shape)
    marked = simulated_strokes(truth, 120)[..., 3] > 0
    return affinities(lightness), rgb_to_lab(truth)[..., 1:], marked


def solver_row(megapixels: float) -> tuple[float, float]:
    system = levin_system(megapixels)
    return megapixels, float(
        np.linalg.norm(spread(*system) - solve_by_splu(*system), axis=2).mean()
    )


def quality_row(method: str, truths: list[np.ndarray]) -> tuple[object, ...]:
    gains, leaks = np.zeros((len(truths), len(COUNTS))), []
    for found, truth in zip(gains, truths, strict=True):
        gray = gray_of(truth)
        session = retint.Session(gray, method=method)
        results = [session.colorize(strokes=simulated_strokes(truth, count)) for count in COUNTS]
        found[:] = [psnr(result, truth) - psnr(gray, truth) for result in results]
        leaks.append(leakage(results[COUNTS.index(120)], truth))
    return method, *gains.mean(axis=0), gains[:, COUNTS.index(120)].min(), np.mean(leaks)


def run() -> None:
    header = ["Method", *(f"{count} strokes" for count in COUNTS), "Worst at 120", "Leakage"]
    table(header, map(partial(quality_row, truths=photos()), METHODS))
    table(["Megapixels", "Mean difference from splu (ab)"], map(solver_row, (0.4, 1.0)))
