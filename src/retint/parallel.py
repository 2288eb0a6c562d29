"""Shares the cores among threads."""

import ctypes
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context

import cv2

# Hears the stage, how much of it is done, and its total.
Progress = Callable[[str, float, float], None]

# Set for a job that runs beside enough others to fill the cores.
ONE_CORE = ContextVar("one core", default=False)


class Pool(ThreadPoolExecutor):
    """Runs each call in its caller's context, which holds the device and the share of cores."""

    def submit[**Arguments, Result](
        self, fn: Callable[Arguments, Result], /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Future[Result]:
        context = copy_context()
        return super().submit(lambda: context.run(fn, *args, **kwargs))


def silent(stage: str, done: float, total: float) -> None:
    """The progress that nobody hears."""


def cores() -> int:
    """How many cores the work on this thread may use."""
    return 1 if ONE_CORE.get() else cv2.getNumberOfCPUs()


def spread[Item, Result](work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Like `map`, on the cores that this thread may use."""
    if cores() == 1:
        return list(map(work, items))
    with thread_pool(cores()) as pool:
        return list(pool.map(work, items))


def workers(most: int) -> int:
    """One more than the cores, for the one that waits on the disk."""
    return min(cv2.getNumberOfCPUs() + 1, most)


def ahead[Item](items: Iterator[Item], count: int = 1) -> Generator[Item]:
    """Draw `items` on another thread, up to `count` before they are asked for."""
    with thread_pool(1) as pool:
        pending = deque(pool.submit(next, items, None) for _ in range(count))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(next, items, None))
            yield item


def release_memory() -> None:
    """Hand freed memory back. The GNU C library keeps each thread's for that thread alone."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)


@contextmanager
def thread_pool(count: int) -> Iterator[Pool]:
    """A pool that drops its queue on the way out, so that an interruption does not wait."""
    pool = Pool(count)
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)
