"""Who gets a place in the bounded queue."""

from collections.abc import Mapping, Set

from sqlalchemy import Connection

from foldwise.errors import Busy
from foldwise.operations.service import Service
from foldwise.store import queue


def require_place(service: Service, connection: Connection) -> None:
    limits, queued = service.settings, queue.count_queued(connection)
    if not has_place(service.workspace, queued, service.keys.writers, limits.max_queued_jobs):
        shared = ", less what is kept for other workspaces" if service.keys.is_required else ""
        raise Busy(
            "queue_full",
            f"The queued jobs have reached {limits.describe('max_queued_jobs')}{shared}. Try "
            "again when some have run.",
        )


def has_place(workspace: str, queued: Mapping[str, int], writers: Set[str], size: int) -> bool:
    """Half of the queue is kept in equal parts for the `writers`, and the rest is for any."""
    others = writers - {workspace}
    part = max(size // (2 * (len(others) + 1)), 1)
    n_free = size - sum(queued.values())
    if queued.get(workspace, 0) < part:
        return n_free > 0
    return n_free > sum(max(part - queued.get(other, 0), 0) for other in others)
