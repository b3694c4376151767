"""Waking whoever waits for a change. A signal is a hint: every waiter also polls, slowly."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

QUEUED = "queued"
"""The topic for new work. A job's id is the topic for its end."""
DUE = "due"
"""The topic for a webhook that is to be sent."""
NAMES = "names"
"""The topic for an alias that has moved or gone, and for a deleted model."""
KEYS = "keys"
"""The topic for a key that is new or revoked."""


class Signals:
    """Topics and their subscribers, within one process."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._subscribers: dict[str, list[Callable[[], object]]] = {}

    @contextmanager
    def subscribe(self, topic: str, wake: Callable[[], object]) -> Iterator[None]:
        """Have `wake` called, from any thread, at each signal. It must not block."""
        with self._lock:
            self._subscribers.setdefault(topic, []).append(wake)
        try:
            yield
        finally:
            with self._lock:
                self._subscribers[topic].remove(wake)
                if not self._subscribers[topic]:
                    del self._subscribers[topic]

    def send(self, topic: str) -> None:
        with self._lock:
            for wake in self._subscribers.get(topic, ()):
                wake()
