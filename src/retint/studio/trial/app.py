"""The trial's server. It alone knows which picture of a pair is real."""

import random
import secrets
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from threading import Lock
from typing import Any

from fastapi import FastAPI, Response

from retint.errors import InputError
from retint.project.fields import Reader, record, whole
from retint.studio.trial.answers import Answer, Answers
from retint.studio.trial.pairs import Pairs
from retint.studio.trial.rates import fooling_rates
from retint.studio.web import Body, guarded_app

MOST_PRACTICE, MOST_COUNTED = 10, 40
SHOWN_MILLISECONDS = 1000

read_choice: Reader[dict[str, int]] = record(
    dict, "real", "milliseconds", "round", real=whole(1), milliseconds=whole(2**50), round=whole(99)
)


@dataclass(frozen=True)
class Round:
    picture: str
    method: str
    fake_first: bool
    sheet: bytes


@dataclass
class Sitting:
    """One judge's rounds. `pictures` are those not shown yet, since each is shown only once."""

    pictures: list[str]
    practice: int
    total: int
    done: int = 0
    current: Round | None = None
    methods: Counter[str] = field(default_factory=Counter)


class Trial:
    """`complain` hears of pictures that have to be left out."""

    def __init__(self, folder: Path, complain: Callable[[str], None] = lambda _: None) -> None:
        self._pairs, self._complain = Pairs(folder), complain
        self._pictures = sorted({name for files in self._pairs.results.values() for name in files})
        if len(self._pictures) < 2:
            raise InputError(f"{folder} has one pair; a trial needs at least two")
        self.answers = Answers(folder)
        self._sittings: dict[str, Sitting] = {}
        self._random, self._lock = random.SystemRandom(), Lock()

    @property
    def lengths(self) -> tuple[int, int]:
        """The count of practice rounds, and of all rounds."""
        practice = min(MOST_PRACTICE, max(1, len(self._pictures) // 5))
        return practice, min(len(self._pictures), practice + MOST_COUNTED)

    def begin(self) -> str:
        judge = secrets.token_hex(8)
        order = self._random.sample(self._pictures, len(self._pictures))
        self._sittings[judge] = Sitting(order, *self.lengths)
        return judge

    def sitting(self, judge: str) -> Sitting:
        """With its current round ready, or None there if it is over."""
        if not (sitting := self._sittings.get(judge)):
            raise InputError("the trial was restarted; your answers so far are saved")
        with self._lock:
            while not sitting.current and sitting.done < sitting.total:
                sitting.current = self._draw(sitting)
                sitting.total = min(
                    sitting.total, sitting.done + len(sitting.pictures) + bool(sitting.current)
                )
        return sitting

    def answer(self, judge: str, number: int, real: int, milliseconds: int) -> bool | None:
        """`real` is 0 for the first picture. Says whether that was right, in practice only."""
        sitting = self.sitting(judge)
        with self._lock:
            if not (shown := sitting.current) or number != sitting.done:
                raise InputError("that pair has been answered already")
            practice, fooled = number < sitting.practice, (real == 0) == shown.fake_first
            now = datetime.now(UTC).isoformat(timespec="seconds")
            facts = practice, shown.fake_first, fooled, milliseconds, now
            self.answers.add(Answer(judge, shown.picture, shown.method, *facts))
            sitting.done, sitting.current = number + 1, None
            if sitting.done == sitting.practice:
                sitting.methods.clear()
        return not fooled if practice else None

    def summary(self) -> Iterator[str]:
        for rate in fooling_rates(self.answers.all):
            yield (
                f"{rate.method}: taken for real in {rate.rate:.1%} of {rate.answers} answers "
                f"(95% interval {rate.low:.1%} to {rate.high:.1%}; judges: {rate.judges})"
            )
        yield f"The answers are in {self.answers.path}"

    def _draw(self, sitting: Sitting) -> Round | None:
        """The next picture, by the method that this judge has seen least."""
        picture = sitting.pictures.pop()
        methods = [name for name, files in self._pairs.results.items() if picture in files]
        method = min(methods, key=lambda name: (sitting.methods[name], self._random.random()))
        fake_first = self._random.random() < 0.5
        try:
            sheet = self._pairs.sheet(picture, method, fake_first=fake_first)
        except InputError as error:
            self._complain(f"left out: {error}")
            return None
        sitting.methods[method] += 1
        return Round(picture, method, fake_first, sheet)


def trial_app(trial: Trial) -> FastAPI:
    app = guarded_app("trial.html")

    @app.get("/api/trial")
    def about() -> dict[str, int]:
        practice, total = trial.lengths
        return {"practice": practice, "total": total, "milliseconds": SHOWN_MILLISECONDS}

    @app.post("/api/judges")
    def begin() -> dict[str, str]:
        return {"id": trial.begin()}

    @app.get("/api/judges/{judge}")
    def progress(judge: str) -> dict[str, int]:
        sitting = trial.sitting(judge)
        return {"round": sitting.done, "practice": sitting.practice, "total": sitting.total}

    @app.get("/api/judges/{judge}/pair")
    def pair(judge: str) -> Response:
        if not (shown := trial.sitting(judge).current):
            raise InputError("this trial is over")
        return Response(shown.sheet, media_type="image/png")

    @app.post("/api/judges/{judge}/answers")
    def answer(judge: str, body: Body) -> dict[str, bool | None]:
        sent = read_choice(body, "the answer")
        return {"right": trial.answer(judge, sent["round"], sent["real"], sent["milliseconds"])}

    @app.get("/api/rates")
    def rates() -> list[dict[str, Any]]:
        return [asdict(rate) for rate in fooling_rates(trial.answers.all)]

    return app
