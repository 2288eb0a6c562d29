"""What became of each file of a batch."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from retint.batch.plan import Job
from retint.errors import AlreadyColorError, InputError, describe


class Status(StrEnum):
    COLORED = "colored"
    CURRENT = "up to date"
    SKIPPED = "already in color"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """What became of a file, or of one of its pages. `notes` say what was not kept as it was."""

    subject: str
    status: Status
    written: tuple[Path, ...] = ()
    cause: str = ""
    notes: tuple[str, ...] = ()


def stopped_by(error: InputError | OSError | MemoryError, subject: str, job: Job) -> Outcome:
    cause = describe(error)
    if isinstance(error, AlreadyColorError):
        return Outcome(subject, Status.SKIPPED, cause=cause)
    if isinstance(error, OSError) and error.filename != str(job.source):
        cause = f"cannot write {job.target}: {cause}"
    return Outcome(subject, Status.FAILED, cause=cause)
