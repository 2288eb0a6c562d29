"""The built-in model's scores by the independent yardstick, on clean and on old-film gray."""

import importlib.util
import sys
from collections.abc import Callable
from functools import partial
from types import ModuleType

import cv2
import numpy as np

import retint
from benchmarks.measure import SHARED, table
from retint.color.compose import compose
from retint.color.film import Film, expose
from retint.color.gamut import lab_to_rgb
from retint.methods.contract import Guidance
from retint.methods.registry import DEFAULT, find_method
from retint.photo.canvas import Canvas


def yardstick() -> ModuleType:
    spec = importlib.util.spec_from_file_location("score", SHARED.parent / "score.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def exposed(rgb: np.ndarray, film: Film) -> np.ndarray:
    lightness = expose(rgb, film)
    return lab_to_rgb(np.dstack([lightness, 0 * lightness, 0 * lightness]), np.uint8)[..., 0]


def worn(rgb: np.ndarray) -> np.ndarray:
    """Blurred by a pixel, faded to 40..215, grainy, and saved as JPEG at quality 40."""
    gray = cv2.GaussianBlur(exposed(rgb, Film.CIELAB), (0, 0), 1) * (175 / 255) + 40
    gray += np.random.default_rng(0).normal(0, 6, gray.shape)
    _, jpeg = cv2.imencode(".jpg", gray.round().astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 40])
    return cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE)


def scores_on(old: Callable[[np.ndarray], np.ndarray]) -> list[float]:
    """The model sees the old gray, and its chroma is scored on the true lightness."""
    score = yardstick()
    true_gray, seen = score.gray, {}

    def gray(rgb: np.ndarray) -> np.ndarray:
        seen["old"] = old(rgb)
        return true_gray(rgb)

    def colorize(plain: np.ndarray) -> np.ndarray:
        canvas = Canvas(seen["old"][..., None], find_method(DEFAULT))
        return compose(plain[..., None], canvas.chroma(Guidance()), canvas.lightness)

    score.gray = gray
    photos, faces = (
        score.photos(SHARED / "photos", colorize),
        score.faces(SHARED / "faces", colorize),
    )
    return [
        photos["gain_db"],
        photos["colorfulness_ratio"],
        faces["delta_e"],
        faces["gray_skin_share"],
    ]


def run() -> None:
    if not SHARED.is_dir():
        print("The evaluation pictures are not here.", file=sys.stderr)
        return
    score = yardstick()
    for measure, folder in (
        (score.photos, "photos"),
        (score.hints, "photos"),
        (score.faces, "faces"),
    ):
        table((measure.__name__, "Value"), measure(SHARED / folder, retint.colorize).items())
    grays = {
        film: partial(exposed, film=film) for film in (Film.ORTHOCHROMATIC, Film.BLUE_SENSITIVE)
    }
    header = ("Gray", "Gain (dB)", "Colorfulness", "Skin ΔE", "Gray skin")
    table(header, ((name, *scores_on(old)) for name, old in {**grays, "worn": worn}.items()))
