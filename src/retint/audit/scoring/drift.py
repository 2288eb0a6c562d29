"""Scores clips: each metric's mean over the frames, and how the skin's color drifts."""

import tempfile
from collections.abc import Iterator, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from retint.audit.data.clips import SECONDS, scored_frames, write_gray_clip
from retint.audit.data.dataset import as_audited
from retint.audit.metrics.catalog import DRIFT, SKIN_ERROR
from retint.audit.metrics.picture import Picture
from retint.audit.metrics.skin import skin_scores
from retint.audit.names import FILE, MODEL, RESULT_SKIN, TRUE_SKIN
from retint.audit.scoring.bench import Bench, Sheet
from retint.audit.scoring.colorizers import Colorizer, RunningMethod, StoredResults, fitted_result
from retint.audit.scoring.journal import Entry, key_of
from retint.audit.scoring.subject import Subject
from retint.audit.skin.masks import head_digest
from retint.color.pixels import Pixels
from retint.errors import InputError
from retint.jobs.runner import Runner
from retint.media.files import PARTIAL, file_digest
from retint.media.video_read import Film
from retint.parallel import Progress
from retint.video.api import colorize_video
from retint.video.survey import survey
from retint.video.watch import Watch

_TIME, _SHOT = "Seconds", "Shot"


def score_clips(
    clips: Mapping[str, Path], bench: Bench, runner: Runner, show: Progress
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """One row of scores for each clip and colorizer, and the skin in every scored frame."""
    show("Scoring clips", 0, len(clips))
    job = partial(_score_clip, clips, bench)
    # On one machine, a clip uses every core.
    found = bench.collect(runner, job, clips, partial(show, "Scoring clips"), at_once=1)
    series = [frames for _, frames in found] or [pd.DataFrame()]
    return pd.DataFrame([row for row, _ in found]), pd.concat(series, ignore_index=True)


def _score_clip(clips: Mapping[str, Path], bench: Bench, name: str) -> Sheet:
    clip, sheet = _Clip(name, clips[name], bench), Sheet(name)
    for colorizer in bench.colorizers:
        frames = sheet.attempt(colorizer.name, partial(clip.frames, colorizer, sheet))
        if frames is not None:
            names = {FILE: name, MODEL: colorizer.name}
            means = dict(frames.drop(columns=[_TIME, _SHOT]).mean())
            shown = [*names, _TIME, _SHOT, SKIN_ERROR, *TRUE_SKIN, *RESULT_SKIN]
            row = names | means | {DRIFT.name: drift(frames)}
            sheet.rows.append((row, frames.assign(**names)[shown]))
    return sheet


def drift(frames: pd.DataFrame) -> float:
    """The root mean square of the skin's a*b* error about its mean in each shot."""
    seen = frames.dropna(subset=list(TRUE_SKIN))
    error = seen[list(RESULT_SKIN[1:])] - seen[list(TRUE_SKIN[1:])].to_numpy()
    wander = error - error.groupby(seen[_SHOT]).transform("mean")
    df = len(seen) - seen[_SHOT].nunique()
    return float(np.sqrt((wander**2).to_numpy().sum() / df)) if df else float("nan")


class _Clip:
    def __init__(self, name: str, path: Path, bench: Bench) -> None:
        self._name, self._path, self._bench = name, path, bench
        self._digest = cache(partial(file_digest, path))
        self._shots = cache(lambda: survey(Film(path), 0, SECONDS, [], Watch(None)).shots)
        self._skin: dict[int, Any] = {}

    def frames(self, colorizer: Colorizer, sheet: Sheet) -> pd.DataFrame:
        """The scores of each scored frame, which the journal keeps as `METRIC@FRAME`."""
        bench = self._bench
        scorers = [(scorer.metric.name, scorer.version) for scorer in bench.scorers]
        key = key_of(
            self._digest(), bench.film, colorizer.identity(self._name), head_digest(), scorers
        )
        if not (scores := bench.journal.get(key)):
            bench.journal.folder.mkdir(parents=True, exist_ok=True)
            # Where a rerun finds it, if this run is killed.
            with tempfile.TemporaryDirectory(prefix=PARTIAL, dir=bench.journal.folder) as folder:
                scores = dict(self._measure(colorizer, self._colored(colorizer, Path(folder))))
            sheet.entries += [Entry(key, self._name, colorizer.name, *s) for s in scores.items()]
        stored = pd.Series(scores)
        stored.index = stored.index.str.rsplit("@", n=1, expand=True)
        return stored.unstack(0).sort_values(_TIME).rename_axis(columns=None)

    def _colored(self, colorizer: Colorizer, folder: Path) -> Path | None:
        """The colored clip, or None for a colorizer that takes one frame at a time."""
        if isinstance(colorizer, StoredResults):
            return colorizer.path(self._name)
        if not isinstance(colorizer, RunningMethod) or not colorizer.colors_film:
            return None
        gray, colored = folder / "gray.mkv", folder / "colored.mkv"
        write_gray_clip(self._path, gray, self._bench.film)
        colorize_video(gray, colored, method=colorizer.method, codec="ffv1")
        return colored

    def _measure(self, colorizer: Colorizer, colored: Path | None) -> Iterator[tuple[str, float]]:
        results = colored and scored_frames(colored, like=self._path)
        for number, seconds, picture in scored_frames(self._path):
            subject = Subject(self._name, partial(as_audited, picture), self._bench.film)
            result = Picture.of(
                _next_result(results, subject) if results else colorizer.color(subject)
            )
            if number not in self._skin:
                self._skin[number] = np.flatnonzero(subject.found_skin())
            scores = {s.metric.name: s.measure(result, subject.truth) for s in self._bench.scorers}
            scores |= skin_scores(result, subject.truth, self._skin[number])
            scores |= {_TIME: seconds, _SHOT: sum(shot.start <= number for shot in self._shots())}
            yield from ((f"{name}@{number}", float(value)) for name, value in scores.items())


def _next_result(results: Iterator[tuple[int, float, Pixels]], subject: Subject) -> Pixels:
    for _, _, pixels in results:
        return fitted_result(pixels, subject)
    raise InputError("the result has fewer frames than the original")
