"""Tells paint from picture in a painted copy, which may be rescaled, retoned or a JPEG.

Planes are 8-bit YCrCb, in which JPEG's errors are simplest and a large scan is quick to compare.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from retint.color.pixels import Pixels, Shape, on_white, resize, to_bytes
from retint.errors import InputError

SAMPLED_PIXELS = 20_000
# The least changes of luma and of chroma that are paint, in a copy with no noise.
LUMA_STEP, CHROMA_STEP = 4, 3
# A typical luma difference above this share of the copy's own spread means another picture.
MISMATCH = 0.25
# Color weaker than this share of the same hue nearby is a soft brush's edge or JPEG's blur.
UNDILUTED = 0.9
# Color weaker than this share of any other within a JPEG block is its ringing.
RINGING, BLOCK = 0.2, 16
# In a copy that is not exact, luma strays by up to this share of the contrast around it.
BLUR = 0.4
LARGEST_SPECK = 12
SAME_HUE = 16  # Of 256 to the circle.


def brush_reach(shape: Shape) -> int:
    """How far, in pixels, a stroke's middle is sought from its edge."""
    return max(3, round(np.sqrt(shape[0] * shape[1]) / 150))


def local_peak(plane: Pixels, reach: int) -> Pixels:
    return cv2.dilate(plane, np.ones((2 * reach + 1,) * 2, np.uint8))


def paint_on_copy(
    copy: Pixels, picture: Pixels, purity: float = UNDILUTED
) -> tuple[Pixels, NDArray[np.bool_]]:
    """The copy as RGB at the smaller of the two sizes, and where it shows undiluted paint."""
    shape = min(copy.shape[:2], picture.shape[:2])
    rgb = _plain_rgb(copy, shape)
    ours, original = (
        cv2.cvtColor(p, cv2.COLOR_RGB2YCrCb) for p in (rgb, _plain_rgb(picture, shape))
    )
    under = _background(ours, original)
    change = cv2.absdiff(ours, under)
    if copy.shape[:2] == picture.shape[:2] and _is_exact(change, under):
        luma, *chroma = cv2.split(change)
        colored = cv2.max(*chroma) >= CHROMA_STEP
        neutral = _neutral(luma * (luma > LUMA_STEP), colored)
        return rgb, _undiluted(ours, under, colored, purity) | neutral

    # Resampling and JPEG move values about, but seldom beyond the range of those around them.
    window = np.ones((5, 5), np.uint8)
    highest, lowest = cv2.dilate(under, window), cv2.erode(under, window)
    beyond = cv2.max(cv2.subtract(ours, highest), cv2.subtract(lowest, ours))
    strength = cv2.max(*cv2.split(beyond)[1:])
    luma, contrast = (cv2.extractChannel(planes, 0) for planes in (change, highest - lowest))
    grain, *tint_noise = np.quantile(_sample(change), 0.4, axis=0)
    toned = bool(np.abs(_sample(under)[:, 1:] - 128.0).mean() > 1)
    tinted = strength >= CHROMA_STEP - 1 + 3 * toned + min(2 * max(tint_noise), 6)
    changed = luma > cv2.convertScaleAbs(contrast, alpha=BLUR, beta=2 * LUMA_STEP + 4 * grain)
    colored = _undiluted(ours, under, tinted, purity) & _above_ringing(strength, RINGING)
    neutral = _neutral(luma * changed, tinted)
    painted = colored | neutral
    _, patches, statistics, _ = cv2.connectedComponentsWithStats((tinted | changed).view(np.uint8))
    painted[painted] = (
        statistics[:, cv2.CC_STAT_AREA].take(patches[painted].astype(int)) > LARGEST_SPECK
    )
    return rgb, painted


def _is_exact(change: Pixels, under: Pixels) -> bool:
    """Whether most of the picture's edges, where any loss would show, came through unchanged."""
    step = _sampling_step(under)
    luma = under[::step, :, 0]
    slopes = np.abs(np.diff(luma.astype(np.int16), append=luma[:, -1:]))[:, ::step].ravel()
    at_edges = _sample(change)[slopes >= np.quantile(slopes, 0.95)]
    return bool(np.mean(at_edges[:, 0] == 0) > 0.6)


