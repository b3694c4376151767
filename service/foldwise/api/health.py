"""The health routes, which need no key, and Prometheus's, which does."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, REGISTRY, generate_latest
from prometheus_client.core import Metric

from foldwise.api.observer import Tally
from foldwise.api.probe import Probe
from foldwise.api.problems import problems
from foldwise.contract.base import Health
from foldwise.errors import Forbidden, Unauthorized, Unavailable
from foldwise.operations.monitoring import gauges
from foldwise.operations.service import Service

router = APIRouter(tags=["health"])


class Vitals:
    """What these routes know of the process. There is one, used from the event loop only."""

    def __init__(self, service: Service) -> None:
        self.service = service
        self.requests = Tally()
        self.database = Probe(service.check_database)
        self.queue = Probe(partial(gauges.of_queue, service))


async def _vitals(request: Request) -> Vitals:
    vitals: Vitals = request.app.state.vitals
    return vitals


TheVitals = Annotated[Vitals, Depends(_vitals)]


@router.get("/health/live")
async def get_liveness() -> Health:
    """Whether the process answers."""
    return Health()


@router.get("/health/ready", responses=problems(Unavailable))
async def get_readiness(vitals: TheVitals) -> Health:
    """Whether the process can read its database within two seconds."""
    await vitals.database.ask()
    return Health()


@router.get(
    "/metrics", response_class=PlainTextResponse, responses=problems(Unauthorized, Forbidden)
)
async def get_prometheus_metrics(vitals: TheVitals) -> Response:
    """Requests, jobs, the queue and the caches, in Prometheus's text format."""
    try:
        of_queue = await vitals.queue.ask()
    except Unavailable:
        of_queue = []
    of_process = gauges.of_process(vitals.service, is_database_up=bool(of_queue))
    scrape = _Scrape([*vitals.requests.as_metrics(), *of_queue, *of_process, *REGISTRY.collect()])
    return Response(generate_latest(scrape), media_type=CONTENT_TYPE_PLAIN_0_0_4)


class _Scrape(list[Metric]):
    def collect(self) -> list[Metric]:
        return self
