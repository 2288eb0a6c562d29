"""Draws the picture of docs/film.md: `python -m benchmarks.film_picture`."""

import tempfile
from pathlib import Path

import cv2
import numpy as np
from skimage import data

from benchmarks import clips
from benchmarks.method_pictures import save
from retint.video.api import colorize_video

FRAMES, SIDE, ROW = 40, 256, 200

if __name__ == "__main__":
    still = cv2.resize(cv2.cvtColor(data.astronaut(), cv2.COLOR_RGB2GRAY), (SIDE + FRAMES,) * 2)
    rng = np.random.default_rng(0)
    frames = ([clips.aged(still[:SIDE, n : n + SIDE], rng, 4)] for n in range(FRAMES))
    with tempfile.TemporaryDirectory() as folder:
        source = clips.write_clip(Path(folder, "gray.mkv"), frames, full_range=True)
        gray = clips.read_rgb(source)
        single, steady = (
            np.array(clips.read_rgb(colorize_video(source, per_frame=each, force=True).written[0]))
            for each in (True, False)
        )

    def in_time(film: np.ndarray) -> np.ndarray:
        """One row of each frame, at an even lightness so that only the color shows."""
        coded = cv2.cvtColor(film[:, ROW].copy(), cv2.COLOR_RGB2YCrCb)
        coded[..., 0] = 150
        return cv2.cvtColor(coded, cv2.COLOR_YCrCb2RGB).repeat(SIDE // FRAMES, axis=0)

    row = {"Source": gray[20], "Result": steady[20]}
    save(
        "film.jpg", [row | {"Over time, per frame": in_time(single), "Over time": in_time(steady)}]
    )
