"""Limits how many pixels the threads of a batch hold at once."""

from collections.abc import Callable
from threading import Condition

from retint.errors import AlreadyColorError, InputError
from retint.jobs.runner import stop_if_abandoned
from retint.parallel import ONE_CORE


class Room:
    """Work that needs more than all the room runs alone.

    Work so large that not one for each of the `cores` fits may use them all.
    """

    def __init__(self, pixels: int, cores: int = 1) -> None:
        self._whole = self._free = pixels
        self._cores = cores
        self._changed = Condition()

    def __reduce__(self) -> tuple[object, ...]:
        """Each worker of a cluster has a room of its own, and Dask shares out its cores."""
        return Room, (self._whole,)

    def run[Result](self, work: Callable[[], Result], pixels: int = 1) -> Result:
        """Work that fails is tried again alone.

        It may have lacked memory, and libvips keeps one error message for all threads.
        """
        try:
            return self._run(work, min(pixels, self._whole))
        except (InputError, MemoryError) as error:
            if isinstance(error, AlreadyColorError) or pixels >= self._whole:
                raise
        return self._run(work, self._whole)

    def _run[Result](self, work: Callable[[], Result], pixels: int) -> Result:
        with self._changed:
            self._changed.wait_for(lambda: self._free >= pixels)
            self._free -= pixels
        try:
            stop_if_abandoned()
            with ONE_CORE.set(ONE_CORE.get() and pixels * self._cores <= self._whole):
                return work()
        finally:
            with self._changed:
                self._free += pixels
                self._changed.notify_all()
