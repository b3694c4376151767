"""The job routes."""

import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool

from foldwise.api.bodies import parse_json, receive_json
from foldwise.api.job_examples import JOB_BODY
from foldwise.api.parameters import JobId, PageQuery, TheService
from foldwise.api.problems import problems
from foldwise.contract.base import Page
from foldwise.contract.jobs import ACTIVE, Job, JobFilter, Waiting, read_request
from foldwise.contract.learners import LearnerInfo
from foldwise.errors import Busy, Conflict, NotFound, TooLarge
from foldwise.operations import jobs, learners
from foldwise.operations.service import Service

router = APIRouter(tags=["jobs"])

WaitQuery = Annotated[Waiting, Query()]

POLL_SECONDS = 2.0


@router.get("/learners")
def list_learners(paging: PageQuery) -> Page[LearnerInfo]:
    """List the learners, with the JSON Schema of their params."""
    return paging.of(learners.list_all())


@router.post(
    "/jobs",
    status_code=202,
    response_description="The job is queued or running.",
    responses={200: {"model": Job, "description": "The job ended within `wait`."}}
    | problems(NotFound, TooLarge, Busy),
    openapi_extra=JOB_BODY,
)
async def submit_job(
    waiting: WaitQuery, request: Request, response: Response, service: TheService
) -> Job:
    """Train and evaluate a learner, sweep its params, or run another kind of job."""
    text = await receive_json(request, service.settings)
    job = await run_in_threadpool(lambda: jobs.submit(service, read_request(parse_json(text))))
    if waiting.wait:
        job = await _wait_for(job.id, waiting.wait, request, service)
    response.status_code = 202 if job.status in ACTIVE else 200
    response.headers["Location"] = f"/v1/jobs/{job.id}"
    return job


@router.get("/jobs")
def list_jobs(wanted: Annotated[JobFilter, Query()], service: TheService) -> Page[Job]:
    """List jobs, newest first."""
    return jobs.list_all(service, wanted)


@router.get("/jobs/{job_id}", responses=problems(NotFound))
async def get_job(job_id: JobId, waiting: WaitQuery, request: Request, service: TheService) -> Job:
    """A job's state and progress, and once it has succeeded, its score and model."""
    job = await run_in_threadpool(jobs.get, service, job_id)
    if waiting.wait and job.status in ACTIVE:
        return await _wait_for(job.id, waiting.wait, request, service)
    return job


@router.post("/jobs/{job_id}/cancel", responses=problems(NotFound))
def cancel_job(job_id: JobId, service: TheService) -> Job:
    """Stop a job. One that has ended already is returned as it is."""
    return jobs.cancel(service, job_id)


@router.delete("/jobs/{job_id}", status_code=204, responses=problems(NotFound, Conflict))
def delete_job(job_id: JobId, service: TheService) -> None:
    """Delete an ended job and its results. Its model stays."""
    jobs.remove(service, job_id)


async def _wait_for(job_id: str, seconds: float, request: Request, service: Service) -> Job:
    """The job, once it ends or the time is up. Waiting holds no thread and no connection."""
    loop = asyncio.get_running_loop()
    deadline = loop.time() + seconds
    ended = asyncio.Event()
    with service.database.signals.subscribe(job_id, lambda: loop.call_soon_threadsafe(ended.set)):
        while True:
            ended.clear()
            job = await run_in_threadpool(jobs.get, service, job_id)
            left = deadline - loop.time()
            is_over = left <= 0 or request.app.state.is_stopping()
            if job.status not in ACTIVE or is_over or await request.is_disconnected():
                return job
            with suppress(TimeoutError):
                await asyncio.wait_for(ended.wait(), min(left, POLL_SECONDS))
