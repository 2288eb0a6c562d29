"""Color from words. The peer only detects: DETR in Transformers, at its processor's size."""

from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from transformers import AutoImageProcessor

import retint
from benchmarks.measure import colorize_cold, gray_scan, saved, seconds
from benchmarks.suites.words import COLORS
from benchmarks.timings import API, COMMAND, Row
from retint.methods.words.detectors import DEFAULT_DETECTOR
from retint.methods.words.hub import CONFIG, model_file
from retint.methods.words.loading import load_detr

PROMPT = "a blue cup"


def rows(folder: Path) -> Iterator[Row]:
    detr = load_detr(DEFAULT_DETECTOR)
    processor = AutoImageProcessor.from_pretrained(model_file(DEFAULT_DETECTOR, CONFIG).parent)
    prompts = (f"a {color} cup" for color in cycle(COLORS))

    @torch.no_grad()
    def detect(gray: np.ndarray) -> None:
        detr(**processor(np.dstack([gray] * 3), return_tensors="pt"))

    for megapixels in (0.4, 12):
        gray, size = gray_scan(megapixels), f"{megapixels} MP"
        row = Row("A prompt", API, size, seconds(partial(retint.colorize, gray, prompt=PROMPT)))
        yield row.beside("Transformers' DETR", seconds(partial(detect, gray)))
        session = retint.Session(gray)
        again = seconds(lambda session=session: session.colorize(prompt=next(prompts)))
        yield Row("Another color in a `Session`", API, size, again)
        source = saved(folder / "scan.jpg", gray)
        yield Row("A prompt", COMMAND, size, *colorize_cold(source, "--prompt", PROMPT))
