"""Remembers the last few results of slow steps, since a studio repaints at every click."""

from collections.abc import Callable, Hashable
from threading import Lock
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Recent(Generic[Value]):
    """Like `functools.lru_cache`, for work whose arguments are arrays and so cannot be its key."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], Value]) -> Value:
        with self._lock:
            self._values[key] = self._values.pop(key) if key in self._values else make()
            if len(self._values) > self._size:
                del self._values[next(iter(self._values))]
            return self._values[key]
