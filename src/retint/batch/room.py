"""Limits how many pixels the threads of a batch hold at once."""

from collections.abc import Callable
from concurrent.futures import CancelledError
from threading import Condition
from typing import TypeVar

from retint.errors import AlreadyColorError, InputError

Result = TypeVar("Result")


class Room:
    """Work that needs more than all the room runs alone."""

    def __init__(self, pixels: int) -> None:
        self._whole = self._free = pixels
        self._changed = Condition()
        self._closed = False

    def run(self, work: Callable[[], Result], pixels: int = 1) -> Result:
        """Work that fails is tried again alone.

        It may have lacked memory, and libvips keeps one error message for all threads.
        """
        try:
            return self._run(work, min(pixels, self._whole))
        except (InputError, MemoryError) as error:
            if isinstance(error, AlreadyColorError) or pixels >= self._whole:
                raise
        return self._run(work, self._whole)

    def close(self) -> None:
        """Let no more work in."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _run(self, work: Callable[[], Result], pixels: int) -> Result:
        with self._changed:
            self._changed.wait_for(lambda: self._closed or self._free >= pixels)
            if self._closed:
                raise CancelledError
            self._free -= pixels
        try:
            return work()
        finally:
            with self._changed:
                self._free += pixels
                self._changed.notify_all()