def _neutral(luma: Pixels, tinted: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Where a change of `luma` is white, gray or black paint, and not a colored stroke's fringe."""
    clear = local_peak(tinted.view(np.uint8), brush_reach(luma.shape)) == 0
    return np.asarray(clear & _above_ringing(luma, 2 * RINGING))


def _above_ringing(strength: Pixels, share: float) -> NDArray[np.bool_]:
    reach = max(BLOCK, 2 * brush_reach(strength.shape))
    return strength > cv2.convertScaleAbs(local_peak(strength, reach), alpha=share)


def _plain_rgb(pixels: Pixels, shape: Shape) -> Pixels:
    small = on_white(resize(to_bytes(pixels), shape))
    return cv2.cvtColor(small, cv2.COLOR_GRAY2RGB) if small.shape[2] == 1 else small


def _sampling_step(plane: Pixels) -> int:
    return 1 + int(np.sqrt(plane.shape[0] * plane.shape[1] / SAMPLED_PIXELS))


def _sample(plane: Pixels) -> Pixels:
    step = _sampling_step(plane)
    return plane[::step, ::step].reshape(-1, *plane.shape[2:])


def _background(copy: Pixels, original: Pixels) -> Pixels:
    """What the copy would be without paint: the picture, retoned or not, or plain paper."""
    ours, theirs = (_sample(planes).astype(np.float32) for planes in (copy, original))
    level = theirs[:, 0].astype(np.intp)

    def cost(guess: Pixels) -> float:
        return float(np.minimum(np.abs(ours - guess).sum(axis=1), 12).mean())

    paper = np.tile([np.median(ours[:, 0]), 128, 128], (256, 1))
    curve = min(paper, _tone_curve(level, ours), key=lambda table: cost(table[level]))
    under = original
    if cost(theirs) > 1.2 * cost(curve[level]) + 0.1:
        table = curve.round().clip(0, 255).astype(np.uint8)[None]
        levels = cv2.merge([cv2.extractChannel(original, 0)] * 3)
        under = cv2.LUT(levels, table)
    if np.quantile(np.abs(ours - _sample(under))[:, 0], 0.4) > 2 + MISMATCH * ours[:, 0].std():
        raise InputError(
            "the strokes are neither on a transparent layer nor on a copy of the picture"
        )
    return under


def _tone_curve(level: NDArray[np.intp], colors: Pixels) -> Pixels:
    """The smooth table (256, 3) that most `colors` follow, as after a change of color profile."""
    powers = np.vander(np.linspace(-1, 1, 256), 5)
    curve = np.column_stack([np.arange(256), np.full((256, 2), 128.0)])
    # Tukey's biweight, narrowing until the paint has no say.
    for tolerance in (24, 16, 12, 8, 6, 4, 3):
        errors = colors - curve[level]
        misfit = np.abs(errors) @ np.ones(3)
        say = np.square((1 - np.square(misfit / (tolerance + 2 * np.median(misfit)))).clip(0))
        sums = np.column_stack([np.bincount(level, say * error, 256) for error in errors.T])
        normal = (powers.T * np.bincount(level, say, 256)) @ powers + 0.01 * np.eye(5)
        curve += powers @ np.linalg.solve(normal, powers.T @ sums)
    return curve


def _undiluted(
    copy: Pixels, under: Pixels, colored: NDArray[np.bool_], purity: float
) -> NDArray[np.bool_]:
    """Where the change of chroma has the share `purity` of the strongest of its hue nearby."""
    places = np.flatnonzero(colored)
    ours, theirs = (
        planes.reshape(-1, 3)[places, 1:].astype(np.float32) for planes in (copy, under)
    )
    red, blue = (ours - theirs).T
    strength = np.hypot(red, blue).clip(0, 255).round()
    hue = (np.arctan2(red, blue) * (128 / np.pi)).astype(np.int16) & 255
    # With strength in the high byte, one dilation finds the strongest neighbor and its hue.
    keys = np.zeros(colored.shape, np.uint16)
    keys.ravel()[places] = strength * 256 + hue
    peaks = local_peak(keys, brush_reach(colored.shape)).ravel()[places]
    turn = np.abs(((peaks & 255).astype(np.int16) - hue + 128) % 256 - 128)
    kept = np.zeros_like(colored)
    kept.ravel()[places] = strength >= (peaks >> 8) * np.where(turn > SAME_HUE, 0.3, purity) - 1
    return kept
