"""Results that are worked out once."""

from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from core import VarsiftError

from .work import working

POLL = 0.1  # seconds


@dataclass
class _Entry:
    lock: Lock = field(default_factory=Lock)  # thirty students who ask at once wait for one answer
    done: bool = False
    value: Any = None
    refusal: str | None = None


class Cache:
    """Keeps the results that were used last. Keys are small descriptions: data is never hashed."""

    def __init__(self, size: int) -> None:
        self._size, self._lock = size, Lock()
        self._entries: OrderedDict[str, _Entry] = OrderedDict()

    def __contains__(self, key: object) -> bool:
        entry = self._entries.get(repr(key))
        return entry is not None and entry.done

    def get[T](self, key: object, work: Callable[[], T], doing: str = "") -> T:
        """`doing` names the work for the visitor, if it may be long. A refusal is remembered too."""
        name = repr(key)
        with self._lock:
            entry = self._entries[name] = self._entries.pop(name, _Entry())
            while len(self._entries) > self._size:
                self._entries.popitem(last=False)
        if not entry.done:
            with working(name, doing) as keep_in_touch:
                while not entry.lock.acquire(timeout=POLL):
                    keep_in_touch()
                try:
                    if not entry.done:
                        entry.value, entry.done = work(), True
                except VarsiftError as error:
                    entry.refusal, entry.done = str(error), True
                finally:
                    entry.lock.release()
        if entry.refusal:
            raise VarsiftError(entry.refusal)
        return entry.value


# For all visitors: only what does not depend on an upload may go here.
PUBLIC = Cache(400)
