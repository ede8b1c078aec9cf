"""Loaded models, kept within a bound on their size."""

from collections import OrderedDict
from collections.abc import Callable
from threading import Lock
from typing import Generic, TypeVar
from weakref import WeakValueDictionary

Key = TypeVar("Key")
Value = TypeVar("Value")


class Cache(Generic[Key, Value]):
    """The least recently used go first. The newest entry stays whatever its size."""

    def __init__(self, capacity: int, size_of: Callable[[Value], int]) -> None:
        self._capacity, self._size_of = capacity, size_of
        self._entries: OrderedDict[Key, tuple[Value, int]] = OrderedDict()
        self._loading: WeakValueDictionary[Key, Lock] = WeakValueDictionary()
        self._lock = Lock()
        self.size = 0

    def peek(self, key: Key) -> Value | None:
        with self._lock:
            if key not in self._entries:
                return None
            self._entries.move_to_end(key)
            return self._entries[key][0]

    def get(self, key: Key, load: Callable[[Key], Value]) -> Value:
        """Threads that want the same key share one `load`."""
        with self._lock:
            loading = self._loading.setdefault(key, Lock())
        with loading:
            if (value := self.peek(key)) is None:
                self._add(key, value := load(key))
            return value

    def _add(self, key: Key, value: Value) -> None:
        with self._lock:
            self._entries[key] = value, self._size_of(value)
            self.size += self._entries[key][1]
            while self.size > self._capacity and len(self._entries) > 1:
                self.size -= self._entries.popitem(last=False)[1][1]

    def drop(self, matches: Callable[[Key], bool]) -> None:
        with self._lock:
            for key in list(filter(matches, self._entries)):
                self.size -= self._entries.pop(key)[1]
