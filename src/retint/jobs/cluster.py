"""Runs jobs on the workers of a Dask scheduler, which share this machine's storage."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any
from weakref import WeakSet

from distributed import Client, Future, KilledWorker

from retint.errors import InputError, RetintError, UsageError
from retint.jobs.parcel import Terms, edition, pack
from retint.jobs.runner import CRASHED, Runner, Started, stop_if_abandoned
from retint.media.files import partial_path
from retint.methods.cache import announce
from retint.methods.device import device_name

CONNECT_SECONDS, WORKERLESS_SECONDS = 5, 60
_POLL_SECONDS, _FETCH_SECONDS = 0.5, 30
# More would be no surer a sign that a worker has the storage.
_INPUTS_CHECKED = 10


@contextmanager
def open_cluster(
    address: str, device: str | None, inputs: Sequence[Path], output: Path
) -> Iterator[Cluster]:
    device = device_name(device)
    with ExitStack() as stack:
        stack.enter_context(_hushed())
        client = stack.enter_context(_connect(address))
        # A worker with a folder of its own at that path would keep the results to itself.
        witness = partial_path(output)
        witness.parent.mkdir(parents=True, exist_ok=True)
        stack.callback(witness.unlink, missing_ok=True)
        witness.touch()
        seen = tuple(str(path.absolute()) for path in inputs[:_INPUTS_CHECKED] if path.exists())
        yield Cluster(client, address, Terms(edition(), device, seen, str(witness.absolute())))


class Cluster(Runner):
    remote = True
    jobs_ahead = 2048

    def __init__(self, client: Client, address: str, terms: Terms) -> None:
        self._client, self._address, self._terms = client, address, terms
        self._workerless_since: float | None = None

    @contextmanager
    def _starter[Item, Result](
        self, work: Callable[[Item], Result], at_once: int, crashed: Callable[[Item], Result] | None
    ) -> Iterator[Callable[[Item], Started]]:
        # Plain values, and a function that travels as code: the scheduler needs no Retint.
        def job(*packed: Any) -> Any:
            return import_module("retint.jobs.worker").perform(*packed)

        # Scattered data dies with its worker, but a task's result is made again.
        parcel = self._client.submit(bytes, pack(work), pure=False)
        futures: WeakSet[Future] = WeakSet()

        def start(item: Item) -> Started:
            future = self._client.submit(job, tuple(self._terms), parcel, pack(item), pure=False)
            futures.add(future)
            return Started(future.done, partial(result, future, item))

        def result(future: Future, item: Item) -> Any:
            with suppress(KilledWorker):
                return self._result(future)
            # Dask also blames the jobs that only waited on the workers that died.
            future.retry()
            try:
                return self._result(future)
            except KilledWorker:
                if crashed is None:
                    name = f"{item}: " if isinstance(item, str) else ""
                    raise InputError(name + CRASHED) from None
                return crashed(item)

        try:
            yield start
        finally:
            for future in (*futures, parcel):
                future.release()

    def _result(self, future: Future) -> Any:
        while True:
            stop_if_abandoned()
            try:
                return future.result(_FETCH_SECONDS if future.done() else _POLL_SECONDS)
            except TimeoutError:
                if future.status == "error":
                    future.result()
            except ModuleNotFoundError as error:
                raise UsageError(
                    f"a worker lacks {error.name}; install there what is installed here"
                ) from error
            except CancelledError as error:
                raise self._stopped("is gone") from error
            self._expect_workers()

    def _expect_workers(self) -> None:
        try:
            workers = self._client.nthreads()
        except (OSError, RuntimeError) as error:
            raise self._stopped("is gone") from error
        since = self._workerless_since
        self._workerless_since = None if workers else since or time.monotonic()
        if not (workers or since):
            announce(f"Waiting for a worker: dask worker {self._address}")
        elif not workers and since and time.monotonic() - since > WORKERLESS_SECONDS:
            raise self._stopped("has no workers")

    def _stopped(self, why: str) -> RetintError:
        return RetintError(
            f"the scheduler at {self._address} {why}; the same command goes on from here"
        )


def _connect(address: str) -> Client:
    try:
        # Given no address, Dask would start a cluster of its own.
        if not address.rpartition(":")[2].rstrip("/").isdigit():
            raise ValueError("it has no port")
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (ValueError, TypeError, RuntimeError) as error:
        raise UsageError(
            f"cannot use {address!r} as a scheduler's address, such as tcp://HOST:8786: {error}"
        ) from error
    except OSError as error:
        raise UsageError(
            f"no Dask scheduler answers at {address}; `dask scheduler` starts one"
        ) from error


@contextmanager
def _hushed() -> Iterator[None]:
    """Dask logs a traceback for each fault that Retint reports in a line."""
    log = logging.getLogger("distributed")
    level = log.level
    log.setLevel(logging.CRITICAL + 1)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            yield
    finally:
        log.setLevel(level)
