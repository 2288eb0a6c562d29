"""Scores every colorizer on every picture. A failure costs only its own scores."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from retint.audit.data.folders import Folder
from retint.audit.data.sample import Show
from retint.audit.metrics.choice import Scorer
from retint.audit.metrics.picture import Picture
from retint.audit.metrics.skin import SKIN_COLUMNS, skin_scores
from retint.audit.names import FILE, MODEL
from retint.audit.scoring.colorizers import Colorizer
from retint.audit.scoring.journal import Journal, key_of
from retint.audit.scoring.subject import Subject
from retint.audit.skin.masks import Mask, head_digest, stored_mask
from retint.color.film import Film
from retint.color.pixels import Pixels
from retint.errors import InputError, RetintError, describe
from retint.media.files import file_digest

SKIN_STEP = "skin"


class Failure(NamedTuple):
    picture: str
    step: str
    cause: str

    @classmethod
    def of(cls, picture: str, step: str, error: Exception) -> "Failure":
        if isinstance(error, RetintError | OSError | MemoryError):
            return cls(picture, step, describe(error))
        return cls(picture, step, " ".join(f"{type(error).__name__}: {error}".split()))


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

    def run(self, pool: Executor, show: Show) -> pd.DataFrame:
        """One row for each picture and colorizer that has scores."""
        rows = []
        try:
            for done, found in enumerate(pool.map(self._score, self.digests), 1):
                rows += found
                self.journal.save(if_due=True)
                show("Scoring", done, len(self.digests))
        finally:
            self.journal.save()
        metrics = [scorer.metric.name for scorer in self.scorers]
        return pd.DataFrame(rows, columns=[FILE, MODEL, *metrics, *SKIN_COLUMNS]).astype(
            dict.fromkeys([*metrics, *SKIN_COLUMNS], float)
        )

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

    def _score(self, name: str) -> list[dict[str, Any]]:
        subject = self.subject(name)
        places = cache(partial(self.attempt, name, SKIN_STEP, lambda: self._places(subject)))
        rows = (
            self.attempt(name, colorizer.name, partial(self._row, subject, colorizer, places))
            for colorizer in self.colorizers
        )
        return [row for row in rows if row]

    def _places(self, subject: Subject) -> Any:
        return np.flatnonzero(self.mask(subject))

    def _row(
        self, subject: Subject, colorizer: Colorizer, places: Callable[[], Any]
    ) -> dict[str, Any]:
        name, key = subject.name, self.key(subject.name, colorizer)
        skin_key = key_of(key, self.mask_identity(name))
        keys = {scorer.metric.name: key_of(key, scorer.version) for scorer in self.scorers}
        keys |= dict.fromkeys(SKIN_COLUMNS, skin_key)
        lacking = {metric for metric in keys if metric not in self.journal.get(keys[metric])}
        if lacking:
            result = Picture.of(colorizer.color(subject))
            for scorer in self.scorers:
                if (metric := scorer.metric.name) in lacking:
                    measure = partial(scorer.measure, result, subject.truth)
                    score = self.attempt(name, f"{metric} of {colorizer.name}", measure)
                    if score is not None:
                        self.journal.put(keys[metric], name, colorizer.name, {metric: score})
            if not lacking.isdisjoint(SKIN_COLUMNS) and places() is not None:
                skin = skin_scores(result, subject.truth, places())
                self.journal.put(skin_key, name, colorizer.name, skin)
        scores = {metric: self.journal.get(keys[metric]).get(metric) for metric in keys}
        return {FILE: name, MODEL: colorizer.name} | scores

    def attempt(self, picture: str, step: str, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Exception as error:  # Methods and metrics are other people's code.
            self.failures.append(Failure.of(picture, step, error))
            return None
