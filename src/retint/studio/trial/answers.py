"""The judges' answers: one line of JSON each, on disk before the next pair is shown."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

from retint.errors import InputError
from retint.project.fields import flag, record, text, whole

FILE, VERSION = "trial-answers.jsonl", 1


@dataclass(frozen=True)
class Answer:
    """`fooled` says that the judge took the colorized picture for the real one."""

    judge: str
    picture: str
    method: str
    practice: bool
    fake_first: bool
    fooled: bool
    milliseconds: int
    time: str
    version: int = VERSION


_read = record(
    Answer,
    *("judge", "picture", "method", "practice", "fake_first", "fooled", "milliseconds", "time"),
    judge=text,
    picture=text,
    method=text,
    practice=flag,
    fake_first=flag,
    fooled=flag,
    milliseconds=whole(2**50),
    time=text,
    version=whole(VERSION),
)


class Answers:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        # Opened now, so that a folder that cannot be written fails before anyone has judged.
        with self.path.open("ab+") as file:
            file.seek(0)
            content = file.read()
            self.all = [
                answer
                for number, line in enumerate(content.splitlines(), 1)
                if (answer := self._parse(line, number))
            ]
            if content and not content.endswith(b"\n"):
                file.write(b"\n")

    def add(self, answer: Answer) -> None:
        with self.path.open("a", encoding="ascii") as file:
            print(json.dumps(asdict(answer)), file=file, flush=True)
            os.fsync(file.fileno())
        self.all.append(answer)

    def _parse(self, line: bytes, number: int) -> Answer | None:
        place = f"{self.path}, line {number}"
        if not line.strip():
            return None
        try:
            return _read(json.loads(line), place)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{place} is not a whole answer; mend or delete it") from error
