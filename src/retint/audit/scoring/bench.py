"""Scores every colorizer on every picture. A failure costs only its own scores."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retint.audit.data.folders import Folder
from retint.audit.metrics.choice import Scorer
from retint.audit.metrics.picture import Picture
from retint.audit.metrics.skin import SKIN_COLUMNS, skin_scores
from retint.audit.names import FILE, MODEL
from retint.audit.scoring.colorizers import Colorizer
from retint.audit.scoring.journal import Entry, Journal, key_of
from retint.audit.scoring.subject import Subject
from retint.audit.skin.masks import Mask, head_digest, stored_mask
from retint.color.film import Film
from retint.color.pixels import Pixels
from retint.errors import InputError, RetintError, describe
from retint.jobs.runner import CRASHED, Runner
from retint.media.files import file_digest
from retint.parallel import Progress, cores

SKIN_STEP = "skin"


class Failure(NamedTuple):
    picture: str
    step: str
    cause: str

    @classmethod
    def of(cls, picture: str, step: str, error: Exception) -> Failure:
        if isinstance(error, RetintError | OSError | MemoryError):
            return cls(picture, step, describe(error))
        return cls(picture, step, " ".join(f"{type(error).__name__}: {error}".split()))


@dataclass
class Sheet:
    """What one job found: its `rows`, the scores that are new to the journal, and what failed."""

    picture: str
    rows: list[Any] = field(default_factory=list)
    entries: list[Entry] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @classmethod
    def of_crash(cls, picture: str) -> Sheet:
        return cls(picture, failures=[Failure(picture, "scoring", CRASHED)])

    def attempt(self, step: str, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Exception as error:  # Methods and metrics are other people's code.
            self.failures.append(Failure.of(self.picture, step, error))
            return None


@dataclass
class Bench:
    """`digests` names the pictures to score, and `read` gives their pixels."""

    digests: Mapping[str, str]
    read: Callable[[str], Pixels]
    colorizers: Sequence[Colorizer]
    scorers: Sequence[Scorer]
    film: Film
    masks: Folder | None
    journal: Journal
    failures: list[Failure] = field(default_factory=list)

    def run(self, runner: Runner, show: Progress) -> pd.DataFrame:
        """One row for each picture and colorizer that has scores."""
        rows = self.collect(runner, self._score, self.digests, partial(show, "Scoring"), cores())
        metrics = [scorer.metric.name for scorer in self.scorers]
        return pd.DataFrame(rows, columns=[FILE, MODEL, *metrics, *SKIN_COLUMNS]).astype(
            dict.fromkeys([*metrics, *SKIN_COLUMNS], float)
        )

    def collect(
        self,
        runner: Runner,
        job: Callable[[str], Sheet],
        names: Collection[str],
        show: Callable[[float, float], None],
        at_once: int,
    ) -> list[Any]:
        """The rows of every name's sheet. Only here is the journal written, never by a job."""
        rows = []
        sheets = runner.map(job, names, at_once=at_once, crashed=Sheet.of_crash)
        try:
            for done, sheet in enumerate(sheets, 1):
                rows += sheet.rows
                self.failures += sheet.failures
                self.journal.add(sheet.entries)
                show(done, len(names))
        finally:
            sheets.close()
            self.journal.save()
        return rows

    def subject(self, name: str) -> Subject:
        return Subject(name, partial(self.read, name), self.film)

    def mask(self, subject: Subject) -> Mask:
        if self.masks is None:
            return subject.found_skin()
        if path := self.masks.counterpart(subject.name):
            return stored_mask(path, subject.rgb.shape)
        raise InputError("there is no mask for it")

    def mask_identity(self, name: str) -> str:
        if self.masks is None:
            return head_digest()
        path = self.masks.counterpart(name)
        return file_digest(path) if path else "none"

    def key(self, name: str, colorizer: Colorizer) -> str:
        return key_of(self.digests[name], self.film, colorizer.identity(name))

    def _score(self, name: str) -> Sheet:
        subject, sheet = self.subject(name), Sheet(name)
        places = cache(partial(sheet.attempt, SKIN_STEP, lambda: self._places(subject)))
        for colorizer in self.colorizers:
            sheet.attempt(colorizer.name, partial(self._add_row, sheet, subject, colorizer, places))
        return sheet

    def _places(self, subject: Subject) -> Any:
        return np.flatnonzero(self.mask(subject))

    def _add_row(
        self, sheet: Sheet, subject: Subject, colorizer: Colorizer, places: Callable[[], Any]
    ) -> None:
        name, key = subject.name, self.key(subject.name, colorizer)
        keys = {scorer.metric.name: key_of(key, scorer.version) for scorer in self.scorers}
        keys |= dict.fromkeys(SKIN_COLUMNS, key_of(key, self.mask_identity(name)))
        scores = {metric: self.journal.get(keys[metric]).get(metric) for metric in keys}
        if lacking := {metric for metric, score in scores.items() if score is None}:
            result, new = Picture.of(colorizer.color(subject)), {}
            for scorer in self.scorers:
                if (metric := scorer.metric.name) in lacking:
                    measure = partial(scorer.measure, result, subject.truth)
                    new[metric] = sheet.attempt(f"{metric} of {colorizer.name}", measure)
            if not lacking.isdisjoint(SKIN_COLUMNS) and places() is not None:
                new |= skin_scores(result, subject.truth, places())
            scores |= new
            sheet.entries += [
                Entry(keys[metric], name, colorizer.name, metric, score)
                for metric, score in new.items()
                if score is not None
            ]
        sheet.rows.append({FILE: name, MODEL: colorizer.name} | scores)
