"""Tells a caller how far the work is, and lets it stop the work."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

from retint.errors import RetintError
from retint.parallel import Progress


class CancelledError(RetintError):
    """The caller stopped the work. What was done is kept for the next run."""

    def __init__(self) -> None:
        super().__init__("stopped; the same call goes on from here")


@dataclass
class Watch:
    progress: Progress | None = None
    cancel: Callable[[], bool] | None = None
    _stopping: bool = False

    def check(self) -> None:
        if self._stopping or (self.cancel and self.cancel()):
            raise CancelledError

    def show(self, stage: str, done: float, total: float) -> None:
        if self.progress:
            self.progress(stage, done, total)
        self.check()

    def steps(self, stage: str, total: int, done: int = 0) -> Callable[[], None]:
        """A function to call after each step."""
        numbers = count(done + 1)
        return lambda: self.show(stage, next(numbers), total)

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        """If the block fails or is interrupted, other threads stop at their next check."""
        try:
            yield
        except BaseException:
            self._stopping = True
            raise
