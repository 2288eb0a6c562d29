"""Does one piece of work for each of many items, in order and in bounded memory."""

import math
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from contextvars import ContextVar
from threading import Event
from typing import Any, NamedTuple

from retint.parallel import ONE_CORE, cores, thread_pool

# Beyond this, threads would mostly wait for Python's lock.
MOST_THREADS = 24
CRASHED = "one worker after another died on it; they may lack memory"
ABANDONED: ContextVar[Callable[[], bool]] = ContextVar("abandoned", default=lambda: False)


def abandoned() -> bool:
    """Whether nobody waits any more for the job on this thread."""
    return ABANDONED.get()()


def stop_if_abandoned() -> None:
    if abandoned():
        raise CancelledError


class Started(NamedTuple):
    is_done: Callable[[], bool]
    result: Callable[[], Any]
    weight: float = 1


class Runner:
    """Runs jobs on threads. A `remote` runner pickles the work, its items and its results."""

    remote = False
    jobs_ahead = 128

    def map[Item, Result](
        self,
        work: Callable[[Item], Result],
        items: Iterable[Item],
        *,
        at_once: int = MOST_THREADS,
        known: Callable[[Item], Result | None] = lambda _: None,
        crashed: Callable[[Item], Result] | None = None,
    ) -> Generator[Result]:
        """Yield each item's result. Closing this starts no more jobs.

        This machine runs at most `at_once` jobs, and a single one on the caller's thread. An item
        whose result is `known` needs no job. `crashed` gives the result for an item on which one
        worker after another dies.
        """
        pending: deque[Started] = deque()
        load = 0.0
        with self._starter(work, at_once, crashed) as start:
            for item in items:
                result = known(item)
                pending.append(start(item) if result is None else _finished(result))
                load += pending[-1].weight
                while pending and (load >= self.jobs_ahead or pending[0].is_done()):
                    load -= pending[0].weight
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()

    @contextmanager
    def _starter[Item, Result](
        self, work: Callable[[Item], Result], at_once: int, crashed: Callable[[Item], Result] | None
    ) -> Iterator[Callable[[Item], Started]]:
        if at_once == 1:
            yield lambda item: _finished(work(item))
            return
        # Half as many again as the cores, for the jobs that wait on the disk.
        threads, closed = min(at_once, math.ceil(1.5 * cores())), Event()

        def job(item: Item) -> Result:
            with ONE_CORE.set(threads >= cores()), ABANDONED.set(closed.is_set):
                return work(item)

        def start(item: Item) -> Started:
            future = pool.submit(job, item)
            return Started(future.done, future.result)

        with thread_pool(threads) as pool:
            try:
                yield start
            finally:
                closed.set()


def _finished(result: object) -> Started:
    """It counts for little, so that a few new files among many old ones still fill the cores."""
    return Started(lambda: True, lambda: result, 1 / 64)
