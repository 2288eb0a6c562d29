"""Draws the built-in model's pictures for the README and the docs.

python -m benchmarks.model_pictures
"""

from pathlib import Path

import numpy as np
from matplotlib import cbook
from PIL import Image
from skimage import data

import retint
from benchmarks.suites.model import exposed
from retint.color.film import Film
from retint.methods.contract import Guidance

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
HINT = (75, 365, "seagreen")
OPEN_DETECTOR = "google/owlvit-base-patch32"


def save(rows: list[list[np.ndarray]], height: int, name: str) -> None:
    def tile(pixels: np.ndarray) -> np.ndarray:
        size = round(height * pixels.shape[1] / pixels.shape[0]), height
        small = np.asarray(Image.fromarray(pixels).resize(size, Image.Resampling.LANCZOS))
        return np.pad(small, ((2, 2), (2, 2), (0, 0)), constant_values=255)

    sheet = np.vstack([np.hstack([tile(pixels) for pixels in row]) for row in rows])
    Image.fromarray(sheet).save(PICTURES / name, quality=88)


def main() -> None:
    hopper = np.asarray(Image.open(cbook.get_sample_data("grace_hopper.jpg")))
    photos = data.astronaut(), data.coffee(), hopper, data.chelsea()
    before = [np.dstack([exposed(rgb, Film.CIELAB)] * 3) for rgb in photos]
    save([before, [retint.colorize(pixels) for pixels in before]], 250, "before-after.jpg")

    session = retint.Session(before[0])
    automatic, *variants = session.colorize(variants=3, seed=1)
    doubt = session.canvas.compose(session.canvas.uncertainty_tint(Guidance()))
    save([[automatic, session.colorize(hints=[HINT]), *variants, doubt]], 240, "steering.jpg")

    suit = session.colorize(prompt="a teal suit")
    both = session.colorize(prompt="orange spacesuit, blue rocket", detector=OPEN_DETECTOR)
    save([[automatic, suit, both]], 240, "words.jpg")


if __name__ == "__main__":
    main()
