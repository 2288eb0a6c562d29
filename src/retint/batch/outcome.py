"""What became of each file of a batch."""

import errno
import os
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from retint.batch.plan import Job
from retint.errors import AlreadyColorError, InputError, describe
from retint.media.files import PARTIAL

# By their words, since libvips passes on no error number.
_FULL = [os.strerror(number).lower() for number in (errno.ENOSPC, errno.EDQUOT)]


class Status(StrEnum):
    COLORED = "colored"
    CURRENT = "up to date"
    SKIPPED = "already in color"
    FAILED = "failed"


@dataclass(frozen=True)
class Outcome:
    """What became of a file, or of one `page` of several. `notes` say what was not kept."""

    subject: str
    status: Status
    outputs: tuple[Path, ...] = ()
    cause: str = ""
    notes: tuple[str, ...] = ()
    page: int | None = None

    @property
    def disk_is_full(self) -> bool:
        return self.status is Status.FAILED and any(text in self.cause.lower() for text in _FULL)


def stopped_by(
    error: InputError | OSError | MemoryError, subject: str, job: Job, page: int | None = None
) -> Outcome:
    cause = describe(error)
    if isinstance(error, OSError) and error.filename != str(job.source):
        # Such as a model's missing file. Outputs are written under unfinished names.
        is_other = isinstance(error, FileNotFoundError) and PARTIAL not in str(error.filename)
        cause = f"{error.filename}: {cause}" if is_other else f"cannot write {job.target}: {cause}"
    status = Status.SKIPPED if isinstance(error, AlreadyColorError) else Status.FAILED
    return Outcome(subject, status, cause=cause, page=page)
