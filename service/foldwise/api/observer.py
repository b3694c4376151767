"""Each request's id, its count and time, and its line in the log.

All of this runs around a predict call of some 75 microseconds. So it takes no lock, which the event
loop does not need, and hands its counts to Prometheus only when they are asked for.
"""

import itertools
import logging
import re
import secrets
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Awaitable, Iterable
from http import HTTPMethod
from time import perf_counter

from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily, Metric
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foldwise.operations.monitoring.logs import REQUEST_ID, fields

log = logging.getLogger(__name__)

TEMPLATE = "foldwise.template"
"""The scope's key under which an answer that skips routing names its route."""

_BOUNDS = (0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)
_METHODS = frozenset(map(str, HTTPMethod))
_FIT_ID = re.compile(rb"[\w.:/+=@-]{1,128}")
_QUIET_ENDS = ("/predict", "/infer")
_NO_ANSWER = 499
"""As nginx counts a caller who left first."""


class Tally:
    """For each method, route and status: requests in each bucket of time, then their seconds."""

    def __init__(self) -> None:
        self.rows: defaultdict[tuple[str, str, int], list[float]]
        self.rows = defaultdict(lambda: [0.0] * (len(_BOUNDS) + 2))

    def as_metrics(self) -> list[Metric]:
        counts = CounterMetricFamily(
            "foldwise_requests", "Requests answered.", labels=["method", "route", "status"]
        )
        times = HistogramMetricFamily(
            "foldwise_request_duration_seconds", "Time to answer.", labels=["method", "route"]
        )
        by_route = defaultdict(list)
        for (method, route, status), row in sorted(self.rows.items()):
            counts.add_metric([method, route, str(status)], sum(row[:-1]))
            by_route[method, route].append(row)
        for labels, rows in by_route.items():
            *buckets, seconds = map(sum, zip(*rows, strict=True))
            bounds = [*map(str, _BOUNDS), "+Inf"]
            below = list(zip(bounds, itertools.accumulate(buckets), strict=True))
            times.add_metric(labels, below, seconds)
        return [counts, times]


class Observer:
    def __init__(self, app: ASGIApp, tally: Tally) -> None:
        self._app = app
        self._rows = tally.rows
        self._id_form = b"req_%s%%x" % secrets.token_hex(6).encode()
        self._numbers = itertools.count()
        self._logs_all = log.isEnabledFor(logging.DEBUG)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        started = perf_counter()
        for name, request_id in scope["headers"]:
            if name == b"x-request-id" and _FIT_ID.fullmatch(request_id):
                break
        else:
            request_id = self._id_form % next(self._numbers)
        REQUEST_ID.set(request_id)  # Each request has a task, and so a context, of its own.
        head = None

        def send_with_id(message: Message) -> Awaitable[None]:
            nonlocal head
            if head is None:
                head = message
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request_id)]
            return send(message)

        try:
            await self._app(scope, receive, send_with_id)
        finally:
            seconds = perf_counter() - started
            status = head["status"] if head else _NO_ANSWER
            method = scope["method"] if scope["method"] in _METHODS else "other"
            known = scope.get(TEMPLATE)
            route = known or _template(scope)
            row = self._rows[method, route, status]
            row[bisect_left(_BOUNDS, seconds)] += 1
            row[-1] += seconds
            if status >= 400 or self._logs_all or not (known or _is_routine(method, route)):
                _log(method, route, status, seconds, scope["path"], head["headers"] if head else ())


def _template(scope: Scope) -> str:
    route: str | None = getattr(scope.get("route"), "path", None)
    if route is None:
        return "other"
    # An included route does not know its prefix.
    lacks_prefix = scope["path"].startswith("/v1/") and not route.startswith("/v1/")
    return f"/v1{route}" if lacks_prefix else route


def _is_routine(method: str, route: str) -> bool:
    return method in ("GET", "HEAD") or route.endswith(_QUIET_ENDS)


def _log(
    method: str,
    route: str,
    status: int,
    seconds: float,
    path: str,
    headers: Iterable[tuple[bytes, bytes]],
) -> None:
    """The query and the caller's headers may hold secrets, and are left out."""
    location = dict(headers).get(b"location", b"").decode("latin-1")
    job = re.match(r"/v1/jobs/(job_\w{1,60})", location or path, re.ASCII)
    details = fields(
        method=method,
        path=path[:200],
        route=route,
        status=status,
        ms=round(1000 * seconds, 1),
        job_id=job and job[1],
    )
    log.log(logging.WARNING if status >= 500 else logging.INFO, "Request", extra=details)
