"""Picks the pictures that the report shows, and makes their thumbnails."""

from collections import defaultdict
from contextlib import suppress
from functools import partial
from typing import Any

import cv2
import numpy as np

from retint.audit.metrics.catalog import SKIN_ERROR
from retint.audit.names import FILE, MODEL, MONK, TRUE_SKIN
from retint.audit.scores import EXAMPLE_SIDE, GRAY_INPUT, ORIGINAL, SKIN_FOUND, Scores
from retint.audit.scoring.bench import Bench
from retint.audit.scoring.subject import Subject
from retint.color.pixels import Pixels, resize
from retint.jobs.runner import Runner

SHOWN = 8


def add_examples(scores: Scores, bench: Bench, runner: Runner) -> None:
    rows = scores.tested[scores.tested[FILE].isin(bench.digests.keys())]
    pictures = rows.drop_duplicates(FILE)
    metric = SKIN_ERROR if rows[SKIN_ERROR].notna().any() else "CIEDE2000"
    if metric == SKIN_ERROR:
        pictures = pictures.dropna(subset=TRUE_SKIN[0]).sort_values(TRUE_SKIN[0])
    count = min(SHOWN, len(pictures))
    spaced = pictures.iloc[(2 * np.arange(count) + 1) * len(pictures) // (2 * count or 1)]
    heads = (f"Monk {tone}" if tone else "" for tone in spaced[MONK].fillna(""))
    grid = list(zip(spaced[FILE], heads, strict=True))
    worst = {
        method: own.nlargest(SHOWN, metric)[[FILE, metric]].to_numpy().tolist()
        for method, own in rows.dropna(subset=metric).groupby(MODEL)
    }
    scores.about["examples"] = {"grid": grid, "worst": worst, "metric": metric}
    wanted: dict[str, set[str]] = defaultdict(set)
    for name, _ in grid:
        wanted[name] |= {ORIGINAL, SKIN_FOUND, GRAY_INPUT, *scores.methods}
    for method, cases in worst.items():
        for name, _ in cases:
            wanted[name] |= {ORIGINAL, method}
    for made in runner.map(partial(_thumbnails, bench, wanted), wanted, crashed=lambda _: {}):
        scores.thumbnails |= made


def _thumbnails(
    bench: Bench, wanted: dict[str, set[str]], name: str
) -> dict[tuple[str, str], bytes]:
    subject = bench.subject(name)
    makers: dict[str, Any] = {colorizer.name: colorizer.color for colorizer in bench.colorizers}
    makers[ORIGINAL] = lambda subject: subject.rgb
    makers[GRAY_INPUT] = lambda subject: np.dstack([subject.gray()] * 3)
    makers[SKIN_FOUND] = partial(_only_skin, bench)
    made = {}
    for view in sorted(wanted[name]):
        with suppress(Exception):  # Scoring has recorded the failure; the report leaves a blank.
            made[name, view] = _jpeg(makers[view](subject))
    return made


def _only_skin(bench: Bench, subject: Subject) -> Pixels:
    return np.where(
        bench.mask(subject)[..., None], subject.rgb, subject.gray()[..., None] // 6 + 205
    )


def _jpeg(rgb: Pixels) -> bytes:
    shape = [max(1, side * EXAMPLE_SIDE // max(rgb.shape[:2])) for side in rgb.shape[:2]]
    return cv2.imencode(".jpg", resize(rgb, shape)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 92])[
        1
    ].tobytes()
