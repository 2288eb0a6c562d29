"""Draws the side-by-side pictures of docs/methods.md: `python -m benchmarks.method_pictures`."""

from pathlib import Path

import cv2
import numpy as np
from matplotlib.cbook import get_sample_data
from PIL import Image, ImageDraw, ImageFont
from skimage import data

import retint
from benchmarks.suites import references, strokes
from retint.color.pixels import as_rgb, resize

FOLDER = Path(__file__).parents[1] / "docs" / "pictures"
WIDTH, GAP, CAPTION = 200, 4, 24


def save(name: str, rows: list[dict[str, np.ndarray]]) -> None:
    """A sheet with a column for each key."""
    strips = []
    for row in rows:
        first = next(iter(row.values()))
        shape = WIDTH * first.shape[0] // first.shape[1], WIDTH
        cells = (resize(as_rgb(pixels).copy(), shape) for pixels in row.values())
        padded = (np.pad(c, ((0, GAP), (0, GAP), (0, 0)), constant_values=255) for c in cells)
        strips.append(np.hstack(list(padded)))
    sheet = Image.fromarray(np.vstack([np.full_like(strips[0][:CAPTION], 255), *strips]))
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(15)
    for column, caption in enumerate(rows[0]):
        draw.text((column * (WIDTH + GAP) + WIDTH / 2, CAPTION / 2), caption, "black", font, "mm")
    sheet.save(FOLDER / name, quality=85, subsampling=0)


def by_strokes(truth: np.ndarray) -> dict[str, np.ndarray]:
    gray, layer = strokes.gray_of(truth), strokes.simulated_strokes(truth, 60)
    shown = cv2.dilate(layer[..., 3], np.ones((5, 5), np.uint8))[..., None] > 0
    results = {m: retint.colorize(gray, method=m, strokes=layer) for m in strokes.METHODS}
    return {"strokes": np.where(shown, truth, gray), **results}


def by_reference(truth: np.ndarray, reference: np.ndarray) -> dict[str, np.ndarray]:
    gray = strokes.gray_of(truth)
    results = {
        method: retint.colorize(gray, method=method, reference=reference)
        for method in (*references.CLASSICAL, "builtin")
    }
    overall = retint.colorize(gray, reference=reference, overall=True)
    return {"picture": gray, "reference": reference, **results, "--overall": overall}


def by_palette(truth: np.ndarray) -> dict[str, np.ndarray]:
    session = retint.Session(strokes.gray_of(truth))
    palettes = "#a33,navy,gold", "teal,slategray", "olive,plum"
    return {"automatic": session.colorize(), **{p: session.colorize(palette=p) for p in palettes}}


if __name__ == "__main__":
    FOLDER.mkdir(parents=True, exist_ok=True)
    astronaut, coffee = data.astronaut(), data.coffee()
    admiral = np.asarray(Image.open(get_sample_data("grace_hopper.jpg")))[:512]
    save("strokes.jpg", [by_strokes(photo) for photo in (astronaut, coffee, data.rocket())])
    pairs = (coffee[:350, :500], coffee[50:, :99:-1]), (astronaut, admiral)
    save("references.jpg", [by_reference(*pair) for pair in pairs])
    save("palettes.jpg", [by_palette(photo) for photo in (astronaut, admiral)])
