"""The job state machine. Every change is one guarded UPDATE, so a job may run twice but ends once.

queued -> running -> succeeded | failed
running -> queued          when its worker stops, or loses its lease
queued | running -> cancelled
"""

from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Double,
    Executable,
    and_,
    case,
    func,
    select,
    update,
)

from foldwise.contract.jobs import ACTIVE, JobError, JobStatus
from foldwise.store import outbox
from foldwise.store.clock import Now
from foldwise.store.database import announce
from foldwise.store.records import Record
from foldwise.store.signals import QUEUED
from foldwise.store.tables import jobs
from foldwise.store.turns import NEXT_POSITION

MAX_RETRIES = 3

_WORKER_LOST = JobError(
    code="worker_lost",
    detail=f"The job's process was lost {MAX_RETRIES + 1} times, so it is not tried again. The "
    "usual cause is too little memory or disk; the service's log has more.",
)


@dataclass(frozen=True)
class Lease:
    """One attempt's right to change a job."""

    job_id: str
    attempt: int

    @property
    def is_held(self) -> ColumnElement[bool]:
        return and_(
            jobs.c.id == self.job_id, jobs.c.status == "running", jobs.c.attempt == self.attempt
        )


def any_where(connection: Connection, *conditions: ColumnElement[bool]) -> bool:
    """Whether some job meets the conditions. A read, which is cheaper than a futile write."""
    return connection.scalar(select(jobs.c.id).where(*conditions).limit(1)) is not None


IS_QUEUED = jobs.c.status == "queued"
IS_RUNNING = jobs.c.status == "running"
HAS_EXPIRED = and_(IS_RUNNING, jobs.c.lease_expires_at < Now())
_BACKLOGS = select(jobs.c.workspace, func.count()).where(IS_QUEUED).group_by(jobs.c.workspace)


def count_queued(connection: Connection) -> dict[str, int]:
    """By workspace."""
    return dict(connection.execute(_BACKLOGS).all())


def claim(connection: Connection, lease_seconds: float) -> Record | None:
    """Take the oldest queued job of the workspace whose turn it is."""
    return connection.execute(_claim(lease_seconds)).first()


@cache  # Building a statement takes longer than running it.
def _claim(lease_seconds: float) -> Executable:
    return (
        update(jobs)
        .where(jobs.c.position == NEXT_POSITION)
        .values(
            status="running",
            stage="preparing",
            attempt=jobs.c.attempt + 1,
            started_at=Now(),
            lease_expires_at=Now() + lease_seconds,
        )
        .returning(jobs)
    )


def renew(connection: Connection, lease: Lease, lease_seconds: float) -> bool:
    """Extend a lease. False if it is no longer held."""
    return bool(_change(connection, lease.is_held, lease_expires_at=Now() + lease_seconds))


def report(connection: Connection, lease: Lease, done: int, stage: str) -> bool:
    """Record progress. False if the lease is no longer held."""
    # The pace is that since the stage began, so time spent compiling or waiting is no part of it.
    goes_on, steps = jobs.c.stage == stage, done - jobs.c.paced_done
    left = (Now() - jobs.c.paced_at) / func.nullif(steps, 0, type_=Double) * (jobs.c.total - done)
    pace = {
        "paced_at": case((goes_on, jobs.c.paced_at), else_=Now()),
        "paced_done": case((goes_on, jobs.c.paced_done), else_=done),
        "expected_at": case((goes_on, Now() + left)),
    }
    return bool(_change(connection, lease.is_held, done=done, stage=stage, **pace))


def succeed(connection: Connection, lease: Lease, **outcome: Any) -> bool:
    """End a job with the columns in `outcome`. False, and nothing done, if the lease is lost."""
    return _end(connection, lease.is_held, "succeeded", done=jobs.c.total, **outcome)


def fail(connection: Connection, lease: Lease, error: JobError) -> None:
    """End a job for a reason that another attempt would meet too."""
    _end(connection, lease.is_held, "failed", error=error.model_dump_json())


def cancel(connection: Connection, job_id: str) -> None:
    """End a job, unless it has ended."""
    _end(connection, and_(jobs.c.id == job_id, jobs.c.status.in_(ACTIVE)), "cancelled")


def hand_back(connection: Connection, lease: Lease) -> None:
    """Queue a job again because its worker is stopping. This is no fault of the job."""
    _requeue(connection, lease.is_held)


def recover(connection: Connection, lost: ColumnElement[bool]) -> None:
    """Queue the running jobs that are `lost` again, or fail those out of retries."""
    is_spent = jobs.c.lost_leases >= MAX_RETRIES
    _end(connection, and_(lost, is_spent), "failed", error=_WORKER_LOST.model_dump_json())
    _requeue(connection, and_(lost, ~is_spent), lost_leases=jobs.c.lost_leases + 1)


def _requeue(connection: Connection, guard: ColumnElement[bool], **values: Any) -> None:
    values |= {
        "status": "queued",
        "stage": "queued",
        "done": 0,
        "paced_at": None,
        "expected_at": None,
    }
    if _change(connection, guard, started_at=None, lease_expires_at=None, **values):
        announce(connection, QUEUED)


def _end(
    connection: Connection, guard: ColumnElement[bool], status: JobStatus, **values: Any
) -> bool:
    values |= {"status": status, "stage": "finished", "expected_at": None}
    ended = _change(connection, guard, finished_at=Now(), lease_expires_at=None, **values)
    outbox.release(connection, ended)
    for job_id in ended:
        announce(connection, job_id)
    return bool(ended)


def _change(connection: Connection, guard: ColumnElement[bool], **values: Any) -> list[str]:
    return list(connection.scalars(update(jobs).where(guard).values(values).returning(jobs.c.id)))
