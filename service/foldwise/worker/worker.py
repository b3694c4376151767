"""The worker: slots that claim jobs, and one thread that keeps leases and the store in order."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from foldwise.errors import Unavailable
from foldwise.operations.service import Service
from foldwise.store import blobs, queue
from foldwise.store.signals import QUEUED
from foldwise.worker import machine
from foldwise.worker.attempt import Attempt
from foldwise.worker.children import Children
from foldwise.worker.courier import deliver_webhooks

log = logging.getLogger(__name__)

POLL_SECONDS = 2.0
"""Signals wake the slots at once. Polling is for when one is missed."""

ABANDONED_BLOB_SECONDS = 3600


@contextmanager
def run_worker(service: Service) -> Iterator[None]:
    """Work in the background during the block. At its end, running jobs go back in the queue."""
    with (
        closing(Children(machine.job_threads(service.settings))) as children,
        deliver_webhooks(service),
    ):
        worker = _Worker(service, children)
        loops = [worker.keep_house] + [worker.fill_slot] * service.settings.job_slots
        threads = [threading.Thread(target=loop, name=loop.__name__) for loop in loops]
        with service.database.signals.subscribe(QUEUED, worker.wake):
            for thread in threads:
                thread.start()
            try:
                yield
            finally:
                worker.stop()
                for thread in threads:
                    thread.join()


class _Worker:
    def __init__(self, service: Service, children: Children) -> None:
        self._service, self._database, self._children = service, service.database, children
        self._lease_seconds = service.settings.lease_seconds
        self._max_memory_mb = machine.job_memory_mb(service.settings)
        self._stopping = threading.Event()
        self._wakeups = threading.Semaphore(0)
        self._attempts: set[Attempt] = set()

    def wake(self) -> None:
        self._wakeups.release()

    def stop(self) -> None:
        self._stopping.set()
        self._wakeups.release(self._service.settings.job_slots)
        for attempt in self._attempts.copy():
            attempt.interrupted.set()

    def fill_slot(self) -> None:
        while not self._stopping.is_set():
            if not _survive(self._run_next):
                self._wakeups.acquire(timeout=POLL_SECONDS)

    def keep_house(self) -> None:
        while not self._stopping.wait(min(self._lease_seconds / 3, 5)):
            _survive(self._renew_leases)
            _survive(self._tidy)

    def _run_next(self) -> bool:
        with self._database.read() as connection:
            if not queue.any_where(connection, queue.IS_QUEUED):
                return False
        with self._database.write() as connection:
            record = queue.claim(connection, self._lease_seconds)
        if record is None:
            return False
        attempt = Attempt(self._service, record, self._max_memory_mb)
        self._attempts.add(attempt)
        if self._stopping.is_set():
            attempt.interrupted.set()
        try:
            attempt.run(self._children)
        except Exception as error:
            # Most often the child was killed. If even this write fails, the lease runs out.
            log.warning("Attempt %d at %s was lost: %r", record.attempt, record.id, error)
            with self._database.write() as connection:
                queue.recover(connection, attempt.lease.is_held)
        finally:
            self._attempts.discard(attempt)
        return True

    def _renew_leases(self) -> None:
        for attempt in self._attempts.copy():
            with self._database.write() as connection:
                if not queue.renew(connection, attempt.lease, self._lease_seconds):
                    attempt.interrupted.set()

    def _tidy(self) -> None:
        with self._database.read() as connection:
            any_expired = queue.any_where(connection, queue.HAS_EXPIRED)
        if any_expired:
            with self._database.write() as connection:
                queue.recover(connection, queue.HAS_EXPIRED)
        blobs.sweep(self._database, ABANDONED_BLOB_SECONDS)


def _survive(work: Callable[[], bool | None]) -> bool | None:
    """No fault may end a worker's thread."""
    try:
        return work()
    except Unavailable as error:
        log.warning("Waiting for the database: %s", getattr(error.__cause__, "orig", error))
    except Exception:
        log.exception("The worker met a fault, and goes on")
    return None
