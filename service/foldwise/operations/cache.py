"""Keeping recently used datasets, predictions and models in memory."""

import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")


class Cache:
    """Holds values that never change, up to a total size, and drops the least recently used.

    It says nothing of whether a thing still exists: callers look that up first.
    """

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._bytes = 0
        self._entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: str, load: Callable[[], tuple[Value, int]]) -> Value:
        """The value for `key`. On a miss, `load` gives it and its size in bytes."""
        value: Value
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                value = self._entries[key][0]
                return value
        value, size = load()
        with self._lock:
            if key not in self._entries and size <= self._max_bytes:
                self._entries[key] = value, size
                self._bytes += size
            while self._bytes > self._max_bytes:
                self._bytes -= self._entries.popitem(last=False)[1][1]
        return value

    def drop(self, key: str) -> None:
        with self._lock:
            self._bytes -= self._entries.pop(key, (None, 0))[1]
