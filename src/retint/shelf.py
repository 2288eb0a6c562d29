"""Keeps the last few results of slow steps, within a count and a weight."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from threading import Lock


@dataclass
class _Slot[Value]:
    value: Value | None = None
    making: Lock = field(default_factory=Lock)


class Shelf[Value]:
    """A value is made once however many threads ask, and making it holds up no other key.

    The latest value stays whatever it weighs.
    """

    def __init__(
        self, count: int, weigh: Callable[[Value], int] = lambda _: 0, heaviest: int = 0
    ) -> None:
        self._count, self._weigh, self._heaviest = count, weigh, heaviest
        self._slots: dict[Hashable, _Slot[Value]] = {}
        self._lock = Lock()

    def get(self, key: Hashable, make: Callable[[], Value], *, keep: bool = True) -> Value:
        """Without `keep`, a new value pushes no other off the shelf."""
        with self._lock:
            slot = self._slots.get(key) or _Slot()
            if keep:
                self._slots.pop(key, None)
                self._slots[key] = slot
        with slot.making:
            if slot.value is None:
                try:
                    slot.value = make()
                finally:
                    self._trim()
            return slot.value

    def _trim(self) -> None:
        with self._lock:
            slots = self._slots
            while len(slots) > 1 and (len(slots) > self._count or self._weight() > self._heaviest):
                del slots[next(iter(slots))]

    def _weight(self) -> int:
        return sum(self._weigh(s.value) for s in self._slots.values() if s.value is not None)
