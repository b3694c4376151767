"""Finding a job that has succeeded, and the documents that it left."""

from sqlalchemy import Connection, select

from foldwise.contract.jobs import ACTIVE, JobKind
from foldwise.errors import Conflict
from foldwise.operations.jobs import find_job
from foldwise.store import blobs
from foldwise.store.records import Record
from foldwise.store.tables import results

_MAIN_ROUTES = {
    "train": "metrics",
    "sweep": "candidates",
    "compare": "candidates",
    "cluster": "rows",
    "project": "rows",
    "predict": "predictions",
}


def find_succeeded(connection: Connection, workspace: str, job_id: str, *kinds: JobKind) -> Record:
    record = find_job(connection, workspace, job_id)
    if record.kind not in kinds:
        raise Conflict(
            "wrong_job_kind",
            f"Only a {' or '.join(kinds)} job has this. This {record.kind} job's result is at "
            f"GET /v1/jobs/{record.id}/{_MAIN_ROUTES[record.kind]}.",
        )
    if record.status in ACTIVE:
        raise Conflict(
            "job_not_finished",
            f"The job is {record.status}. GET /v1/jobs/{record.id}?wait=60 answers when it ends.",
        )
    if record.status != "succeeded":
        raise Conflict(
            f"job_{record.status}",
            f"The job ended as {record.status}, with no results. See GET /v1/jobs/{record.id}.",
        )
    return record


def require_document(connection: Connection, job_id: str, name: str) -> str:
    document = read_document(connection, job_id, name)
    if document is None:
        raise blobs.deleted_meanwhile()
    return document


def read_document(connection: Connection, job_id: str, name: str) -> str | None:
    where = results.c.job_id == job_id, results.c.name == name
    document: str | None = connection.scalar(select(results.c.document).where(*where))
    return document
