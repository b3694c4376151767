"""One attempt at one job: hand it to a child, watch over it, and record how it ended."""

import threading
import time
from contextlib import suppress

from foldwise.contract.jobs import JobError, JobRequest
from foldwise.errors import NotFound, Unavailable
from foldwise.ml.jobs.outcome import Outcome
from foldwise.operations.jobs import stored_request
from foldwise.operations.outcomes import record_outcome
from foldwise.operations.service import Service
from foldwise.operations.sources import open_sources
from foldwise.store import blobs, queue
from foldwise.store.queue import Lease
from foldwise.store.records import Record
from foldwise.worker.child import Task, Update
from foldwise.worker.children import Child, Children

WATCH_SECONDS = 0.05
REPORT_SECONDS = 0.25
"""Progress is a durable write, so a job that is quicker than this makes none."""


class Attempt:
    """A claimed job."""

    def __init__(self, service: Service, record: Record, max_memory_mb: int) -> None:
        self.lease = Lease(record.id, record.attempt)
        self.interrupted = threading.Event()
        """Set when the job has ended or gone to another worker, or this worker is stopping."""
        self._service = service
        self._record = record
        self._max_memory_mb = max_memory_mb

    def run(self, children: Children) -> None:
        """On return the job has left this worker, one way or another."""
        database = self._service.database
        with database.signals.subscribe(self.lease.job_id, self.interrupted.set):
            request = stored_request(self._record)
            result = self._hand_over(request, children)
        if isinstance(result, Outcome):
            if result.n_bytes > 2 * blobs.CHUNK_BYTES:
                self._report(Update(self._record.total, "storing"))
            record_outcome(self._service, self.lease, request.dataset_id, result)
            return
        with database.write() as connection:
            if result is None:
                queue.hand_back(connection, self.lease)
            else:
                queue.fail(connection, self.lease, result)

    def _hand_over(self, request: JobRequest, children: Children) -> Outcome | JobError | None:
        try:
            task = Task(request, open_sources(self._service, request))
        except NotFound as error:
            if error.code != "model_not_found":
                raise
            return JobError(
                code="model_deleted",
                detail=f"A model was deleted while the job waited. {error.detail}",
            )
        child = children.take()
        result = None
        try:
            result = self._watch(child, task)
        finally:
            children.give_back(child) if isinstance(result, Outcome) else child.kill()
        return result

    def _watch(self, child: Child, task: Task) -> Outcome | JobError | None:
        """The child's answer, or the limit that it broke, or None if interrupted."""
        child.pipe.send(task)
        started = reported_at = time.monotonic()
        latest = reported = None
        while not self.interrupted.is_set():
            if child.pipe.poll(WATCH_SECONDS):
                message: Update | Outcome | JobError = child.pipe.recv()
                if not isinstance(message, Update):
                    return message
                latest = message
            now = time.monotonic()
            if broken := self._broken_limit(task.request, now - started, child.memory_mb):
                return broken
            if latest and latest != reported and now - reported_at > REPORT_SECONDS:
                self._report(latest)
                reported, reported_at = latest, now
        return None

    def _broken_limit(self, request: JobRequest, seconds: float, used_mb: float) -> JobError | None:
        if request.time_limit_seconds and seconds > request.time_limit_seconds:
            return JobError(
                code="time_limit",
                detail=f"The job ran past its limit of {request.time_limit_seconds:g} seconds. "
                "Make it smaller, or raise `time_limit_seconds` (up to FOLDWISE_MAX_JOB_SECONDS).",
            )
        allowed_mb = min(request.memory_limit_mb or self._max_memory_mb, self._max_memory_mb)
        if used_mb > allowed_mb:
            return JobError(
                code="memory_limit",
                detail=f"The job's process grew past its limit of {allowed_mb:,} MB. Make the job "
                "smaller, or raise `memory_limit_mb` (at most FOLDWISE_MAX_JOB_MEMORY_MB).",
            )
        return None

    def _report(self, update: Update) -> None:
        with suppress(Unavailable), self._service.database.write() as connection:
            if not queue.report(connection, self.lease, update.done, update.stage):
                self.interrupted.set()
