"""All that is asked of the Dask worker that this process is."""

import logging
from typing import Any

from distributed.core import Status
from distributed.utils import sync

from foldwise.worker.remote.messages import TOPIC, Pulse

log = logging.getLogger("distributed.worker.foldwise")  # Under Dask's, which has a handler.

ASK_SECONDS = 10


class Station:
    """For use from any thread but Dask's event loop."""

    def __init__(self, worker: Any) -> None:
        self._worker = worker
        self.address: str = worker.address
        self.n_threads: int = worker.state.nthreads
        self.memory_bytes: int | None = worker.memory_manager.memory_limit

    @property
    def is_closing(self) -> bool:
        return self._worker.status in (Status.closing, Status.closed, Status.failed)

    def wants(self, key: str) -> bool:
        """Whether anyone still waits for a running task. Dask only marks one that is cancelled."""
        task = self._worker.state.tasks.get(key)
        return not self.is_closing and task is not None and task.state != "cancelled"

    def fetch(self, key: str) -> bytes | None:
        """Scattered bytes, unless they are lost.

        They are no dependency of the tasks: Dask would then keep the tasks near them, and drop
        copies that it takes for spare, only to send them again.
        """
        data = self._worker.data.get(key)
        if data is None:
            answer = sync(self._worker.loop, self._worker.scheduler.gather, keys=[key])
            data = answer.get("data", {}).get(key)
        if data is not None:
            log.info("Took a job's tables: %d bytes", len(data))
        return None if data is None else bytes(data)

    def forgotten(self, keys: list[str]) -> set[str]:
        """Those that the cluster no longer holds. None is, while the scheduler does not answer."""
        who_has = self._worker.scheduler.who_has
        try:
            holders = sync(self._worker.loop, who_has, keys=keys, callback_timeout=ASK_SECONDS)
        except OSError:
            return set()
        return {key for key in keys if not holders[key]}

    def publish(self, pulse: Pulse) -> None:
        self._worker.log_event(TOPIC, list(pulse))
