"""The routes that answer with a page: the console's files, and a job's report."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.staticfiles import StaticFiles

from foldwise.api.downloads import download, downloads, inline
from foldwise.api.parameters import JobId, TheService
from foldwise.api.problems import problems
from foldwise.console import files
from foldwise.console.report import as_html
from foldwise.contract.report import Report, ReportOptions
from foldwise.errors import NotFound
from foldwise.operations.report import gather

router = APIRouter(tags=["results"])
public = APIRouter(include_in_schema=False)

_FILES = files.by_name()
_SERVED = "img-src 'self' data:; connect-src 'self'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-cache",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@router.get(
    "/jobs/{job_id}/report", response_model=Report, responses=downloads("html") | problems(NotFound)
)
def get_report(
    job_id: JobId, options: Annotated[ReportOptions, Query()], service: TheService
) -> Response:
    """A job and its results as one HTML file, which works offline."""
    report = gather(service, job_id)
    if options.format == "json":
        return inline(report.model_dump_json(), "json")
    return download(as_html(report).encode(), f"{report.job.id}-report", "html")


@public.get("/")
def get_console(request: Request) -> Response:
    return get_console_file("index.html", request)


@public.get("/console/{name:path}")
def get_console_file(name: str, request: Request) -> Response:
    if (path := _FILES.get(name)) is None:
        raise HTTPException(404)
    response = StaticFiles().file_response(path, path.stat(), request.scope)
    # Not by the system's table of types, which on Windows can call a script plain text.
    media_type = f"{files.MEDIA_TYPES[path.suffix]}; charset=utf-8"
    response.headers.update({**_HEADERS, "Content-Type": media_type})
    response.headers["Content-Security-Policy"] = files.policy("'self'") + f"; {_SERVED}"
    return response
