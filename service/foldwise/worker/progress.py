"""Inside the child: how far its work has come, told without flooding the pipe."""

import threading
import time
from collections.abc import Callable

from foldwise.worker.child import COMPILING, WAITING, Update

QUIET_SECONDS = 0.05
"""Between reports of steps. A step can be far quicker than its report."""


class Progress:
    """Takes news from any thread. A change of stage is always sent."""

    def __init__(self, send: Callable[[Update], None], stage: str) -> None:
        self._send = send
        self._lock = threading.Lock()
        self._done = 0
        self._is_compiling = False
        self._on_cluster: tuple[str, str | None] = stage, None
        self._quiet_until = 0.0
        self._tell()

    @property
    def is_waiting(self) -> bool:
        return self._on_cluster[0] == WAITING

    def advance(self, n_steps: int) -> None:
        with self._lock:
            is_news = not self._done or time.monotonic() > self._quiet_until
            self._done += n_steps
            if is_news:
                self._tell()

    def on_compiling(self, is_compiling: bool) -> None:
        with self._lock:
            self._is_compiling = is_compiling
            self._tell()

    def on_cluster(self, stage: str, reason: str | None = None) -> None:
        """What the job's folds are doing on other machines, and why if they wait."""
        with self._lock:
            if (stage, reason) != self._on_cluster:
                self._on_cluster = stage, reason
                self._tell()

    def _tell(self) -> None:
        stage, reason = self._on_cluster
        if self._is_compiling and stage != WAITING:
            stage = COMPILING
        self._quiet_until = time.monotonic() + QUIET_SECONDS
        self._send(Update(self._done, stage, reason))
