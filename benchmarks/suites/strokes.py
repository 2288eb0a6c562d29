"""The stroke methods: exactness and speed of the solver, quality, leakage and time."""

import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from scipy import sparse
from scipy.sparse.linalg import splu
from skimage import data

import retint
from benchmarks.measure import RETINT, SHARED, cold, gray_scan, seconds, table
from retint.color.difference import psnr
from retint.color.gamut import lab_to_rgb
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
    return lab_to_rgb(rgb_to_lab(rgb) * [1, 0, 0], np.uint8)[..., :1].copy()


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


def solver_row(megapixels: float) -> tuple[object, ...]:
    lightness = lightness_of(gray_scan(megapixels)[..., None])
    truth = resize(data.coffee(), lightness.shape)
    system = (
        affinities(lightness),
        rgb_to_lab(truth)[..., 1:],
        simulated_strokes(truth, 120)[..., 3] > 0,
    )
    started = time.perf_counter()
    exact = solve_by_splu(*system)
    theirs, ours = time.perf_counter() - started, seconds(partial(spread, *system), 3)
    error = float(np.linalg.norm(spread(*system) - exact, axis=2).mean())
    return megapixels, ours, theirs, theirs / ours, error


def quality_row(method: str, truths: list[np.ndarray]) -> tuple[object, ...]:
    gains, leaks = np.zeros((len(truths), len(COUNTS))), []
    for found, truth in zip(gains, truths, strict=True):
        gray = gray_of(truth)
        session = retint.Session(gray, method=method)
        results = [session.colorize(strokes=simulated_strokes(truth, count)) for count in COUNTS]
        found[:] = [psnr(result, truth) - psnr(gray, truth) for result in results]
        leaks.append(leakage(results[COUNTS.index(120)], truth))
    return method, *gains.mean(axis=0), gains[:, COUNTS.index(120)].min(), np.mean(leaks)


def timings(methods: tuple[str, ...], option: str) -> None:
    """Time whole colorings of a scan, steered by the `option` strokes or reference."""
    with tempfile.TemporaryDirectory() as folder:
        jobs = []
        for megapixels in (0.4, 12):
            gray = gray_scan(megapixels)
            color = resize(data.coffee(), gray.shape)
            guide = simulated_strokes(color, 120) if option == "strokes" else color[:, ::-1].copy()
            paths = [Path(folder, f"{megapixels}{end}") for end in (".jpg", "-guide.png")]
            if option == "strokes":
                guide *= guide[..., 3:] > 0
            else:
                paths[1] = paths[1].with_suffix(".jpg")
            for path, pixels in zip(paths, (gray, guide), strict=True):
                Image.fromarray(pixels).save(path)
            jobs.append((gray, guide, [*RETINT, "colorize", paths[0], f"--{option}", paths[1]]))

        def row(method: str) -> list[object]:
            calls = [
                seconds(partial(retint.colorize, gray, method=method, **{option: guide}), 2)
                for gray, guide, _ in jobs
            ]
            # A new name each time, since an output that is up to date would be skipped.
            (small, _), (large, memory) = (
                cold([*command, "--method", method, "-o", Path(folder, f"{method}{n}.jpg")], 1)
                for n, (*_, command) in enumerate(jobs)
            )
            return [method, *calls, small, large, round(memory)]

        header = ["Method", "Call, 0.4 MP (s)", "Call, 12 MP (s)", "Command, 0.4 MP (s)"]
        table([*header, "Command, 12 MP (s)", "Peak memory (MB)"], map(row, methods))


def solver() -> None:
    header = ["Megapixels", "Retint (s)", "splu (s)", "Ratio", "Mean error (ab)"]
    table(header, map(solver_row, (0.4, 1.0)))


def quality() -> None:
    header = ["Method", *(f"{count} strokes" for count in COUNTS), "Worst at 120", "Leakage"]
    table(header, map(partial(quality_row, truths=photos()), METHODS))


def run() -> None:
    quality()
    solver()
    timings(METHODS, "strokes")
