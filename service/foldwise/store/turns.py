"""Which queued job runs next. Workspaces take turns, so that one's backlog starves no other.

Each step is one look-up in an index, so the cost follows the number of waiting workspaces and not
that of their jobs.
"""

from typing import Any

from sqlalchemy import CTE, ColumnElement, ScalarSelect, func, select

from foldwise.store.tables import jobs


def _waiting_workspaces() -> CTE:
    """By stepping from each name to the next, where DISTINCT would read the whole queue."""
    job = jobs.alias()
    first = select(job.c.workspace).where(job.c.status == "queued")
    first = first.order_by(job.c.workspace).limit(1)
    start = select(first.scalar_subquery().label("workspace"))
    waiting = start.cte("waiting", recursive=True, nesting=True)
    following = first.where(job.c.workspace > waiting.c.workspace).scalar_subquery()
    return waiting.union_all(select(following).where(waiting.c.workspace.is_not(None)))


def _whose_turn() -> ScalarSelect[Any]:
    """The workspace with the fewest jobs running, and of those, the one served longest ago."""
    waiting, job = _waiting_workspaces(), jobs.alias()
    is_own = job.c.workspace == waiting.c.workspace
    n_running = select(func.count()).select_from(job).where(is_own, job.c.status == "running")
    served_at = select(func.max(job.c.started_at)).where(is_own)
    ranks = n_running.scalar_subquery(), served_at.scalar_subquery().nulls_first()
    query = select(waiting.c.workspace).where(waiting.c.workspace.is_not(None))
    return query.order_by(*ranks).limit(1).scalar_subquery()


def _oldest(workspace: ColumnElement[str] | None = None) -> ScalarSelect[Any]:
    job = jobs.alias()
    query = select(job.c.position).where(job.c.status == "queued")
    if workspace is not None:
        query = query.where(job.c.workspace == workspace)
    query = query.order_by(job.c.position).limit(1)
    return query.with_for_update(skip_locked=True).scalar_subquery()


# The second is for when another worker is just taking that workspace's last job.
NEXT_POSITION = func.coalesce(_oldest(_whose_turn()), _oldest())
