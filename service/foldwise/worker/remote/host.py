"""On a Dask worker: the supervisor of the child that holds one job's rows."""

import threading
import time
import uuid
from contextlib import suppress
from queue import Empty, SimpleQueue

from foldwise.worker.child import TRAINING, Update
from foldwise.worker.children import WATCH_SECONDS, Children
from foldwise.worker.failures import past_memory
from foldwise.worker.machine import allowed_mb
from foldwise.worker.remote.messages import PULSE_SECONDS, Answer, Batch, Lost, Pulse, Visit
from foldwise.worker.remote.station import Station

NEWS_SECONDS = 0.2
"""The least time between two pulses."""


class Host:
    """Dask's threads bring it batches. A thread of its own listens to the child."""

    def __init__(self, station: Station, children: Children, first: Batch, most_mb: int) -> None:
        self._station, self._children = station, children
        self._allowed_mb = allowed_mb(first.memory_limit_mb, most_mb)
        self._child = children.take(self._allowed_mb)
        self._job, self._name = first.job, uuid.uuid4().hex
        self.visit_key = first.visit_key
        self._sending = threading.Lock()
        self._has_rows = False
        self._waiting: dict[str, SimpleQueue[Answer]] = {}
        self._ending: Answer = Lost(is_crash=True)
        self._listener = threading.Thread(target=self._listen, name="host", daemon=True)
        self._listener.start()

    @property
    def is_alive(self) -> bool:
        return self._listener.is_alive()

    def run(self, batch: Batch) -> Answer:
        self.visit_key = batch.visit_key
        answers = self._waiting[batch.key] = SimpleQueue()
        try:
            if not self._hand_over(batch):
                return Lost(is_crash=False)
            while self.is_alive:
                with suppress(Empty):
                    return answers.get(timeout=WATCH_SECONDS)
                if not self._station.wants(batch.key):
                    self._stop(Lost(is_crash=False))
            return self._ending
        finally:
            del self._waiting[batch.key]

    def retire(self) -> None:
        """Once no batch is under way: free the rows, and keep the child for another job."""
        with self._sending, suppress(OSError):
            self._child.pipe.send(None) if self._has_rows else self._child.stop()
        self._listener.join()

    def _hand_over(self, batch: Batch) -> bool:
        """False if the rows are not to be had. A child that has died is the listener's to tell."""
        with self._sending:
            rows = None if self._has_rows else self._station.fetch(batch.visit_key)
            with suppress(OSError):
                if rows is not None:
                    self._has_rows = True
                    self._child.pipe.send(Visit(rows))
                if self._has_rows:
                    self._child.pipe.send(batch)
            return self._has_rows

    def _stop(self, ending: Answer) -> None:
        self._ending = ending
        self._child.stop()

    def _listen(self) -> None:
        try:
            self._relay()
        except EOFError, OSError:
            self._child.stop()
            with self._sending:
                self._child.kill()
        else:
            self._children.give_back(self._child)

    def _relay(self) -> None:
        """Until the child says that it has left the job."""
        latest, told, told_at = Update(0, TRAINING), None, 0.0
        while True:
            if self._child.pipe.poll(WATCH_SECONDS):
                message: Update | tuple[str, Answer] | None = self._child.pipe.recv()
                if message is None:
                    return
                if isinstance(message, Update):
                    latest = message
                else:
                    self._waiting[message[0]].put(message[1])
            at = f" on the Dask worker at {self._station.address}"
            error = past_memory(self._child.memory_mb, self._allowed_mb, at)
            if self._waiting and error:
                self._stop(error)
            silence = time.monotonic() - told_at
            is_due = self._waiting and silence > PULSE_SECONDS
            if is_due or (latest != told and silence > NEWS_SECONDS):
                self._station.publish(Pulse(self._job, self._name, latest.done, latest.stage))
                told, told_at = latest, time.monotonic()
