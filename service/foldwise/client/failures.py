"""What a call can raise, beside the refusals of `foldwise.errors`."""

import warnings
from pathlib import Path

import httpx
from pydantic import ValidationError

from foldwise import errors
from foldwise.contract.base import Notice, Problem
from foldwise.contract.jobs import Job

REFUSALS: dict[int, type[errors.FoldwiseError]] = {
    400: errors.Malformed,
    401: errors.Unauthorized,
    403: errors.Forbidden,
    404: errors.NotFound,
    409: errors.Conflict,
    413: errors.TooLarge,
    422: errors.InvalidInput,
    429: errors.Busy,
    502: errors.Unavailable,
    503: errors.Unavailable,
    504: errors.Unavailable,
}


class Unreachable(errors.Unavailable):
    """No answer came."""


class ServiceFault(errors.FoldwiseError):
    """The service met a fault of its own, or what answered is not Foldwise."""


class JobFailed(errors.FoldwiseError):
    """The job failed or was cancelled. `code` is that of its error, or `cancelled`."""

    def __init__(self, job: Job) -> None:
        code, cause = (job.error.code, job.error.detail) if job.error else (job.status, "")
        verb = "was cancelled" if job.status == "cancelled" else "failed"
        super().__init__(code, f"Job {job.id} {verb}. {cause}".strip())
        self.job = job
        self.args = (job,)  # For pickle, which calls the class with them.


class Interrupted(KeyboardInterrupt):
    """Ctrl-C ended the waiting, and not the job. `job_id` is None if it was not yet known."""

    def __init__(self, job_id: str | None) -> None:
        super().__init__(job_id)
        self.job_id = job_id

    def __str__(self) -> str:
        if self.job_id is None:
            return "The job may have been submitted, and then goes on. `client.jobs()` lists it."
        return (
            f"The job goes on. `client.wait({self.job_id!r})` follows it again, and "
            f"`client.cancel({self.job_id!r})` stops it."
        )


class DataWarning(UserWarning):
    """A warning from the service about a table, where the call returns nothing that holds it."""

    def __init__(self, code: str, detail: str) -> None:
        super().__init__(code, detail)
        self.code, self.detail = code, detail

    def __str__(self) -> str:
        return f"{self.detail} ({self.code})"


def warn(notice: Notice) -> None:
    """Point at the caller's line, however deep the call is."""
    here = str(Path(__file__).parent)
    warnings.warn(DataWarning(notice.code, notice.detail), skip_file_prefixes=(here,), stacklevel=2)


def refusal(response: httpx.Response, url: str) -> errors.FoldwiseError:
    """The error that an answer stands for. One from a proxy has the code `http_STATUS`."""
    status = response.status_code
    try:
        problem = Problem.model_validate_json(response.read())
    except ValidationError:
        moved = response.headers.get("location")
        cause = f"It points to {errors.quoted(moved)}" if moved else "That is not from Foldwise"
        detail = f"{url} answered with status {status}. {cause}: check the URL and any proxy."
        return REFUSALS.get(status, ServiceFault)(f"http_{status}", detail)
    return REFUSALS.get(status, ServiceFault)(problem.code, problem.detail)
