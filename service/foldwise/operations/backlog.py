"""Who gets a place in the bounded queue."""

from collections.abc import Mapping, Set

from sqlalchemy import Connection

from foldwise.errors import Busy
from foldwise.operations.service import Service
from foldwise.store import queue
from foldwise.store.tables import jobs

MOST_AT_ONCE = 1000
"""Submissions under way, which a count does not see. Each takes a connection."""


def require_place(service: Service, connection: Connection) -> None:
    """The place is the caller's until its transaction ends."""
    n_queued = _check(service, connection)
    # Taking turns holds the workers up too, so it is only for a queue that may be nearly full.
    if n_queued + MOST_AT_ONCE > service.settings.max_queued_jobs / 2:
        service.database.lock(connection, jobs)
        _check(service, connection)


def _check(service: Service, connection: Connection) -> int:
    """How many jobs are queued, or a refusal."""
    limits, queued = service.settings, queue.count_queued(connection)
    if not has_place(service.workspace, queued, service.keys.writers, limits.max_queued_jobs):
        shared = ", less what is kept for other workspaces" if service.keys.is_required else ""
        raise Busy(
            "queue_full",
            f"The queued jobs have reached {limits.describe('max_queued_jobs')}{shared}. Try "
            "again when some have run.",
        )
    return sum(queued.values())


def has_place(workspace: str, queued: Mapping[str, int], writers: Set[str], size: int) -> bool:
    """Half of the queue is kept in equal parts for the `writers`, and the rest is for any."""
    others = writers - {workspace}
    part = max(size // (2 * (len(others) + 1)), 1)
    n_free = size - sum(queued.values())
    if queued.get(workspace, 0) < part:
        return n_free > 0
    return n_free > sum(max(part - queued.get(other, 0), 0) for other in others)
